/* The current device's flags, limits and state. */
#include "hip/settings.h"

#include "hip/legacy/texture_reference.h"
#include "runtime/reset.h"

static atomic_uint kept_flags[FEMUR_MAX_DEVICES];

unsigned int hip_device_flags(const struct femur_device *device)
{
	return kept_flags[device->ordinal];
}

hipError_t hip_set_device_flags(struct femur_device *device, unsigned int flags)
{
	if ((flags & ABI_LMEM_RESIZE_TO_MAX) == ABI_LMEM_RESIZE_TO_MAX)
		flags &= ~ABI_LMEM_RESIZE_TO_MAX;

	unsigned int schedule = flags & hipDeviceScheduleMask;

	if (flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax) ||
	    schedule & (schedule - 1))
		return hipErrorInvalidValue;
	kept_flags[device->ordinal] = schedule;
	device->wait_mode = schedule == hipDeviceScheduleAuto		? FEMUR_WAIT_AUTO
			    : schedule == hipDeviceScheduleBlockingSync ? FEMUR_WAIT_ASLEEP
									: FEMUR_WAIT_ACTIVE;
	return hipSuccess;
}

hipError_t hip_set_context_flags(struct femur_device *device, unsigned int flags)
{
	const hipError_t error = hip_set_device_flags(device, flags);

	if (!error)
		kept_flags[device->ordinal] = flags;
	return error;
}

hipError_t hipGetDeviceFlags(unsigned int *flags)
{
	return WITH_GPU(STORE_OUT(flags, hip_device_flags(hip_device())));
}

hipError_t hipSetDeviceFlags(unsigned int flags)
{
	return WITH_GPU(hip_set_device_flags(hip_device(), flags));
}

static hipError_t initialize(struct femur_device *device, unsigned int device_flags,
			     unsigned int flags)
{
	if (flags == hipInitDeviceFlagsAreValid)
		return hip_set_device_flags(device, device_flags);
	return flags ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipInitDevice(int device, unsigned int device_flags, unsigned int flags)
{
	return WITH_DEVICE(device, initialize(femur_device_at(device), device_flags, flags));
}

static hipError_t get_limit(size_t *value, enum hipLimit_t limit)
{
	const struct femur_device *device = hip_device();

	if (!value || (int)limit >= hipLimitRange)
		return hipErrorInvalidValue;
	switch (limit) {
	case hipLimitStackSize:
		return STORE_OUT(value, device->stack_bytes);
	case hipLimitMallocHeapSize:
		return STORE_OUT(value, device->heap_bytes);
	case hipExtLimitScratchMin:
		return STORE_OUT(value, 0);
	case hipExtLimitScratchMax:
		return STORE_OUT(value, device->info.max_scratch_bytes);
	case hipExtLimitScratchCurrent:
		return STORE_OUT(value, femur_device_scratch_limit(device));
	default:
		return hipErrorUnsupportedLimit;
	}
}

hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit)
{
	return WITH_GPU(get_limit(value, limit));
}

static hipError_t set_limit(enum hipLimit_t limit, size_t value)
{
	switch (limit) {
	case hipLimitStackSize:
		return hip_translate(femur_device_set_stack_limit(hip_device(), value));
	case hipLimitMallocHeapSize:
		return hip_translate(femur_device_set_heap_limit(hip_device(), value));
	case hipExtLimitScratchCurrent:
		return hip_translate(femur_device_set_scratch_limit(hip_device(), value));
	default:
		return (int)limit >= hipLimitRange ? hipErrorInvalidValue
						   : hipErrorUnsupportedLimit;
	}
}

hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value)
{
	return WITH_GPU(set_limit(limit, value));
}

/* AMD GPUs have no cache or bank setting, so the setters only check their argument. */

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config)
{
	return WITH_GPU(STORE_OUT(config, hipFuncCachePreferNone));
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config)
{
	return WITH_GPU((unsigned)config > hipFuncCachePreferEqual ? hipErrorInvalidValue
								   : hip_check_unsafe_call());
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config)
{
	return WITH_GPU(STORE_OUT(config, hipSharedMemBankSizeFourByte));
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config)
{
	return WITH_GPU((unsigned)config > hipSharedMemBankSizeEightByte ? hipErrorInvalidValue
									 : hip_check_unsafe_call());
}

hipError_t hipDeviceSynchronize(void)
{
	return WITH_GPU(hip_translate(femur_synchronize_device(hip_device())));
}

static hipError_t reset(struct femur_device *device)
{
	hip_set_device_flags(device, hipDeviceScheduleAuto);
	hip_unbind_references(device);
	return hip_translate(femur_device_reset(device));
}

hipError_t hipDeviceReset(void)
{
	return WITH_GPU(reset(hip_device()));
}
