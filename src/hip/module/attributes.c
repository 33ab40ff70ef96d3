/* What a program can learn about a kernel, and the hints that it can give. */
#include "hip/module/function.h"

#define MAX_PERCENT 100

static hipFuncAttributes describe(const struct femur_kernel *kernel)
{
	const struct femur_device_info *info = &kernel->device->info;
	const int version = 10 * info->major + info->minor;

	return (hipFuncAttributes){
		.binaryVersion = version,
		.constSizeBytes = kernel->module->object->constant_bytes,
		.localSizeBytes = kernel->private_bytes,
		.maxDynamicSharedSizeBytes = kernel->max_shared_bytes,
		.maxThreadsPerBlock = kernel->max_block_threads,
		.numRegs = kernel->vector_registers,
		.preferredShmemCarveout = kernel->shared_carveout,
		.ptxVersion = version,
		.sharedSizeBytes = kernel->lds_bytes,
	};
}

static hipError_t get_all(hipFuncAttributes *attributes, const void *function)
{
	struct femur_kernel *kernel;
	hipError_t error = attributes ? hip_find_kernel(function, hip_device(), &kernel)
				      : hipErrorInvalidValue;

	return error ? error : STORE_OUT(attributes, describe(kernel));
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *function)
{
	return WITH_GPU(get_all(attributes, function));
}

static hipError_t get_one(int *value, unsigned attribute, const struct femur_kernel *kernel)
{
	if (!kernel)
		return value ? hipErrorInvalidHandle : hipErrorInvalidValue;

	const hipFuncAttributes all = describe(kernel);
	const int values[] = {
		[HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
		[HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = all.sharedSizeBytes,
		[HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = all.constSizeBytes,
		[HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = all.localSizeBytes,
		[HIP_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
		[HIP_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
		[HIP_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
		[HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA] = all.cacheModeCA,
		[HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
		[HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
	};

	return attribute < COUNT_OF(values) ? STORE_OUT(value, values[attribute])
					    : hipErrorInvalidValue;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function)
{
	return WITH_GPU(get_one(value, attribute, femur_handles_find(&femur_kernels, function)));
}

/* Sets the variable `kernel` to what the handle is on the device, and then evaluates `result`. */
#define WITH_KERNEL_ON(handle, device, result) \
	WITH_DEVICE(device, \
		    hip_loaded_kernel((hipFunction_t)(handle), femur_device_at(device), &kernel) \
			    ?: (result))

hipError_t hipKernelGetAttribute(int *value, hipFunction_attribute attribute, hipKernel_t handle,
				 hipDevice_t device)
{
	struct femur_kernel *kernel;

	return WITH_KERNEL_ON(handle, device, get_one(value, attribute, kernel));
}

/* The two attributes that can be set have the same values in both of HIP's enums. */
static hipError_t set_one(struct femur_kernel *kernel, unsigned attribute, int value)
{
	if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize &&
	    (uint32_t)value <= femur_kernel_max_dynamic_lds(kernel))
		kernel->max_shared_bytes = value;
	else if (attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 &&
		 value <= MAX_PERCENT)
		kernel->shared_carveout = value;
	else
		return femur_fail(hipErrorInvalidValue, "%s: attribute %d cannot be %d",
				  kernel->name, attribute, value);
	return hipSuccess;
}

hipError_t hipFuncSetAttribute(const void *function, hipFuncAttribute attribute, int value)
{
	struct femur_kernel *kernel;

	return WITH_GPU(hip_find_kernel(function, hip_device(), &kernel)
				?: set_one(kernel, attribute, value));
}

hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value, hipKernel_t handle,
				 hipDevice_t device)
{
	struct femur_kernel *kernel;

	return WITH_KERNEL_ON(handle, device, set_one(kernel, attribute, value));
}

hipError_t hipKernelSetAttributeForDevice(hipKernel_t kernel, hipFuncAttribute attribute, int value,
					  int device)
{
	return hipKernelSetAttribute((hipFunction_attribute)attribute, value, kernel, device);
}

/*
 * LDS is separate from the caches and has one bank width, so these hints are only checked. That
 * loads no code.
 */
static hipError_t accept_hint(const void *function, unsigned hint, unsigned last)
{
	if (!femur_registry_kernel_name(function) &&
	    !femur_handles_find(&femur_kernels, (void *)function))
		return hipErrorInvalidDeviceFunction;
	return hint <= last ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipFuncSetCacheConfig(const void *function, hipFuncCache_t config)
{
	return WITH_GPU(accept_hint(function, config, hipFuncCachePreferEqual));
}

hipError_t hipKernelSetCacheConfig(hipKernel_t kernel, hipFuncCache_t config, hipDevice_t device)
{
	return WITH_DEVICE(device, femur_handles_find(&femur_kernels, kernel)
					   ? accept_hint(kernel, config, hipFuncCachePreferEqual)
					   : hipErrorInvalidHandle);
}

hipError_t hipFuncSetSharedMemConfig(const void *function, hipSharedMemConfig config)
{
	return WITH_GPU(accept_hint(function, config, hipSharedMemBankSizeEightByte));
}

static hipError_t get_handle(hipFunction_t *function, const void *symbol)
{
	struct femur_kernel *kernel;
	hipError_t error = function ? hip_find_kernel(symbol, hip_device(), &kernel)
				    : hipErrorInvalidDeviceFunction;

	return error ? error : STORE_OUT(function, (hipFunction_t)kernel);
}

hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *symbol)
{
	return WITH_GPU(get_handle(function, symbol));
}

const char *hipKernelNameRef(const hipFunction_t function)
{
	const struct femur_kernel *kernel = femur_handles_find(&femur_kernels, function);

	return kernel ? kernel->name : NULL;
}

const char *hipKernelNameRefByPtr(const void *function, hipStream_t stream)
{
	(void)stream;
	return femur_registry_kernel_name(function);
}
