/* The result of translating a GPU address. */
#ifndef SOFTGPU_DRIVER_RANGE_H
#define SOFTGPU_DRIVER_RANGE_H

#include "softgpu/hooks.h"
#include "softgpu/machine.h"

enum {
	PAGE_SIZE = 4096
};

/* A range of GPU addresses with one translation: adding to_host to an address gives a pointer. */
struct range {
	u64 start;
	u64 size;
	u64 to_host;
	unsigned int allowed;
	/* The pages belong to the program, which can unmap them without our noticing. */
	bool user_pages;
	/* Coarse-grained: other agents see the GPU's writes, and it theirs, only through fences. */
	bool coarse;
	/* The GPU whose memory it is, or NULL for the host's. */
	const struct gpu *home;
};

#endif
