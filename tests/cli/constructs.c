/* Known numbers of OpenMP constructs, for femur trace. */
int main(void)
{
	int sum = 0;

#pragma omp target enter data map(to : sum)
	for (int i = 0; i < 7; i++) {
#pragma omp target map(alloc : sum)
		sum++;
	}
#pragma omp target update from(sum)
#pragma omp target exit data map(delete : sum)
	return sum != 7;
}
