/*
 * What the runtime tells the checker in the software GPU under `femur check`: the sizes, lifetimes
 * and order that HIP and OpenMP define, of which hardware knows nothing. Both sides include this.
 */
#ifndef FEMUR_CHECKER_H
#define FEMUR_CHECKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The folder that the checker writes to. It is off without one. */
#define FEMUR_CHECK_VARIABLE "FEMUR_CHECK"
#define FEMUR_CHECK_LEAKS_VARIABLE "FEMUR_CHECK_LEAKS"
/* The software GPU's struct femur_checker. */
#define FEMUR_CHECK_SYMBOL "femur_softgpu_checker"

enum femur_checked_memory {
	FEMUR_CHECKED_DEVICE,
	FEMUR_CHECKED_POOL,
	FEMUR_CHECKED_GRAPH,
	FEMUR_CHECKED_MAPPING,
	FEMUR_CHECKED_PINNED,
	FEMUR_CHECKED_MANAGED,
};

enum femur_checked_work {
	FEMUR_CHECKED_KERNEL,
	FEMUR_CHECKED_COPY,
	FEMUR_CHECKED_FILL,
};

struct femur_checked_stream {
	uint64_t id;
	int device;
	bool null, blocking;
	bool private; /* The runtime orders its work by other means. */
};

struct femur_checker {
	/* An hsa_executable_t, while it is loaded. */
	void (*load)(uint64_t executable);
	void (*unload)(uint64_t executable);

	/* The name may be NULL. The others pass over what this has not been given. */
	void (*allocate)(const void *base, size_t size, enum femur_checked_memory kind,
			 const char *name);
	/* Another process may write it. */
	void (*share)(const void *base);
	/* In the order of a stream or, for NULL, now. */
	void (*free)(const void *base, const struct femur_checked_stream *stream);

	/* Around one piece of work. Pairs within a pair on the same thread are parts of it. */
	void (*begin)(const struct femur_checked_stream *stream, enum femur_checked_work kind);
	void (*end)(void);
	/* Between the two, before the GPU gets a kernel with these arguments, or a DMA copy. */
	void (*dispatch)(const void *arguments);
	void (*transfer)(const void *to, const void *from, size_t size);

	/* Any address can name a point in a stream's work. For NULL, the host has waited. */
	void (*record)(const struct femur_checked_stream *stream, const void *point);
	void (*await)(const struct femur_checked_stream *stream, const void *point);
	/* The host has seen the end of all this work. */
	void (*finish_stream)(const struct femur_checked_stream *stream);
	void (*finish_device)(int device);
	/* The program orders work in a way that cannot be followed. */
	void (*lose_order)(void);
};

#endif
