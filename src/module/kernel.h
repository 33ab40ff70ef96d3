/* A loaded kernel, with all that a launch needs to know worked out in advance. */
#ifndef FEMUR_MODULE_KERNEL_H
#define FEMUR_MODULE_KERNEL_H

#include "device/device.h"
#include "util/handles.h"

#define FEMUR_MAX_KERNARG_BYTES KIB(128)
/* A block of a launch on the fast path has at most 1 << FEMUR_FAST_THREAD_BITS threads. */
#define FEMUR_FAST_THREAD_BITS 10

/* The hidden arguments that are not always zero, in the order of code object version 5. */
struct femur_hidden {
	uint32_t block_count[3];
	uint16_t group_size[3];
	uint16_t remainder[3];
	uint16_t grid_dims;
	uint32_t dynamic_lds_size;
	uint32_t private_base, shared_base;
	uint64_t hostcall_buffer, heap, queue_ptr;
};

/*
 * One step in building a launch's arguments: it copies `size` bytes to offset `to` of the kernarg
 * segment.
 */
struct femur_argument_copy {
	uint32_t to, size;
	uint32_t from; /* For a hidden argument, this is its offset in struct femur_hidden. */
};

struct femur_kernel {
	struct femur_handle handle;
	uint64_t descriptor;
	struct femur_device *device;
	/*
	 * There is a step for each of the program's arguments, followed by the steps for hidden
	 * ones.
	 */
	struct femur_argument_copy *steps;
	uint32_t argument_count, step_count;
	uint32_t explicit_bytes; /* Hidden arguments lie from here to kernarg_bytes. */
	uint32_t kernarg_bytes, kernarg_alignment;
	uint32_t lds_bytes, private_bytes;
	uint32_t max_block_threads;
	bool dynamic_stack;
	bool needs_hostcall, needs_heap;
	bool builtin; /* True for Femur's own kernels. */
	char *name;
	struct femur_module *module;

	/*
	 * The offsets of the multi-grid and printf hidden arguments, or 0 if the kernel lacks them.
	 */
	uint32_t grid_offset, printf_offset;
	uint16_t vector_registers, scalar_registers;
	uint8_t wave_size;
	/* True if a block runs on one compute unit of a workgroup processor, not on both. */
	bool cu_mode;
	bool uniform_blocks;
	/* The program sets these hints and reads them back. The hardware has no such settings. */
	_Atomic int8_t shared_carveout;
	_Atomic uint32_t max_shared_bytes;

	/*
	 * The limits of the fast path in launch/fast.c. If the first is 0, the kernel never takes
	 * that path.
	 */
	uint32_t fast_max_threads, fast_max_shared_bytes;
	bool only_words; /* True if every argument has 4 or 8 bytes, and none is hidden. */
};

extern FEMUR_API struct femur_handles femur_kernels;

/* Returns the most dynamic shared memory that a block can have. */
static inline uint32_t femur_kernel_max_dynamic_lds(const struct femur_kernel *kernel)
{
	uint32_t total = kernel->device->info.lds_bytes;

	return total - MIN(kernel->lds_bytes, total);
}

#endif
