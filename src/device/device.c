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

uint32_t femur_device_mask_bits(const struct femur_device *device)
{
	return MIN(device->info.compute_units / femur_cus_per_multiprocessor(&device->info),
		   32 * FEMUR_CU_MASK_WORDS);
}

static void narrow_mask(uint32_t *mask, const uint32_t *by)
{
	uint32_t common = 0;

	for (int i = 0; i < FEMUR_CU_MASK_WORDS; i++)
		common |= mask[i] & by[i];
	for (int i = 0; common && i < FEMUR_CU_MASK_WORDS; i++)
		mask[i] &= by[i];
}

uint32_t femur_device_cu_mask(const struct femur_device *device, const uint32_t *wanted,
			      uint32_t out_mask[FEMUR_CU_MASK_WORDS])
{
	uint32_t count = 0, left = femur_device_mask_bits(device);

	for (int i = 0; i < FEMUR_CU_MASK_WORDS; i++, left -= MIN(left, 32))
		out_mask[i] = left >= 32 ? UINT32_MAX : (1u << left) - 1;
	narrow_mask(out_mask, femur_settings.cu_mask);
	narrow_mask(out_mask, wanted);
	for (int i = 0; i < FEMUR_CU_MASK_WORDS; i++)
		count += __builtin_popcount(out_mask[i]);
	return count;
}

/* Programs size their grids and their caches by what the device reports. */
static void apply_settings(struct femur_device *device)
{
	struct femur_device_info *info = &device->info;
	uint32_t mask[FEMUR_CU_MASK_WORDS];
	const uint32_t count = femur_device_cu_mask(device, femur_settings.cu_mask, mask);

	if (count < femur_device_mask_bits(device))
		info->cooperative_compute_units = MIN(info->cooperative_compute_units,
						      count * femur_cus_per_multiprocessor(info));
	info->memory_bytes = info->memory_bytes * femur_settings.memory_percent / 100;
}

enum femur_status femur_device_init(struct femur_device *device, int ordinal, hsa_agent_t agent,
				    const struct femur_host *hosts, int host_count)
{
	struct femur_device_info *info = &device->info;
	size_t lds_bytes = 0;

	*device = (struct femur_device){ .ordinal = ordinal, .agent = agent, .host = hosts };
	femur_device_reset_limits(device);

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
	apply_settings(device);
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
	device->heap_is_limited = true;
	return FEMUR_OK;
}

enum femur_status femur_device_set_scratch_limit(struct femur_device *device, size_t bytes)
{
	if (!device->first_scratch_limit)
		device->first_scratch_limit = femur_device_scratch_limit(device);
	if (!femur_hsa.amd_agent_set_async_scratch_limit ||
	    bytes > device->info.max_scratch_bytes ||
	    FEMUR_HSA(amd_agent_set_async_scratch_limit, device->agent, bytes))
		return femur_fail(FEMUR_BAD_VALUE, "device %d cannot set a scratch limit of %zu",
				  device->ordinal, bytes);
	return FEMUR_OK;
}

void femur_device_reset_limits(struct femur_device *device)
{
	device->stack_bytes = DEFAULT_STACK_BYTES;
	device->heap_bytes = DEFAULT_HEAP_BYTES;
	device->heap_is_limited = false;
	device->wait_mode = FEMUR_WAIT_AUTO;
	if (device->first_scratch_limit)
		femur_device_set_scratch_limit(device, device->first_scratch_limit);
}

size_t femur_device_scratch_limit(const struct femur_device *device)
{
	uint64_t bytes = 0;

	femur_hsa.agent_get_info(device->agent, (int)FEMUR_HSA_AGENT_SCRATCH_LIMIT_CURRENT, &bytes);
	return bytes;
}
