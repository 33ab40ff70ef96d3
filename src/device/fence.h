/*
 * A fence is a one-shot signal: it falls from 1 to 0 once some work is done and visible to the
 * whole system. Whoever may still look at it holds a reference, a waiting packet included, because
 * the last release sends the signal back to be used again.
 */
#ifndef FEMUR_DEVICE_FENCE_H
#define FEMUR_DEVICE_FENCE_H

#include "device/device.h"

struct femur_fence {
	hsa_signal_t signal;
	atomic_uint references;
	atomic_bool seen; /* The host knows that it has fired. */
	atomic_bool late; /* It lies behind a wait for the host or for another process. */
	struct femur_device *device;
	struct femur_queue *queue; /* NULL if a DMA engine or the host fires it. */
	uint64_t position;	   /* It covers this many packets of the queue. */
	struct femur_fence *held;  /* The fence that a DMA copy waits on, released with this one. */
	struct femur_fence *next;  /* Among the queue's pending fences, or the spare ones. */
};

/*
 * Counts the completions that the host has seen. After one, the host or another device may have
 * written memory that a GPU has cached, so each queue's next kernel acquires at system scope.
 */
extern _Atomic uint64_t femur_fence_epoch __attribute__((visibility("hidden")));

enum femur_status femur_fence_create(struct femur_device *device, struct femur_fence **out_fence);
/* One that the host fires, whenever it gets to that. */
enum femur_status femur_fence_create_gate(struct femur_device *device,
					  struct femur_fence **out_fence);
void femur_fence_fire(struct femur_fence *gate);

/* In these four, NULL stands for a fence that fired long ago. */
FEMUR_API struct femur_fence *femur_fence_retain(struct femur_fence *fence);
FEMUR_API void femur_fence_release(struct femur_fence *fence);
/* FEMUR_OK, FEMUR_NOT_READY or the device's fault. */
FEMUR_API enum femur_status femur_fence_poll(struct femur_fence *fence);
enum femur_status femur_fence_wait(struct femur_fence *fence, bool asleep);

/* Whether a queue that waited for it would be waiting for the host. */
static inline bool femur_fence_may_hang(struct femur_fence *fence)
{
	return fence && fence->late && femur_fence_poll(fence) == FEMUR_NOT_READY;
}

/* Waits or only polls, as `block` says, and releases the fence. */
enum femur_status femur_fence_finish(struct femur_fence *fence, bool block);

/* When a fired fence's packet ended, in ticks of HSA's system clock. */
enum femur_status femur_fence_time(const struct femur_fence *fence, uint64_t *out_ticks);

/* One step of a loop that polls the device; `step` counts from 0. */
FEMUR_API void femur_device_pause(const struct femur_device *device, unsigned step);

#endif
