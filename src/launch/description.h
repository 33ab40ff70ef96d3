/* How a caller describes a launch. */
#ifndef FEMUR_LAUNCH_DESCRIPTION_H
#define FEMUR_LAUNCH_DESCRIPTION_H

#include "module/kernel.h"

#define FEMUR_MAX_PAYLOAD_BYTES KIB(16)

struct femur_launch {
	const struct femur_kernel *kernel;
	uint32_t blocks[3], threads[3];
	size_t shared_bytes;
	/* A pointer to each argument. If this is NULL, `data` has them in the kernel's layout. */
	void *const *arguments;
	/*
	 * If `arguments` is set too, these bytes are a payload: they travel in the ring of
	 * arguments, and their address there replaces the kernel's first argument.
	 */
	const void *data;
	size_t data_bytes;
	uint32_t stack_bytes; /* The least size of a dynamic stack, beside the device's limit. */
	/* The kernel uses neither hostcalls nor the heap, whatever its metadata lists. */
	bool no_hostcalls;
	bool carries_fence;  /* The caller is about to wait, so the kernel's packet is a fence. */
	bool waits_for_host; /* It may run for any time. It must carry a fence too. */
	bool cooperative;    /* Its blocks all run at once, and may wait for each other. */
	bool any_order;	     /* It need not wait for the kernels before it. */
	/* Along each axis, the threads of a last, partial block behind the whole `blocks`. */
	uint16_t remainder[3];
};

/* The product of three sizes. It saturates instead of wrapping. */
static inline uint64_t femur_size_product(const uint32_t sizes[3])
{
	return MIN((uint64_t)sizes[0] * sizes[1], UINT32_MAX) * sizes[2];
}

#endif
