/*
 * The calls that the compiler makes for constructs. For a construct with nowait, libomp makes the
 * call on a helper thread, once the dependences are met. So every call here may wait for the
 * device.
 */
#include <stdio.h>

#include "omp/llvm/devices.h"
#include "omp/llvm/mapping.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "runtime/call.h"

#define RAN_ON_DEVICE 0
#define RUN_ON_HOST (-1)
/* The compiler passes this number of teams for a region that has no teams construct. */
#define NO_TEAMS (-1)

/* A construct, as tools see it. */
struct reported_construct {
	struct femur_tool_call call;
	char name[2 * sizeof(struct offload_text)];
};

static FEMUR_COLD void report_begin(struct reported_construct *construct, const char *kind,
				    const struct source_location *where, int device)
{
	const struct offload_text place = offload_describe_location(where);

	/* Without -g, the compiler gives no file and line. */
	snprintf(construct->name, sizeof(construct->name), strchr(place.text, ':') ? "%s %s" : "%s",
		 kind, place.text);
	construct->call = (struct femur_tool_call){ .name = construct->name, .device = device };
	femur_call_begin(&construct->call);
}

int __tgt_target_kernel(const struct source_location *where, int64_t number, int32_t teams,
			int32_t threads, const void *region,
			const struct kernel_arguments *arguments)
{
	struct offload_device *device = offload_device_for(where, number);

	(void)threads;
	if (!device)
		return RUN_ON_HOST;

	const bool reported = femur_any_tool();
	struct reported_construct construct;

	if (reported)
		report_begin(&construct, "target", where, device->number);

	struct offload_context context = offload_context_begin(device, where);
	const struct offload_kernel *kernel = offload_find_kernel(&context, region);
	struct kernel_arguments adjusted = *arguments;

	if (unlikely(!kernel && offload_settings.mandatory))
		offload_terminate(
			where,
			"OMP_TARGET_OFFLOAD is mandatory, and device %d has no code for a region",
			device->number);
	if (teams == NO_TEAMS)
		adjusted.teams[0] = 1;
	if (likely(kernel)) {
		struct offload_activity activity;

		ACTIVITY_BEGIN(activity, ACTIVITY_TARGET, device, .where = where, .caller = CALLER);
		offload_kernel_run(&context, kernel, &adjusted);
		ACTIVITY_END(activity);
	}
	if (reported)
		femur_call_end(&construct.call);
	offload_context_end(&context);
	return kernel ? RAN_ON_DEVICE : RUN_ON_HOST;
}

static void run_data_construct(void (*apply)(struct offload_context *, const offload_items *),
			       const char *name, enum activity_kind kind, const void *caller,
			       DATA_PARAMETERS)
{
	struct offload_activity activity;
	struct offload_device *target = offload_device_for(where, device);
	const bool reported = femur_any_tool();
	struct reported_construct construct;
	offload_items items = { 0 };

	if (!target)
		return;
	if (reported)
		report_begin(&construct, name, where, target->number);
	struct offload_context context = offload_context_begin(target, where);

	ACTIVITY_BEGIN(activity, kind, target, .where = where, .caller = caller);
	offload_items_read(where, &(struct clauses){ bases, begins, sizes, types, names, mappers },
			   count, &items);
	apply(&context, &items);
	offload_check(where, femur_stream_finish(context.stream, true), "copying mapped data");
	ACTIVITY_END(activity);
	if (reported)
		femur_call_end(&construct.call);
	offload_context_end(&context);
	free(items.items);
}

/* The nowait forms also get the dependences, which libomp has already waited for. */
#define DATA_CONSTRUCT(name, construct, kind, apply) \
	void __tgt_target_data_##name##_mapper(DATA_PARAMETERS) \
	{ \
		run_data_construct(apply, construct, kind, CALLER, where, device, count, bases, \
				   begins, sizes, types, names, mappers); \
	} \
	FEMUR_API void __tgt_target_data_##name##_nowait_mapper(DATA_PARAMETERS) \
		__attribute__((alias("__tgt_target_data_" #name "_mapper")));

DATA_CONSTRUCT(begin, "target enter data", ACTIVITY_ENTER_DATA, offload_map)
DATA_CONSTRUCT(end, "target exit data", ACTIVITY_EXIT_DATA, offload_unmap)
DATA_CONSTRUCT(update, "target update", ACTIVITY_UPDATE, offload_update)
