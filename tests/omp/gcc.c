/* What GCC's OpenMP asks of its plugin. GCC's own plugin passes the same cases. */
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../harness.h"

#pragma omp requires reverse_offload

int counter = 3;
char linked[4] = { 1, 2, 3, 4 }; /* It is smaller than the device's pointer to it. */
#pragma omp declare target enter(counter) link(linked)

CASE(everywhere, variables_live_on_the_device_between_regions)
{
	int sum = 0;

#pragma omp target map(to : linked)
	counter += omp_is_initial_device() ? 0 : linked[3];
	EQUAL(counter, 3);
#pragma omp target update from(counter)
	EQUAL(counter, 7);
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(3) thread_limit(4)
	for (int i = 0; i < 100; i++)
		sum += i * counter;
	EQUAL(sum, 4950 * 7);
}

CASE(everywhere, clauses_set_the_teams_and_threads)
{
	int teams, threads, device;

#pragma omp target teams num_teams(5) thread_limit(3) map(from : teams, threads, device) device(1)
#pragma omp parallel
	if (!omp_get_team_num() && !omp_get_thread_num())
		teams = omp_get_num_teams(), threads = omp_get_num_threads(),
		device = omp_get_device_num();
	EXPECT(teams == 5 && threads == 3 && device == 1);
}

CASE(everywhere, the_heap_outlasts_a_region)
{
	uintptr_t block;
	int value;

#pragma omp target map(from : block)
	{
		block = (uintptr_t)malloc(1 << 20);
		((int *)block)[1000] = 42;
	}
#pragma omp target map(from : value)
	{
		value = ((int *)block)[1000];
		free((void *)block);
	}
	EQUAL(value, 42);
}

#define NINE(name) name(0) name(1) name(2) name(3) name(4) name(5) name(6) name(7) name(8)
#define DEFINE(n) \
	static int times_##n(int x) \
	{ \
		return omp_is_initial_device() ? -1 : (n)*x; \
	}
#define POINT(n) times_##n,
#pragma omp begin declare target indirect
NINE(DEFINE)
#pragma omp end declare target

/* The plugin of GCC 16.2 loses a function if two addresses collide in its hash table. */
CASE(on_femur, pointers_to_indirect_functions_call_the_devices)
{
	int (*functions[])(int) = { NINE(POINT) }, sum = 0;

#pragma omp target map(sum)
	for (int i = 0; i < 9; i++)
		sum = sum * 3 + functions[i](1);
	EQUAL(sum, 4916);
}

CASE(everywhere, a_region_calls_back_to_the_host)
{
	int values[3] = { 1, 2, 3 }, places = 0;

#pragma omp target map(values, places)
	{
		int local = 10;

		values[0] = 5;
#pragma omp target device(ancestor : 1) map(always, tofrom : values, local, places)
		{
			values[1] = values[0] + local++;
			places = getppid() > 0;
		}
		values[2] = values[1] + local;
		places += 10 * omp_is_initial_device();
	}
	EXPECT(values[1] == 15 && values[2] == 26 && places == 1);
}

CASE(everywhere, nowait_regions_keep_their_dependences)
{
	int value = 1;

#pragma omp target data map(value)
	{
		for (int i = 1; i <= 5; i++) {
#pragma omp target nowait map(value) depend(inout : value)
			value = value * 10 + i;
		}
#pragma omp taskwait
	}
	EQUAL(value, 112345);
}

/* GCC's plugin runs nowait regions one after the other, so there the first would never end. */
CASE(on_femur, nowait_regions_run_side_by_side)
{
	static int flag;

#pragma omp target data map(flag)
	{
		for (int i = 0; i < 2; i++) {
#pragma omp target nowait map(flag)
			{
				__atomic_fetch_add(&flag, 1, __ATOMIC_SEQ_CST);
				while (__atomic_load_n(&flag, __ATOMIC_SEQ_CST) < 2)
					continue;
			}
		}
#pragma omp taskwait
	}
	EQUAL(flag, 2);
}

