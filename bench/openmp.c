/* The rows of an OpenMP offload runtime. With no argument, it only runs a first region. */
#include "measure.h"

#ifdef __clang__
#define ROW(name) "OpenMP: " name
#else
#define ROW(name) "GCC: " name
#endif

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

#ifdef _OPENACC
static int values[1024];

static void openacc_loop(void)
{
#pragma acc parallel loop present(values)
	for (int i = 0; i < 1024; i++)
		values[i] += i;
}
#endif

int main(int argc, char **argv)
{
	/* libgomp's OpenACC refuses a device that its OpenMP has started, so it comes first. */
#ifdef _OPENACC
#pragma acc data copy(values)
	MEASURE(ROW("OpenACC loop"), 100, openacc_loop(), (void)0);
#endif
	empty_region();
	if (argc == 1) {
		print_arrival();
		return EXIT_SUCCESS;
	}
	MEASURE(ROW("Empty region"), 100, empty_region(), (void)0);
	MEASURE(ROW("Region that maps 4 KiB"), 100, region_with_page(), (void)0);
	return EXIT_SUCCESS;
}
