#include "omp/llvm/observers.h"

#include "omp/llvm/ompt.h"
#include "omp/llvm/ompt_trace.h"
#include "omp/llvm/profile.h"
#include "omp/llvm/settings.h"
#include "util/clock.h"

bool offload_observed;

static _Thread_local struct offload_activity *current_construct;

void offload_observers_start(void)
{
	const bool profiling = offload_profile_open();

	offload_observed = offload_ompt_connect() || profiling;
}

void offload_observers_stop(void)
{
	offload_ompt_finalize_devices();
	offload_profile_close();
}

void offload_observe_load(struct offload_device *device, struct femur_bytes code, uint64_t id)
{
	offload_ompt_load(device, code.data, code.size, id);
}

void offload_observe_unload(struct offload_device *device, uint64_t id)
{
	offload_ompt_unload(device, id);
}

/* These are the numbers that LLVM's runtime gives. */
static void set_device_numbers(struct offload_activity *activity)
{
	const int host = offload_settings.device_count, device = activity->device->number;
	const bool from_device =
		activity->kind == ACTIVITY_DOWNLOAD || activity->kind == ACTIVITY_DELETE;

	activity->from_device = from_device ? device : host;
	activity->to_device = activity->peer			  ? activity->peer->number
			      : activity->kind == ACTIVITY_DELETE ? -1
			      : from_device			  ? host
								  : device;
}

void offload_activity_begin(struct offload_activity *activity)
{
	if (!activity->device)
		return;
	activity->construct = current_construct;
	if (activity_is_construct(activity)) {
		current_construct = activity;
	} else if (current_construct) {
		activity->caller = current_construct->caller;
		activity->where = current_construct->where;
	}
	set_device_numbers(activity);
	offload_ompt_begin(activity);
	activity->begin_ns = femur_now_ns();
	offload_trace_begin(activity);
}

void offload_activity_end(struct offload_activity *activity)
{
	if (!activity->device)
		return;
	activity->end_ns = femur_now_ns();
	offload_profile_add(activity);
	offload_ompt_end(activity);
	offload_trace_end(activity);
	current_construct = activity->construct;
}
