/*
 * A fence is an HSA signal that is used once: it falls from 1 to 0 when some work is complete and
 * visible to the whole system. Whoever may still read it holds a reference, a waiting packet
 * included, because the last release makes the signal available for another fence.
 */
#ifndef FEMUR_QUEUE_FENCE_H
#define FEMUR_QUEUE_FENCE_H

#include "device/device.h"
#include "util/backoff.h"

/* The end of the first `position` packets of a queue. With no queue, it has passed long ago. */
struct femur_sync_point {
	struct femur_queue *queue;
	uint64_t position;
};

struct femur_fence {
	hsa_signal_t signal;
	atomic_uint references;
	atomic_bool seen; /* The host knows that the fence is signaled. */
	/* It comes after a wait for the host or for another process, which may take any time. */
	atomic_bool host_dependent;
	struct femur_device *device;
	struct femur_sync_point point; /* It has no queue if a DMA engine or the host signals. */
	_Atomic uint64_t *completed;   /* The progress of that queue, which the fence advances. */
	/* A fence that the work behind this one waits for, and that is released with this one. */
	struct femur_fence *prerequisite;
	struct femur_fence *next; /* Links the queue's pending fences, or the free ones. */
};

/* Counts the calls of the function below. Only queues read it. */
extern _Atomic uint64_t femur_foreign_write_epoch __attribute__((visibility("hidden")));

/*
 * Says that the host, a DMA engine or another GPU may have written memory that a GPU has cached.
 * The next kernel on every queue then acquires at system scope. Seeing any fence signaled does
 * this.
 */
static inline void femur_note_foreign_writes(void)
{
	atomic_fetch_add(&femur_foreign_write_epoch, 1);
}

enum femur_status femur_fence_create(struct femur_device *device, struct femur_fence **out_fence);
/* Starts another use of a fence of a queue, whose only reference the caller holds. */
void femur_fence_renew(struct femur_fence *fence);
/* Creates a fence that the host signals, with femur_fence_signal, whenever it gets to that. */
enum femur_status femur_fence_create_for_host(struct femur_device *device,
					      struct femur_fence **out_fence);
void femur_fence_signal(struct femur_fence *fence);

/* For the rest, NULL stands for a fence that was signaled long ago. */

FEMUR_API struct femur_fence *femur_fence_retain(struct femur_fence *fence);
FEMUR_API void femur_fence_release(struct femur_fence *fence);
/* Returns FEMUR_OK, FEMUR_NOT_READY or the device's fault. */
FEMUR_API enum femur_status femur_fence_poll(struct femur_fence *fence);
/* With `asleep`, the thread sleeps even if the device's wait mode says to poll. */
enum femur_status femur_fence_wait(struct femur_fence *fence, bool asleep);
/* Waits or only polls, as `block` says, and releases the fence. */
enum femur_status femur_fence_finish(struct femur_fence *fence, bool block);

/*
 * Has ROCr's event thread call the function, which must not wait. The caller keeps a reference to
 * the fence until then. If the device faults first, the call never comes.
 */
enum femur_status femur_fence_call_when_signaled(struct femur_fence *fence,
						 void (*function)(void *data), void *data);

/* Whether a queue that waited for the fence would be blocked on the host. */
static inline bool femur_fence_waits_for_host(struct femur_fence *fence)
{
	return fence && fence->host_dependent && femur_fence_poll(fence) == FEMUR_NOT_READY;
}

/* When the packet of a signaled fence began and ended, in ticks of HSA's system clock. */
enum femur_status femur_fence_times(const struct femur_fence *fence,
				    hsa_amd_profiling_dispatch_time_t *out_times);

/* The back-off for a thread that polls the device, by the device's wait mode. */
FEMUR_API struct femur_backoff femur_device_backoff(const struct femur_device *device);

#endif
