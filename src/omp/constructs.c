/*
 * The calls that the compiler makes for constructs. One with nowait arrives in a task that libomp
 * runs on a helper thread, after its dependences; so every call here may wait for the device.
 */
#include <stdio.h>

#include "omp/binaries.h"
#include "omp/mapping.h"
#include "omp/report.h"
#include "stream/traced.h"

#define RAN_ON_DEVICE 0
#define RUN_ON_HOST (-1)
/* The number of teams for a region that has no teams construct. */
#define NO_TEAMS (-1)

static inline uint64_t begin_trace(void)
{
	return unlikely(femur_tracing) ? femur_trace_now() : 0;
}

static FEMUR_COLD void end_trace(const struct offload_work *work, const char *construct,
				 uint64_t begin)
{
	const struct offload_text place = offload_describe_place(work->where);
	char name[2 * sizeof(place)];

	/* Without -g, there is no place. */
	snprintf(name, sizeof(name), strchr(place.text, ':') ? "%s %s" : "%s", construct,
		 place.text);
	femur_trace_host((struct femur_record){ .kind = FEMUR_RECORD_CONSTRUCT,
						.device = work->device->number,
						.begin = begin },
			 name);
}

int __tgt_target_kernel(const struct source_location *where, int64_t number, int32_t teams,
			int32_t threads, const void *region,
			const struct kernel_arguments *arguments)
{
	struct offload_device *device = offload_device_for(where, number);

	(void)threads;
	if (!device)
		return RUN_ON_HOST;
	if (unlikely(arguments->version != KERNEL_ARGUMENTS_VERSION))
		offload_terminate(where, "a kernel's arguments have version %u; Femur knows %u",
				  arguments->version, KERNEL_ARGUMENTS_VERSION);

	const uint64_t begin = begin_trace();
	struct offload_work work = offload_work_begin(device, where);
	const struct offload_kernel *kernel = offload_find_kernel(&work, region);
	struct kernel_arguments adjusted = *arguments;

	if (unlikely(!kernel && offload_settings.mandatory))
		offload_terminate(
			where,
			"OMP_TARGET_OFFLOAD is mandatory, and device %d has no code for a region",
			device->number);
	if (teams == NO_TEAMS)
		adjusted.teams[0] = 1;
	if (likely(kernel))
		offload_kernel_run(&work, kernel, &adjusted);
	if (unlikely(begin))
		end_trace(&work, "target", begin);
	offload_work_end(&work);
	return kernel ? RAN_ON_DEVICE : RUN_ON_HOST;
}

static void run_data_construct(void (*apply)(struct offload_work *, const offload_items *),
			       const char *construct, DATA_PARAMETERS)
{
	struct offload_device *target = offload_device_for(where, device);
	offload_items items = { 0 };

	if (!target)
		return;

	const uint64_t begin = begin_trace();
	struct offload_work work = offload_work_begin(target, where);

	offload_items_read(where, &(struct clauses){ bases, begins, sizes, types, names, mappers },
			   count, &items);
	apply(&work, &items);
	offload_insist(where, femur_stream_finish(work.stream, true), "copying mapped data");
	if (unlikely(begin))
		end_trace(&work, construct, begin);
	offload_work_end(&work);
	free(items.items);
}

/* The nowait forms also get the dependences, which libomp has seen to. */
#define DATA_CONSTRUCT(name, construct, apply) \
	void __tgt_target_data_##name##_mapper(DATA_PARAMETERS) \
	{ \
		run_data_construct(apply, construct, where, device, count, bases, begins, sizes, \
				   types, names, mappers); \
	} \
	FEMUR_API void __tgt_target_data_##name##_nowait_mapper(DATA_PARAMETERS) \
		__attribute__((alias("__tgt_target_data_" #name "_mapper")));

DATA_CONSTRUCT(begin, "target enter data", offload_map)
DATA_CONSTRUCT(end, "target exit data", offload_unmap)
DATA_CONSTRUCT(update, "target update", offload_update)
