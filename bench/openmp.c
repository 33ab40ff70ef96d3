/* The rows of an OpenMP offload runtime. With no argument, it only runs a first region. */
#include <omp.h>

#include "measure.h"

enum {
	MAPPINGS = 100000,
	PROBES = 1 << 16
};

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

/* Looks up addresses inside the live mappings, in an order that no cache can follow. */
static void measure_look_ups(const char *name, int live)
{
	static char storage[MAPPINGS][64], *probes[PROBES];
	static int mapped;
	unsigned int seed = 1, next = 0;

	for (; mapped < live; mapped++) {
#pragma omp target enter data map(alloc : storage[mapped][:48])
	}
	for (int i = 0; i < PROBES; i++)
		probes[i] = &storage[rand_r(&seed) % live][i % 48];
	MEASURE(name, BATCH, if (!omp_target_is_present(probes[next++ % PROBES], 0)) abort(),
		(void)0);
}

int main(int argc, char **argv)
{
	empty_region();
	if (argc == 1) {
		print_arrival();
		return EXIT_SUCCESS;
	}
	MEASURE("OpenMP: empty region", 100, empty_region(), (void)0);
	MEASURE("OpenMP: region that maps 4 KiB", 100, region_with_page(), (void)0);
	measure_look_ups("OpenMP: look-up among 100 mappings", 100);
	measure_look_ups("OpenMP: look-up among 100,000 mappings", MAPPINGS);
	return EXIT_SUCCESS;
}
