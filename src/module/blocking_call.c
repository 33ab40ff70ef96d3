#include "module/blocking_call.h"

#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "queue/wait.h"
#include "util/clock.h"
#include "util/thread.h"

#define WATCH_NS 100000000

/* A freeze if it has an executable, and otherwise a copy. */
struct call {
	hsa_executable_t executable;
	void *to;
	const void *from;
	size_t size;
	_Atomic hsa_status_t result; /* ThreadSanitizer does not see what sem_clockwait orders. */
	sem_t returned;
};

static void *make_call(void *data)
{
	struct call *call = data;

	call->result = call->executable.handle
			       ? femur_hsa.executable_freeze(call->executable, NULL)
			       : femur_hsa.memory_copy(call->to, call->from, call->size);
	sem_post(&call->returned);
	return NULL;
}

static bool returns_soon(struct call *call)
{
	const struct timespec end = femur_deadline(WATCH_NS);

	return !sem_clockwait(&call->returned, CLOCK_MONOTONIC, &end);
}

/* While kernels run, the call is made on a thread that can be left behind. */
static enum femur_status watch(struct femur_device *device, struct call wanted,
			       hsa_status_t *out_result)
{
	enum femur_status status = femur_device_fault(device);
	struct call *call = status ? NULL : malloc(sizeof(*call));

	if (!call)
		return status ? status : FEMUR_NO_MEMORY;
	*call = wanted;
	sem_init(&call->returned, 0, 0);
	if (!femur_device_may_be_busy(device) || femur_thread_start("femur-load", make_call, call))
		make_call(call);
	while (!returns_soon(call)) {
		status = femur_device_fault(device);
		if (status)
			return status;
	}
	*out_result = call->result;
	free(call);
	return FEMUR_OK;
}

enum femur_status femur_blocking_freeze(struct femur_device *device, hsa_executable_t executable,
					hsa_status_t *out_result)
{
	return watch(device, (struct call){ .executable = executable }, out_result);
}

enum femur_status femur_blocking_copy(struct femur_device *device, void *to, const void *from,
				      size_t size)
{
	hsa_status_t result;
	enum femur_status status =
		watch(device, (struct call){ .to = to, .from = from, .size = size }, &result);

	return status ? status : femur_hsa_check(result, "hsa_memory_copy");
}
