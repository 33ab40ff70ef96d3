#include "device/device.h"

/* HIP's defaults. */
#define DEFAULT_STACK_BYTES KIB(1)
#define DEFAULT_HEAP_BYTES MIB(8)
#define STACK_UNIT 16

enum femur_status femur_device_start(struct femur_device *device, int ordinal, hsa_agent_t agent)
{
	*device = (struct femur_device){
		.ordinal = ordinal,
		.agent = agent,
		.stack_bytes = DEFAULT_STACK_BYTES,
		.heap_bytes = DEFAULT_HEAP_BYTES,
		.queues_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return femur_device_read(device);
}

enum femur_status femur_device_set_stack_limit(struct femur_device *device, size_t bytes)
{
	if (bytes > FEMUR_MAX_STACK_BYTES)
		return femur_fail(FEMUR_BAD_VALUE, "a stack of %zu bytes is over the limit of %d",
				  bytes, FEMUR_MAX_STACK_BYTES);
	device->stack_bytes = ROUND_UP(bytes, STACK_UNIT);
	return FEMUR_OK;
}

enum femur_status femur_device_set_heap_limit(struct femur_device *device, size_t bytes)
{
	if (bytes >= device->info.memory_bytes)
		return femur_fail(FEMUR_BAD_VALUE, "a heap of %zu bytes does not fit device %d",
				  bytes, device->ordinal);
	device->heap_bytes = bytes;
	return FEMUR_OK;
}

enum femur_status femur_device_set_scratch_limit(struct femur_device *device, size_t bytes)
{
	if (!femur_hsa.amd_agent_set_async_scratch_limit ||
	    bytes > device->info.max_scratch_bytes ||
	    FEMUR_HSA(amd_agent_set_async_scratch_limit, device->agent, bytes))
		return femur_fail(FEMUR_BAD_VALUE, "device %d cannot set a scratch limit of %zu",
				  device->ordinal, bytes);
	return FEMUR_OK;
}

size_t femur_device_scratch_limit(const struct femur_device *device)
{
	uint64_t bytes = 0;

	femur_hsa.agent_get_info(device->agent, (int)FEMUR_HSA_AGENT_SCRATCH_LIMIT_CURRENT, &bytes);
	return bytes;
}
