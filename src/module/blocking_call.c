#include "module/blocking_call.h"

#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "queue/wait.h"
#include "util/clock.h"
#include "util/thread.h"

#define FAULT_POLL_NS 100000000

/* A call of hsa_executable_freeze if `executable` is set, and of hsa_memory_copy otherwise. */
struct call {
	hsa_executable_t executable;
	void *to;
	const void *from;
	size_t size;
	/* It is atomic because ThreadSanitizer does not know sem_clockwait. */
	_Atomic hsa_status_t result;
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
	const struct timespec end = femur_deadline(FAULT_POLL_NS);

	return !sem_clockwait(&call->returned, CLOCK_MONOTONIC, &end);
}

/* If kernels may be running, another thread makes the call, and is abandoned after a fault. */
static enum femur_status call_or_fault(struct femur_device *device, struct call wanted,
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
	return call_or_fault(device, (struct call){ .executable = executable }, out_result);
}

enum femur_status femur_blocking_copy(struct femur_device *device, void *to, const void *from,
				      size_t size)
{
	hsa_status_t result;
	enum femur_status status = call_or_fault(
		device, (struct call){ .to = to, .from = from, .size = size }, &result);

	return status ? status : femur_hsa_check(result, "hsa_memory_copy");
}
