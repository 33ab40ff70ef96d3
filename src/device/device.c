#include "device/device.h"

/* These are HIP's default limits. */
#define DEFAULT_STACK_BYTES KIB(1)
#define DEFAULT_HEAP_BYTES MIB(8)
#define STACK_UNIT 16

static void choose_host(struct femur_device *device, const struct femur_host *hosts, int count)
{
	uint32_t nearest = 0;

	for (const struct femur_host *host = hosts; host < hosts + count; host++) {
		struct femur_link link = femur_link_read(device->agent, host->pools.fine);
		/* ROCr reports no distance to a node that the GPU cannot access. */
		uint32_t distance = link.accessible ? link.distance : UINT32_MAX;

		if (host == hosts || distance < nearest) {
			nearest = distance;
			device->host = host;
			device->info.host_atomics = link.atomics;
		}
	}
}

enum femur_status femur_device_init(struct femur_device *device, int ordinal, hsa_agent_t agent,
				    const struct femur_host *hosts, int host_count)
{
	struct femur_device_info *info = &device->info;
	size_t lds_bytes = 0;

	*device = (struct femur_device){ .ordinal = ordinal,
					 .agent = agent,
					 .host = hosts,
					 .stack_bytes = DEFAULT_STACK_BYTES,
					 .heap_bytes = DEFAULT_HEAP_BYTES };

	enum femur_status status =
		femur_device_info_read(agent, info) ?: femur_pools_find(agent, &device->pools);

	if (status)
		return status;
	choose_host(device, hosts, host_count);
	info->fine_grained = device->pools.fine.handle != 0;
	/* A GPU with no memory of its own works in the host's. */
	if (!device->pools.coarse.handle)
		device->pools.coarse = device->host->pools.coarse;
	status = FEMUR_HSA(amd_memory_pool_get_info, device->pools.coarse,
			   HSA_AMD_MEMORY_POOL_INFO_SIZE, &info->memory_bytes)
			 ?: FEMUR_HSA(amd_memory_pool_get_info, device->pools.lds,
				      HSA_AMD_MEMORY_POOL_INFO_SIZE, &lds_bytes);
	info->lds_bytes = lds_bytes;
	info->large_bar = femur_may_access(device->host->agent, device->pools.coarse);
	return status;
}

struct femur_link femur_device_link(const struct femur_device *device,
				    const struct femur_device *peer)
{
	return femur_link_read(device->agent, peer->pools.coarse);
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
