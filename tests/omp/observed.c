/* One of each construct and memory routine that an OMPT tool is told about. */
#include <omp.h>

int main(void)
{
	static int values[100], other[25];
	int seed[3] = { 1, 2, 3 };

#pragma omp target enter data map(to : values)
#pragma omp target teams num_teams(3) firstprivate(seed)
	values[omp_get_team_num()] = seed[omp_get_team_num()];
#pragma omp target update from(values[:2])
#pragma omp target map(tofrom : other)
	other[0] = values[2];
#pragma omp target exit data map(from : values)

	void *block = omp_target_alloc(sizeof(other), 0);

	omp_target_memcpy(block, other, sizeof(other), 0, 0, 0, omp_get_initial_device());
	omp_target_memcpy(seed, block, sizeof(int), 0, 0, omp_get_initial_device(), 0);
	omp_target_free(block, 0);
	return seed[0] != 3;
}
