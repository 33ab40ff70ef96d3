#include "device/fence.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "device/machine.h"
#include "device/queue.h"
#include "device/watch.h"

/* Some microseconds: a short kernel ends before any system call is made. */
#define SPIN_STEPS 256
#define NAP_NS 50000
/* A sleeper wakes this often, because the signals of a faulted device never fire. */
#define WAKES_PER_SECOND 10

_Atomic uint64_t femur_fence_epoch = 1;

enum femur_status femur_fence_create(struct femur_device *device, struct femur_fence **out_fence)
{
	femur_lock(&device->fences_lock);

	struct femur_fence *fence = device->spare_fences;

	if (fence)
		device->spare_fences = fence->next;
	/* A signal's handle is the address of its value's cache line (amd_hsa_signal.h). */
	if (device->spare_fences)
		femur_prefetch_to_write((const char *)device->spare_fences->signal.handle);
	femur_unlock(&device->fences_lock);

	if (fence) {
		/* Nobody waits on it, so the driver need not be told. */
		femur_hsa.signal_silent_store_relaxed(fence->signal, 1);
	} else {
		fence = malloc(sizeof(*fence));
		if (!fence)
			return FEMUR_NO_MEMORY;

		enum femur_status status = FEMUR_HSA(signal_create, 1, 0, NULL, &fence->signal);

		if (status) {
			free(fence);
			return status;
		}
		fence->device = device;
	}
	/* femur_event_surely_over may still be reading `seen`. */
	atomic_store_explicit(&fence->seen, false, memory_order_relaxed);
	atomic_init(&fence->references, 1);
	atomic_init(&fence->late, false);
	fence->queue = NULL;
	fence->held = fence->next = NULL;
	*out_fence = fence;
	return FEMUR_OK;
}

enum femur_status femur_fence_create_gate(struct femur_device *device,
					  struct femur_fence **out_fence)
{
	enum femur_status status = femur_fence_create(device, out_fence);

	if (!status)
		(*out_fence)->late = true;
	return status;
}

/*
 * Whoever sees a later fence moves the epoch, and so follows this thread in C's memory model too.
 * ThreadSanitizer cannot see the order that leads through the GPU.
 */
void femur_fence_fire(struct femur_fence *gate)
{
	atomic_fetch_add(&femur_fence_epoch, 0);
	femur_hsa.signal_store_screlease(gate->signal, 0);
	if (gate->device->backlog_count)
		femur_watcher_wake();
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
		struct femur_device *device = fence->device;
		struct femur_fence *held = fence->held;

		femur_lock(&device->fences_lock);
		fence->next = device->spare_fences;
		device->spare_fences = fence;
		femur_unlock(&device->fences_lock);
		fence = held;
	}
}

/* The epoch moves first: whoever then learns of the completion also finds the new epoch. */
static void note_fired(struct femur_fence *fence)
{
	atomic_fetch_add(&femur_fence_epoch, 1);
	if (fence->queue) {
		uint64_t completed = fence->queue->completed;

		while (completed < fence->position &&
		       !atomic_compare_exchange_weak(&fence->queue->completed, &completed,
						     fence->position))
			continue;
	}
	atomic_store_explicit(&fence->seen, true, memory_order_release);
}

enum femur_status femur_fence_poll(struct femur_fence *fence)
{
	if (!fence || atomic_load_explicit(&fence->seen, memory_order_acquire))
		return FEMUR_OK;

	bool fired = femur_hsa.signal_load_scacquire(fence->signal) <= 0;
	enum femur_status fault = femur_device_fault(fence->device);

	if (fault)
		return fault;
	if (!fired)
		return FEMUR_NOT_READY;
	note_fired(fence);
	return FEMUR_OK;
}

static bool waits_asleep(const struct femur_device *device)
{
	enum femur_wait_mode mode = atomic_load_explicit(&device->wait_mode, memory_order_relaxed);

	if (mode == FEMUR_WAIT_AUTO)
		return femur_machine.device_count >= femur_machine.cpu_count;
	return mode == FEMUR_WAIT_ASLEEP;
}

void femur_device_pause(const struct femur_device *device, unsigned step)
{
	if (step < SPIN_STEPS)
		__builtin_ia32_pause();
	else if (waits_asleep(device))
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	else
		sched_yield();
}

enum femur_status femur_fence_wait(struct femur_fence *fence, bool asleep)
{
	enum femur_status status;

	for (unsigned step = 0; (status = femur_fence_poll(fence)) == FEMUR_NOT_READY; step++) {
		if (step >= SPIN_STEPS && (asleep || waits_asleep(fence->device)))
			femur_hsa.signal_wait_scacquire(fence->signal, HSA_SIGNAL_CONDITION_LT, 1,
							femur_machine.ticks_per_second /
								WAKES_PER_SECOND,
							HSA_WAIT_STATE_BLOCKED);
		else
			femur_device_pause(fence->device, step);
	}
	return status;
}

enum femur_status femur_fence_finish(struct femur_fence *fence, bool block)
{
	enum femur_status status = block ? femur_fence_wait(fence, false) : femur_fence_poll(fence);

	femur_fence_release(fence);
	return status;
}

enum femur_status femur_fence_time(const struct femur_fence *fence, uint64_t *out_ticks)
{
	hsa_amd_profiling_dispatch_time_t time = { 0 };
	enum femur_status status = FEMUR_HSA(amd_profiling_get_dispatch_time, fence->device->agent,
					     fence->signal, &time);

	*out_ticks = time.end;
	return status;
}
