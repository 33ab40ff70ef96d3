#include "omp/gcc/profiling.h"

#include "omp/gcc/libgomp.h"

#define PARALLEL_CONSTRUCT 0
#define OTHER_DEVICE_API 4

/* This is the start of GCC's struct goacc_thread (libgomp/oacc-int.h). */
struct acc_thread {
	const void *unused[4];
	/* These point to an acc_prof_info and an acc_api_info, each of which starts with this
	 * field. */
	int *event_type, *device_api;
};

/* This is acc_event_info, for the two kinds of event that both have four words of their own. */
struct event_info {
	int type, valid_bytes, construct, implicit;
	void *tool_data;
	const char *name;
	uintptr_t words[3];
};

static void dispatch(enum acc_event event, const char *name, uintptr_t first, uintptr_t second,
		     uintptr_t third)
{
	/* A tool may leave a value at the start of a launch, and finds it again at the end. */
	static _Thread_local void *tool_data;
	const struct acc_thread *thread = gcc_libgomp.goacc_thread();

	if (likely(!thread || !thread->event_type))
		return;

	struct event_info info = { event,
				   sizeof(info),
				   PARALLEL_CONSTRUCT,
				   true,
				   event == ACC_LAUNCH_ENDS ? tool_data : NULL,
				   name,
				   { first, second, third } };

	*thread->event_type = event;
	*thread->device_api = OTHER_DEVICE_API;
	gcc_libgomp.goacc_profiling_dispatch(thread->event_type, &info, thread->device_api);
	tool_data = info.tool_data;
}

void gcc_profile_memory(enum acc_event event, const void *pointer, size_t size)
{
	dispatch(event, NULL, size, 0, (uintptr_t)pointer);
}

void gcc_profile_launch(enum acc_event event, const char *kernel, uint32_t gangs, uint32_t workers,
			uint32_t lanes)
{
	dispatch(event, kernel, gangs, workers, lanes);
}
