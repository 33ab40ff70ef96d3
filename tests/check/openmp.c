/* Faulty and correct OpenMP programs for `femur check`, marked as in faults.hip. */
#include <omp.h>

#include "../harness.h"

enum {
	N = 100
};

static float a[2 * N], b[2 * N];

CASE(when_named, past_mapping)
{
#pragma omp target teams distribute parallel for map(from : a [0:N])
	for (int i = 0; i <= N; i++)
		a[i] = 1; // past_mapping: out of bounds
}

CASE(when_named, before_section)
{
#pragma omp target teams distribute parallel for map(from : a [1:N])
	for (int i = 0; i < N; i++)
		a[i] = 1; // before_section: out of bounds
}

CASE(when_named, from_for_tofrom)
{
#pragma omp target teams distribute parallel for map(from : a [0:N])
	for (int i = 0; i < N; i++)
		a[i] += 1; // from_for_tofrom: unwritten memory
}

CASE(when_named, freed)
{
	float *memory = omp_target_alloc(N * sizeof(float), 0);

	omp_target_free(memory, 0);
#pragma omp target is_device_ptr(memory)
	memory[1] = 1; // freed: use after free
}

CASE(when_named, host_reads_device)
{
	volatile float *memory = omp_target_alloc(N * sizeof(float), 0);

	b[0] = memory[1]; // host_reads_device: host access
}

CASE(when_named, leak)
{
#pragma omp target enter data map(to : a [0:N]) // leak: leak
	b[0] = 1;
}

CASE(when_named, leak_none_in_sound_regions)
{
	float sum = 0;

#pragma omp target data map(to : a [0:N]) map(from : b [0:N])
	{
#pragma omp target teams num_teams(2)
		{
			int step = omp_get_num_teams();

#pragma omp parallel for
			for (int i = omp_get_team_num(); i < N; i += step)
				b[i] = a[i] + 1;
		}
		/* clang 21 crashes on a reduction with line tables. solver.c has reductions. */
#pragma omp target teams distribute parallel for map(tofrom : sum) map(alloc : b [0:N])
		for (int i = 0; i < N; i++) {
#pragma omp atomic
			sum += b[i];
		}
	}
	EXPECT(sum == N);
}

/* A loop of one thread, so that each region has one line that can race. */
static void two_regions(bool depends, int second_start)
{
	__attribute__((unused)) char tokens[2];

#pragma omp target data map(tofrom : a)
	{
		for (int k = 0; k < 2; k++) {
			const int start = k ? second_start : 0;

#pragma omp target nowait depend(inout : tokens[depends ? 0 : k]) firstprivate(start) map(alloc : a)
			a[start] = 1; // nowait_unordered: missing synchronization
		}
#pragma omp taskwait
	}
}

CASE(when_named, nowait_unordered)
{
	two_regions(false, 0);
}

CASE(when_named, nowait_with_dependence)
{
	two_regions(true, 0);
}

CASE(when_named, nowait_apart)
{
	two_regions(false, N);
}

static void free_after_region(bool waits)
{
	float *memory = omp_target_alloc(N * sizeof(float), 0);

#pragma omp target nowait is_device_ptr(memory)
	memory[1] = 1; // nowait_freed: use after free
	if (waits) {
#pragma omp taskwait
	}
	omp_target_free(memory, 0);
#pragma omp taskwait
}

CASE(when_named, nowait_freed)
{
	free_after_region(false);
}

CASE(when_named, nowait_awaited)
{
	free_after_region(true);
}

CASE(when_named, nowait_with_shared_input)
{
	for (int k = 0; k < 4; k++) {
#pragma omp target nowait map(to : a [0:N]) map(from : b [k * 10:10])
		for (int i = 0; i < 10; i++)
			b[k * 10 + i] = a[i] + 1;
	}
#pragma omp taskwait
	EXPECT(b[39] == 1);
}

CASE(when_named, teams_share_element)
{
#pragma omp target teams distribute num_teams(4) map(from : a [0:N])
	for (int i = 0; i < 4; i++)
		a[0] = (float)i + 1; // teams_share_element: global race
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
