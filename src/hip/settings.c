/* The current device's flags, limits and state. */
#include "hip/settings.h"

#include "device/spots.h"
#include "hip/graph/capture.h"
#include "hip/texture/reference.h"
#include "stream/pool.h"
#include "stream/reset.h"

static atomic_uint schedules[FEMUR_MAX_DEVICES];

unsigned int hip_device_flags(const struct femur_device *device)
{
	return schedules[device->ordinal];
}

hipError_t hip_set_device_flags(struct femur_device *device, unsigned int flags)
{
	if ((flags & ABI_LMEM_RESIZE_TO_MAX) == ABI_LMEM_RESIZE_TO_MAX)
		flags &= ~ABI_LMEM_RESIZE_TO_MAX;

	unsigned int schedule = flags & hipDeviceScheduleMask;

	if (flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax) ||
	    schedule & (schedule - 1))
		return hipErrorInvalidValue;
	schedules[device->ordinal] = schedule;
	device->wait_mode = schedule == hipDeviceScheduleAuto		? FEMUR_WAIT_AUTO
			    : schedule == hipDeviceScheduleBlockingSync ? FEMUR_WAIT_ASLEEP
									: FEMUR_WAIT_ACTIVE;
	return hipSuccess;
}

hipError_t hipGetDeviceFlags(unsigned int *flags)
{
	return WITH_GPU(GIVE(flags, hip_device_flags(hip_device())));
}

hipError_t hipSetDeviceFlags(unsigned int flags)
{
	return WITH_GPU(hip_set_device_flags(hip_device(), flags));
}

static hipError_t get_limit(size_t *value, enum hipLimit_t limit)
{
	const struct femur_device *device = hip_device();

	if (!value || (int)limit >= hipLimitRange)
		return hipErrorInvalidValue;
	switch (limit) {
	case hipLimitStackSize:
		return GIVE(value, device->stack_bytes);
	case hipLimitMallocHeapSize:
		return GIVE(value, device->heap_bytes);
	case hipExtLimitScratchMin:
		return GIVE(value, 0);
	case hipExtLimitScratchMax:
		return GIVE(value, device->info.max_scratch_bytes);
	case hipExtLimitScratchCurrent:
		return GIVE(value, femur_device_scratch_limit(device));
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
	return WITH_GPU(GIVE(config, hipFuncCachePreferNone));
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config)
{
	return WITH_GPU((unsigned)config > hipFuncCachePreferEqual ? hipErrorInvalidValue
								   : hip_check_unsafe_call());
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config)
{
	return WITH_GPU(GIVE(config, hipSharedMemBankSizeFourByte));
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config)
{
	return WITH_GPU((unsigned)config > hipSharedMemBankSizeEightByte ? hipErrorInvalidValue
									 : hip_check_unsafe_call());
}

static hipError_t synchronize(void)
{
	hipError_t error = hip_check_stream_wait(NULL);

	return error ? error
		     : hip_translate(femur_pools_after(femur_device_wait(hip_device()), true));
}

hipError_t hipDeviceSynchronize(void)
{
	return WITH_GPU(synchronize());
}

static hipError_t reset(struct femur_device *device)
{
	hip_set_device_flags(device, hipDeviceScheduleAuto);
	hip_forget_device(device);
	hip_reset_images(device);
	return hip_translate(femur_device_reset(device));
}

hipError_t hipDeviceReset(void)
{
	return WITH_GPU(reset(hip_device()));
}
