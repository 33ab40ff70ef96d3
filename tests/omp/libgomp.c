/*
 * Calls the system's libgomp as a program of GCC's would. GCC's offload compiler is too large for
 * every test machine, so clang builds the kernels, in libgomp_kernels.c.
 */
#include <omp.h>
#include <openacc.h>

#include "../harness.h"

#define VERSION (3 << 16 | 3)
#define TYPE_GCN 8
/* The upper byte is the logarithm of the alignment. */
#define MAP_TOFROM 0x203
#define NOWAIT 1
/* `describe` gives the teams, threads, sizes of arena, stack and heap, the variable, and its LDS.
 */
#define FACTS 7
#define TEAMS(count) (void *)((count) << 16 | 1 << 8)
#define THREADS(count) (void *)((count) << 16 | 2 << 8)
#define ACC_ASYNC(queue) (2u << 28 | (queue))
#define ACC_DIMENSIONS(mask) (1u << 28 | (mask))

void GOMP_offload_register_ver(unsigned version, const void *table, int type, const void *data);
void GOMP_target_ext(int device, const void *region, size_t count, void **addresses, size_t *sizes,
		     unsigned short *kinds, unsigned flags, void **depend, void **clauses);
void GOACC_parallel_keyed(int flags, const void *region, size_t count, void **addresses,
			  size_t *sizes, unsigned short *kinds, ...);

/* Only their addresses matter. */
static const char regions[3], *const describe = regions, *const print = regions + 1,
				     *const end = regions + 2;
static int variable;

static void register_image(void)
{
	static char bytes[1 << 16];
	static struct {
		size_t size;
		const char *bytes;
	} code = { 0, bytes };
	static const struct kernel {
		const char *name;
		int numbers[5];
	} kernels[] = { { "describe" }, { "_init_array" }, { "print" }, { "end" } };
	static const struct {
		uintptr_t requirements;
		const void *code;
		unsigned kernel_count;
		const struct kernel *kernels;
		unsigned indirect_function_count, variable_count;
	} image = { 0, &code, 4, kernels, 0, 1 };
	static const void *const functions[] = { regions, regions + 1, regions + 2 };
	static const void *const variables[] = { &variable, (void *)sizeof(variable) };
	static const void *const table[] = { functions,	    functions + 3, variables,
					     variables + 2, NULL,	   NULL };
	FILE *file = fopen("tests/omp/libgomp_kernels.co", "r");

	EXPECT(file);
	code.size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	GOMP_offload_register_ver(VERSION, table, TYPE_GCN, &image);
}

#define MAPPING(array) \
	1, (void *[]){ array }, (size_t[]){ sizeof(array) }, (unsigned short[]) \
	{ \
		MAP_TOFROM \
	}

/* This comes first, because libgomp's OpenACC refuses a device that its OpenMP has started. */
CASE(everywhere, an_openacc_queue_runs_a_kernel_and_copies_its_results)
{
	int facts[FACTS] = { 0 };

	GOACC_parallel_keyed(-1, describe, MAPPING(facts), ACC_DIMENSIONS(3), 4, 3, ACC_ASYNC(1),
			     0);
	acc_wait_async(1, 2);
	acc_wait(2);
	EXPECT(acc_async_test(1) && facts[0] == 4 && facts[1] == 3 && !facts[2]);
	acc_memcpy_from_device(facts, acc_deviceptr(&variable), sizeof(variable));
	EQUAL(facts[0], 77);
}

CASE(everywhere, a_kernel_gets_its_grid_its_memory_and_its_constructed_variable)
{
	int facts[FACTS] = { 0 };

	GOMP_target_ext(1, describe, MAPPING(facts), 0, NULL,
			(void *[]){ TEAMS(3), THREADS(2), NULL });
	EXPECT(!memcmp(facts, (int[]){ 3, 2, 64 << 10, 32 << 10, 100 << 20, 77, 64 << 10 },
		       sizeof(facts)));
}

CASE(everywhere, a_nowait_region_ends_by_the_taskwait)
{
	int facts[FACTS] = { 0 };

	GOMP_target_ext(0, describe, MAPPING(facts), NOWAIT, NULL,
			(void *[]){ TEAMS(1), THREADS(99), NULL });
#pragma omp taskwait
	EXPECT(facts[0] == 1 && facts[1] == 16);
}

CASE(everywhere, each_new_upload_to_the_same_place_is_seen)
{
	for (int round = 0; round < 3; round++) {
		int facts[FACTS + 1] = { [FACTS] = 100 + round };

		GOMP_target_ext(0, describe, MAPPING(facts), 0, NULL,
				(void *[]){ TEAMS(1), THREADS(1), NULL });
		EQUAL(facts[FACTS], 100 + round);
	}
}

CASE(when_named, describing)
{
	int facts[FACTS];

	GOMP_target_ext(0, describe, MAPPING(facts), 0, NULL, (void *[]){ NULL });
	for (int i = 0; i < FACTS; i++)
		printf("%d%c", facts[i], i + 1 < FACTS ? ' ' : '\n');
}

static void run_alone(const char *region, int value)
{
	int values[1] = { value };

	GOMP_target_ext(0, region, MAPPING(values), 0, NULL,
			(void *[]){ TEAMS(1), THREADS(1), NULL });
}

CASE(when_named, printing)
{
	run_alone(print, 1100);
	run_alone(print, 2);
}

CASE(when_named, exiting)
{
	run_alone(end, 42);
}

CASE(when_named, aborting)
{
	run_alone(end, 6 << 8);
}

CASE(when_named, counting_devices)
{
	printf("%d devices\n", omp_get_num_devices());
}

int main(int argc, char **argv)
{
	if (!command_line_has(argc, argv, "counting_devices"))
		before_first_case = register_image;
	return run_cases(argc, argv);
}
