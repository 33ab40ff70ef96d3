/* A loaded kernel, with all that a launch needs to know worked out in advance. */
#ifndef FEMUR_MODULE_KERNEL_H
#define FEMUR_MODULE_KERNEL_H

#include "device/device.h"
#include "util/handles.h"

#define FEMUR_MAX_KERNARG_BYTES KIB(128)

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

/* Copies `size` bytes to `to` in the argument block. */
struct femur_step {
	uint32_t to, size;
	uint32_t from; /* An offset in struct femur_hidden; unused for the program's arguments. */
};

struct femur_kernel {
	struct femur_handle handle;
	uint64_t descriptor;
	struct femur_device *device;
	/* One for each of the program's arguments, then those that fill in hidden ones. */
	struct femur_step *steps;
	uint32_t argument_count, step_count;
	uint32_t explicit_bytes; /* Hidden arguments lie from here to kernarg_bytes. */
	uint32_t kernarg_bytes, kernarg_alignment;
	uint32_t lds_bytes, private_bytes;
	uint32_t max_block_threads;
	bool dynamic_stack;
	bool needs_hostcall, needs_heap, prints_to_buffer;
	char *name;
};

extern FEMUR_API struct femur_handles femur_kernels;

#endif
