/*
 * Target regions and OpenACC's compute constructs. Where a program leaves the numbers of teams and
 * threads open, we choose as GCC's plugin does, because programs are tuned for that.
 */
#include "omp/gcc/kernel.h"
#include "omp/gcc/libgomp.h"
#include "omp/gcc/profiling.h"
#include "omp/gcc/queue.h"
#include "omp/gcc/settings.h"

/* A region's clauses are words with these fields (GCC, include/gomp-constants.h). */
#define CLAUSE_DEVICE_AND_KIND 0xff7f
#define CLAUSE_VALUE_FOLLOWS 0x80
#define CLAUSE_VALUE_SHIFT 16
#define CLAUSE_NUM_TEAMS 0x100
#define CLAUSE_THREAD_LIMIT 0x200

#define TEAMS_PER_COMPUTE_UNIT 2
#define WORKERS_PER_COMPUTE_UNIT 32
#define DEFAULT_WORKERS 8
/* GCC's plugin gives a gfx900 no more by default, to avoid a hang. */
#define GFX900_THREADS 4

struct nowait_region {
	struct gcc_launch launch;
	void *task;
};

static struct gcc_launch with_settings(struct gcc_launch launch)
{
	launch.teams = gcc_settings.teams ?: launch.teams;
	launch.threads = MIN(gcc_settings.threads ?: launch.threads, launch.kernel->most_threads);
	return launch;
}

/* The device library runs the teams that do not fit one after the other. */
static struct gcc_launch describe_region(const struct gcc_kernel *kernel, void *data,
					 void **clauses)
{
	const struct femur_device_info *info = &kernel->device->gpu->info;
	const bool gfx900 = info->major == 9 && !info->minor && !info->stepping;
	struct gcc_launch launch = { kernel,
				     "target",
				     data,
				     info->compute_units,
				     gfx900 ? GFX900_THREADS : GCC_MOST_THREADS,
				     .needs_arenas = true };

	while (*clauses) {
		const intptr_t word = (intptr_t)*clauses++;
		const intptr_t value = word & CLAUSE_VALUE_FOLLOWS ? (intptr_t)*clauses++
								   : word >> CLAUSE_VALUE_SHIFT;

		if (value > 0 && (word & CLAUSE_DEVICE_AND_KIND) == CLAUSE_NUM_TEAMS)
			launch.teams = MIN(value, TEAMS_PER_COMPUTE_UNIT * info->compute_units);
		if (value > 0 && (word & CLAUSE_DEVICE_AND_KIND) == CLAUSE_THREAD_LIMIT)
			launch.threads = MIN(value, GCC_MOST_THREADS);
	}
	return with_settings(launch);
}

void GOMP_OFFLOAD_run(int device, struct gcc_kernel *kernel, void *data, void **clauses)
{
	const struct gcc_launch launch = describe_region(kernel, data, clauses);

	(void)device;
	gcc_kernel_run(&launch);
}

static void run_nowait_region(void *data)
{
	const struct nowait_region *region = data;

	gcc_kernel_run(&region->launch);
	gcc_libgomp.target_task_completion(region->task);
}

void GOMP_OFFLOAD_async_run(int device, struct gcc_kernel *kernel, void *data, void **clauses,
			    void *task)
{
	struct nowait_region region = { describe_region(kernel, data, clauses), task };

	gcc_queue_add(gcc_devices[device].nowait_regions, run_nowait_region, &region,
		      sizeof(region));
}

static uint32_t dimension(const struct gcc_kernel *kernel, const unsigned *asked,
			  enum acc_dimension which)
{
	const int built_in = kernel->description->dimensions[which];

	return built_in > 0 ? (uint32_t)built_in : asked[which];
}

/* A gang is a team, and a worker a thread. */
static struct gcc_launch describe_construct(const struct gcc_kernel *kernel, void *data,
					    const unsigned *dimensions)
{
	const uint32_t units = kernel->device->gpu->info.compute_units;
	const uint32_t gangs = dimension(kernel, dimensions, ACC_GANGS);
	const uint32_t workers = dimension(kernel, dimensions, ACC_WORKERS)
					 ?: gangs ? MAX(units * WORKERS_PER_COMPUTE_UNIT / gangs, 1)
						  : DEFAULT_WORKERS;

	return with_settings((struct gcc_launch){
		kernel, "acc compute", data,
		gangs ?: units * MAX(WORKERS_PER_COMPUTE_UNIT / workers, 1), workers, false });
}

static void run_queued(void *launch)
{
	gcc_kernel_run(launch);
}

/* Without a queue, the construct is synchronous. */
void GOMP_OFFLOAD_openacc_async_exec(ACC_LAUNCH_PARAMETERS, struct gcc_queue *queue)
{
	struct gcc_launch launch = describe_construct(kernel, device_addresses, dimensions);
	const char *name = kernel->description->name;

	(void)count, (void)host_addresses, (void)mapping;
	gcc_profile_launch(ACC_LAUNCH_BEGINS, name, launch.teams, launch.threads, GCC_WAVE_LANES);
	if (queue)
		gcc_queue_add(queue, run_queued, &launch, sizeof(launch));
	else
		gcc_kernel_run(&launch);
	gcc_profile_launch(ACC_LAUNCH_ENDS, name, launch.teams, launch.threads, GCC_WAVE_LANES);
}

void GOMP_OFFLOAD_openacc_exec(ACC_LAUNCH_PARAMETERS)
{
	GOMP_OFFLOAD_openacc_async_exec(kernel, count, host_addresses, device_addresses, dimensions,
					mapping, NULL);
}
