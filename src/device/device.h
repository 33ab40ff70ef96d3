/* One GPU: its description, its settings and the state that its queues share. */
#ifndef FEMUR_DEVICE_DEVICE_H
#define FEMUR_DEVICE_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include "device/info.h"
#include "device/pools.h"
#include "util/lock.h"

/* COMPUTE_TMPRING_SIZE.WAVESIZE holds 8191 times 16 bytes; AMD's runtime stays a little below. */
#define FEMUR_MAX_STACK_BYTES 131004
#define FEMUR_MAX_QUEUES_PER_PRIORITY 32

enum femur_priority {
	FEMUR_PRIORITY_HIGH,
	FEMUR_PRIORITY_NORMAL,
	FEMUR_PRIORITY_LOW,
	FEMUR_PRIORITIES,
};

/*
 * Beyond these, streams that wait for the host keep their work in backlogs. Queues are never
 * destroyed, and past about 24 the GPU's scheduler makes them all take turns.
 */
#define FEMUR_MAX_HELD_QUEUES 16
#define FEMUR_MAX_CARRIERS 2 /* For each priority. */
#define FEMUR_MAX_MASKED_QUEUES 48
#define FEMUR_MAX_QUEUES \
	(FEMUR_PRIORITIES * (FEMUR_MAX_QUEUES_PER_PRIORITY + FEMUR_MAX_CARRIERS) + \
	 FEMUR_MAX_HELD_QUEUES + FEMUR_MAX_MASKED_QUEUES)

enum femur_wait_mode {
	FEMUR_WAIT_AUTO, /* Active, unless the GPUs could occupy every CPU that way. */
	FEMUR_WAIT_ACTIVE,
	FEMUR_WAIT_ASLEEP,
};

/* A NUMA node that has memory. */
struct femur_host {
	hsa_agent_t agent;
	struct femur_pools pools;
	uint32_t node;
};

struct femur_device {
	int ordinal;
	_Atomic enum femur_status fault;
	_Atomic uint32_t stack_bytes; /* Per thread, for kernels with a dynamic stack. */
	struct femur_device_info info;

	hsa_agent_t agent;
	struct femur_pools pools;
	const struct femur_host *host; /* The nearest one. */
	_Atomic enum femur_wait_mode wait_mode;
	_Atomic size_t heap_bytes;

	/* Queues are added under the lock and never removed, so readers need only the count. */
	pthread_mutex_t queues_lock;
	atomic_uint queue_count;
	struct femur_queue *queues[FEMUR_MAX_QUEUES];
	atomic_uint backlog_count;

	struct femur_lock fences_lock;
	struct femur_fence *spare_fences;
};

/* Each refuses a value that the device cannot give, and then changes nothing. */
FEMUR_API enum femur_status femur_device_set_stack_limit(struct femur_device *device, size_t bytes);
FEMUR_API enum femur_status femur_device_set_heap_limit(struct femur_device *device, size_t bytes);
/* Scratch memory up to this limit stays with a queue between kernels. */
FEMUR_API enum femur_status femur_device_set_scratch_limit(struct femur_device *device,
							   size_t bytes);
FEMUR_API size_t femur_device_scratch_limit(const struct femur_device *device);

enum femur_status femur_device_start(struct femur_device *device, int ordinal, hsa_agent_t agent);

static inline enum femur_status femur_device_fault(const struct femur_device *device)
{
	return atomic_load_explicit(&device->fault, memory_order_relaxed);
}

#endif
