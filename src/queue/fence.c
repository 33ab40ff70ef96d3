#include "queue/fence.h"

#include <stdlib.h>

#include "device/machine.h"
#include "queue/state.h"
#include "util/clock.h"
#include "util/poller.h"

#define LONGEST_SLEEP_NS 50000
/* By default a wait polls for this long. Waking then adds under 1% to it, if that takes 100 us. */
#define ACTIVE_NS (10 * NS_PER_MS)
/* A sleeping thread wakes this often, because a device that has faulted signals nothing. */
#define WAKES_PER_SECOND 10

_Atomic uint64_t femur_foreign_write_epoch = 1;

static void init(struct femur_fence *fence)
{
	/* femur_event_known_complete may still be reading `seen`. */
	atomic_store_explicit(&fence->seen, false, memory_order_relaxed);
	atomic_init(&fence->references, 1);
	atomic_init(&fence->host_dependent, false);
	fence->point.queue = NULL;
	fence->prerequisite = fence->next = NULL;
}

/* A signal's handle is the address of its value's cache line (amd_hsa_signal.h). */
static void prefetch_signal(const struct femur_fence *fence)
{
	femur_prefetch_to_write((const char *)fence->signal.handle);
}

void femur_fence_renew(struct femur_fence *fence)
{
	if (fence->next)
		prefetch_signal(fence->next);
	/* Nobody waits on the signal, so the driver need not be told. */
	femur_hsa.signal_silent_store_relaxed(fence->signal, 1);
	init(fence);
}

enum femur_status femur_fence_create(struct femur_device *device, struct femur_fence **out_fence)
{
	struct femur_queue_state *state = device->queue;

	femur_spin_lock(&state->fences_lock);

	struct femur_fence *fence = state->free_fences;

	if (fence)
		state->free_fences = fence->next;
	/* Another thread may take the next fence as soon as the lock is free. */
	if (state->free_fences)
		prefetch_signal(state->free_fences);
	femur_spin_unlock(&state->fences_lock);

	if (fence) {
		fence->next = NULL;
		femur_fence_renew(fence);
	} else {
		fence = malloc(sizeof(*fence));

		enum femur_status status =
			fence ? FEMUR_HSA(signal_create, 1, 0, NULL, &fence->signal)
			      : FEMUR_NO_MEMORY;

		if (status) {
			free(fence);
			return status;
		}
		fence->device = device;
		init(fence);
	}
	*out_fence = fence;
	return FEMUR_OK;
}

enum femur_status femur_fence_create_for_host(struct femur_device *device,
					      struct femur_fence **out_fence)
{
	enum femur_status status = femur_fence_create(device, out_fence);

	if (!status)
		(*out_fence)->host_dependent = true;
	return status;
}

/*
 * A thread that sees a later fence increments the epoch. Touching the epoch here puts that thread
 * after this one in C's memory model too, since ThreadSanitizer cannot see order through the GPU.
 */
void femur_fence_signal(struct femur_fence *fence)
{
	atomic_fetch_add(&femur_foreign_write_epoch, 0);
	femur_hsa.signal_store_screlease(fence->signal, 0);
	if (fence->device->queue->deferred_count)
		femur_poller_wake();
}

struct femur_fence *femur_fence_retain(struct femur_fence *fence)
{
	if (fence)
		atomic_fetch_add_explicit(&fence->references, 1, memory_order_relaxed);
	return fence;
}

void femur_fence_release(struct femur_fence *fence)
{
	while (fence &&
	       atomic_fetch_sub_explicit(&fence->references, 1, memory_order_acq_rel) == 1) {
		struct femur_queue_state *state = fence->device->queue;
		struct femur_fence *prerequisite = fence->prerequisite;

		femur_spin_lock(&state->fences_lock);
		fence->next = state->free_fences;
		state->free_fences = fence;
		femur_spin_unlock(&state->fences_lock);
		fence = prerequisite;
	}
}

