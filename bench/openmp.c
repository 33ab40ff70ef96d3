/* The rows of OpenMP, or of OpenACC. With no argument, OpenMP only runs a first region. */
#include "measure.h"

#ifdef __clang__
#define ROW(name) "OpenMP: " name
#else
#define ROW(name) "GCC: " name
#endif

#ifdef _OPENACC
static int values[1024];

static void loop(void)
{
#pragma acc parallel loop present(values)
	for (int i = 0; i < 1024; i++)
		values[i] += i;
}

int main(void)
{
#pragma acc data copy(values)
	MEASURE(ROW("OpenACC loop"), 100, loop(), (void)0);
	return EXIT_SUCCESS;
}
#else
static void empty_region(void)
{
#pragma omp target
	{
	}
}

static void region_with_page(void)
{
	static int page[1024];

#pragma omp target map(tofrom : page)
	page[0]++;
}

int main(int argc, char **argv)
{
	empty_region();
	if (argc == 1) {
		print_arrival();
		return EXIT_SUCCESS;
	}
	MEASURE(ROW("Empty region"), 100, empty_region(), (void)0);
	MEASURE(ROW("Region that maps 4 KiB"), 100, region_with_page(), (void)0);
	return EXIT_SUCCESS;
}
#endif