CASE(everywhere, a_box_of_an_array_goes_to_the_device_and_back)
{
	static short from[4][5][6], to[3][4][5];
	const size_t volume[] = { 2, 3, 4 }, zero[3] = { 0 }, offsets[] = { 1, 2, 1 };
	const int host = omp_get_initial_device();
	void *block = omp_target_alloc(sizeof(short[2][3][4]), 1);

	for (int i = 0; i < 120; i++)
		from[i / 30][i / 6 % 5][i % 6] = i;
	EXPECT(!omp_target_memcpy_rect(block, from, sizeof(short), 3, volume, zero, offsets, volume,
				       (size_t[]){ 4, 5, 6 }, 1, host));
	EXPECT(!omp_target_memcpy_rect(to, block, sizeof(short), 3, volume, (size_t[]){ 1, 1, 1 },
				       zero, (size_t[]){ 3, 4, 5 }, volume, host, 1));
	for (int i = 0; i < 60; i++) {
		const int z = i / 20, y = i / 5 % 4, x = i % 5;

		EQUAL(to[z][y][x], z && y && x ? from[z][y + 1][x] : 0);
	}
#if __GNUC__ >= 16
	omp_target_memset((char *)block + 1, 0x1ab, 2, 1);
	omp_target_memcpy(to, block, 4, 0, 0, host, 1);
	EXPECT(!memcmp(to, "\x2b\xab\xab\0", 4));
#endif
	omp_target_free(block, 1);
}

/* The specification promises nothing here. A checker or HSA_USE_SVM=0 makes it a fault. */
CASE(everywhere, a_pointer_that_was_never_attached_reaches_the_hosts_copy)
{
	struct {
		int *values;
	} holder = { calloc(1 << 20, 1) };
	const int device = omp_get_default_device();
	int found = 0;

	holder.values[9] = 5;
	omp_target_memcpy(omp_target_alloc(64, device), holder.values, 64, 0, 0, device,
			  omp_get_initial_device());
#pragma omp target map(to : holder) map(from : found)
	found = holder.values[9];
	EQUAL(found, 5);
}

CASE(when_named, managed_memory_is_shared_with_the_host)
{
#if __GNUC__ >= 16
	/* libgomp's allocator finds no device until something else has looked for one. */
	const int device = omp_get_default_device();
	int *values = omp_alloc(4096 * sizeof(int), ompx_gnu_managed_mem_alloc);

	EXPECT(values && omp_target_is_accessible(values, sizeof(int), device));
	for (int round = 1; round <= 2; round++) {
		values[0] = round;
#pragma omp target is_device_ptr(values)
		values[4095] = omp_is_initial_device() ? 0 : 10 * values[0];
		EQUAL(values[4095], 10 * round);
	}
	omp_free(values, ompx_gnu_managed_mem_alloc);
#else
	EXPECT(!"this compiler has managed memory");
#endif
}

CASE(on_femur, a_forked_child_can_exit)
{
	int status = 0;

#pragma omp target nowait map(status)
	status = 1;
#pragma omp taskwait
	if (!fork())
		exit(EXIT_SUCCESS);
	EXPECT(wait(&status) > 0 && !status);
}

/* These lines are more than the console's ring holds. */
CASE(when_named, printing)
{
#pragma omp target
	for (int i = 0; i < 1100; i++)
		puts("a line");
#pragma omp target
	printf("%d teams of %d\n", 6 * 7, omp_get_thread_limit());
}

/* GCC miscompiles a region that it knows not to return, so these two have a condition. */
CASE(when_named, exiting)
{
#pragma omp target nowait thread_limit(1)
	if (counter)
		exit(42);
#pragma omp taskwait
}

CASE(when_named, aborting)
{
#pragma omp target thread_limit(1)
	if (counter)
		abort();
}

CASE(when_named, fault)
{
	const uintptr_t nowhere = 4096;

#pragma omp target
	*(volatile int *)nowhere = 1;
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