/* The epoch moves first, so that whoever then learns of the completion also finds the new epoch. */
static void note_signaled(struct femur_fence *fence)
{
	femur_note_foreign_writes();
	if (fence->point.queue) {
		uint64_t completed = *fence->completed;

		while (completed < fence->point.position &&
		       !atomic_compare_exchange_weak(fence->completed, &completed,
						     fence->point.position))
			continue;
	}
	atomic_store_explicit(&fence->seen, true, memory_order_release);
}

enum femur_status femur_fence_poll(struct femur_fence *fence)
{
	if (!fence || atomic_load_explicit(&fence->seen, memory_order_acquire))
		return FEMUR_OK;

	bool signaled = femur_hsa.signal_load_scacquire(fence->signal) <= 0;
	enum femur_status fault = femur_device_fault(fence->device);

	if (fault)
		return fault;
	if (!signaled)
		return FEMUR_NOT_READY;
	note_signaled(fence);
	return FEMUR_OK;
}

struct femur_backoff femur_device_backoff(const struct femur_device *device)
{
	enum femur_wait_mode mode = atomic_load_explicit(&device->wait_mode, memory_order_relaxed);
	const bool has_spare_cpu = femur_machine.device_count < femur_machine.cpu_count;

	return (struct femur_backoff){
		.longest_sleep_ns = mode == FEMUR_WAIT_ACTIVE ? 0 : LONGEST_SLEEP_NS,
		.active_ns = femur_settings.active_wait_ns
				     ?: mode == FEMUR_WAIT_AUTO && has_spare_cpu ? ACTIVE_NS
										 : 0,
	};
}

enum femur_status femur_fence_wait(struct femur_fence *fence, bool asleep)
{
	enum femur_status status = femur_fence_poll(fence);

	if (status != FEMUR_NOT_READY)
		return status;

	struct femur_backoff backoff = femur_device_backoff(fence->device);

	femur_assert_no_spinlock("waits for the GPU");
	do {
		if (asleep ? backoff.polls >= FEMUR_SPIN_POLLS : femur_backoff_is_sleepy(&backoff))
			femur_hsa.signal_wait_scacquire(fence->signal, HSA_SIGNAL_CONDITION_LT, 1,
							femur_machine.ticks_per_second /
								WAKES_PER_SECOND,
							HSA_WAIT_STATE_BLOCKED);
		else
			femur_backoff_pause(&backoff);
	} while ((status = femur_fence_poll(fence)) == FEMUR_NOT_READY);
	return status;
}

enum femur_status femur_fence_finish(struct femur_fence *fence, bool block)
{
	enum femur_status status = block ? femur_fence_wait(fence, false) : femur_fence_poll(fence);

	femur_fence_release(fence);
	return status;
}

struct handler {
	void (*function)(void *data);
	void *data;
};

/* The result asks ROCr not to call again. */
static bool run_handler(hsa_signal_value_t value, void *data)
{
	const struct handler handler = *(struct handler *)data;

	(void)value;
	free(data);
	handler.function(handler.data);
	return false;
}

enum femur_status femur_fence_call_when_signaled(struct femur_fence *fence,
						 void (*function)(void *data), void *data)
{
	struct handler *handler = malloc(sizeof(*handler));

	if (!handler)
		return FEMUR_NO_MEMORY;
	*handler = (struct handler){ function, data };

	enum femur_status status = FEMUR_HSA(amd_signal_async_handler, fence->signal,
					     HSA_SIGNAL_CONDITION_LT, 1, run_handler, handler);

	if (status)
		free(handler);
	return status;
}

enum femur_status femur_fence_times(const struct femur_fence *fence,
				    hsa_amd_profiling_dispatch_time_t *out_times)
{
	return FEMUR_HSA(amd_profiling_get_dispatch_time, fence->device->agent, fence->signal,
			 out_times);
}
