/* Translates the ways in which a program names a kernel and gives its arguments. */
#ifndef FEMUR_HIP_MODULE_FUNCTION_H
#define FEMUR_HIP_MODULE_FUNCTION_H

#include "hip/entry.h"
#include "launch/launch.h"
#include "runtime/registry.h"

FEMUR_COLD hipError_t hip_find_kernel_slowly(const void *function, struct femur_device *device,
					     struct femur_kernel **out_kernel);

/* Finds the kernel that a hipFunction_t stands for on `device`. */
static inline hipError_t hip_loaded_kernel(hipFunction_t function, struct femur_device *device,
					   struct femur_kernel **out_kernel)
{
	*out_kernel = femur_handles_find(&femur_kernels, function);
	if (unlikely(!*out_kernel))
		return hipErrorInvalidHandle;
	return likely((*out_kernel)->device == device)
		       ? hipSuccess
		       : hip_find_kernel_slowly(function, device, out_kernel);
}

/* Finds the kernel by its host stub's address. A program may pass a hipFunction_t instead. */
static inline hipError_t hip_find_kernel(const void *function, struct femur_device *device,
					 struct femur_kernel **out_kernel)
{
	*out_kernel = femur_registry_loaded_kernel(function, device);
	return likely(*out_kernel) ? hipSuccess
				   : hip_find_kernel_slowly(function, device, out_kernel);
}

/*
 * Reads `extra`, a list of keys and values that gives the arguments as one buffer. Returns false if
 * it is malformed, or if the launch has its arguments already.
 */
bool hip_read_extra(void *const *extra, struct femur_launch *launch);

#endif
