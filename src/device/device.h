/* One GPU: its description, its settings, and the state that each part of the core keeps for it. */
#ifndef FEMUR_DEVICE_DEVICE_H
#define FEMUR_DEVICE_DEVICE_H

#include <stdatomic.h>

#include "device/info.h"
#include "device/pools.h"
#include "device/settings.h"
#include "util/lock.h"

/* Sets of devices are 64-bit masks. */
#define FEMUR_MAX_DEVICES 64
/* COMPUTE_TMPRING_SIZE.WAVESIZE holds 8191 times 16 bytes; AMD's runtime stays a little below. */
#define FEMUR_MAX_STACK_BYTES 131004

/* How a thread waits for the device. */
enum femur_wait_mode {
	FEMUR_WAIT_AUTO, /* Poll for a while if there is a CPU to spare, and then sleep. */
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
	/* The stack of each thread, in kernels with a dynamic stack. */
	_Atomic uint32_t stack_bytes;

	/*
	 * Each of these is defined in state.h of the folder with that name, and created by
	 * runtime/start.c.
	 */
	struct femur_stream_state *stream;
	struct femur_queue_state *queue;
	struct femur_memory_state *memory;
	struct femur_module_state *module;
	struct femur_mempool_state *mempool;
	struct femur_hostcall_state *hostcall;
	struct femur_launch_state *launch;
	struct femur_copy_state *copy;
	struct femur_graph_state *graph;

	struct femur_device_info info;
	hsa_agent_t agent;
	struct femur_pools pools;
	const struct femur_host *host; /* The nearest NUMA node. */

	_Atomic enum femur_wait_mode wait_mode;
	/* The heap of malloc in kernels keeps to its size only if the program has set that. */
	_Atomic size_t heap_bytes;
	atomic_bool heap_is_limited;
	atomic_bool asserted;	    /* A kernel has reported a failed assertion, and will trap. */
	size_t first_scratch_limit; /* It is 0 until the program changes the limit. */
};

/* Each of these refuses a value that the device cannot provide, and then changes nothing. */
FEMUR_API enum femur_status femur_device_set_stack_limit(struct femur_device *device, size_t bytes);
FEMUR_API enum femur_status femur_device_set_heap_limit(struct femur_device *device, size_t bytes);
/* Sets how much scratch memory a queue may keep between kernels. */
FEMUR_API enum femur_status femur_device_set_scratch_limit(struct femur_device *device,
							   size_t bytes);
FEMUR_API size_t femur_device_scratch_limit(const struct femur_device *device);

/* Gives the limits and the wait mode their first values. */
void femur_device_reset_limits(struct femur_device *device);

/* The number of bits in a CU mask. From gfx10 on, each stands for a pair of compute units. */
FEMUR_API uint32_t femur_device_mask_bits(const struct femur_device *device);
/*
 * Gives the multiprocessors that a queue with the `wanted` mask gets: those that the device has and
 * that ROC_GLOBAL_CU_MASK allows. A mask that would leave none is passed over. Returns their
 * number.
 */
FEMUR_API uint32_t femur_device_cu_mask(const struct femur_device *device, const uint32_t *wanted,
					uint32_t out_mask[FEMUR_CU_MASK_WORDS]);

/* Reads the agent's description, and picks the nearest of the NUMA nodes in `hosts`. */
enum femur_status femur_device_init(struct femur_device *device, int ordinal, hsa_agent_t agent,
				    const struct femur_host *hosts, int host_count);

/* Describes how `device` reaches the memory of `peer`. */
FEMUR_API struct femur_link femur_device_link(const struct femur_device *device,
					      const struct femur_device *peer);

static inline uint64_t femur_device_mask(const struct femur_device *device)
{
	return UINT64_C(1) << device->ordinal;
}

static inline enum femur_status femur_device_fault(const struct femur_device *device)
{
	return atomic_load_explicit(&device->fault, memory_order_relaxed);
}

#endif
