/* A GPU that is one of OpenMP's devices. */
#ifndef FEMUR_OMP_LLVM_DEVICE_H
#define FEMUR_OMP_LLVM_DEVICE_H

#include "omp/llvm/table.h"
#include "omp/streams.h"

struct offload_device {
	struct femur_device *gpu;
	int number;
	/* The GPU uses the host's memory in place, although the program did not ask for that. */
	bool zero_copy;
	/* The value of offload_binaries_registered when images were last loaded. */
	_Atomic uint64_t binaries_seen;
	unsigned default_heaps; /* How many of its images have got a heap of the default size. */
	struct offload_streams streams;
	/* Each stream's pinned buffer for results, once it has needed one: see mapping.h. */
	char *result_buffers[OFFLOAD_STREAMS];
	struct mapping_table table;
	char uid[2 * FEMUR_UUID_BYTES];
};

#endif
