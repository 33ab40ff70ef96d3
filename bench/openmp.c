/* The rows of an OpenMP offload runtime. With no argument, it only runs a first region. */
#include "measure.h"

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
	MEASURE("OpenMP: Empty region", 100, empty_region(), (void)0);
	MEASURE("OpenMP: Region that maps 4 KiB", 100, region_with_page(), (void)0);
	return EXIT_SUCCESS;
}
