#include "device/pools.h"

#include "util/lock.h"

static hsa_status_t classify_pool(hsa_amd_memory_pool_t pool, void *data)
{
	struct femur_pools *pools = data;
	hsa_amd_memory_pool_t *slot;
	hsa_amd_segment_t segment;
	uint32_t flags;
	hsa_status_t status = femur_hsa.amd_memory_pool_get_info(
		pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);

	if (status == HSA_STATUS_SUCCESS && segment == HSA_AMD_SEGMENT_GROUP)
		pools->lds = pool;
	if (status != HSA_STATUS_SUCCESS || segment != HSA_AMD_SEGMENT_GLOBAL)
		return status;
	status = femur_hsa.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,
						    &flags);
	if (status != HSA_STATUS_SUCCESS)
		return status;

	if (flags & FEMUR_HSA_POOL_EXTENDED_SCOPE)
		pools->extended = pool;
	if (flags & (HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT | FEMUR_HSA_POOL_EXTENDED_SCOPE))
		slot = &pools->uncached;
	else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
		slot = &pools->fine;
	else
		slot = &pools->coarse;
	if (!slot->handle || flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
		*slot = pool;
	return HSA_STATUS_SUCCESS;
}

enum femur_status femur_pools_find(hsa_agent_t agent, struct femur_pools *out_pools)
{
	*out_pools = (struct femur_pools){ 0 };

	enum femur_status status =
		FEMUR_HSA(amd_agent_iterate_memory_pools, agent, classify_pool, out_pools);

	if (!out_pools->fine.handle)
		out_pools->fine = out_pools->uncached;
	if (!out_pools->uncached.handle)
		out_pools->uncached = out_pools->fine;
	if (!out_pools->extended.handle)
		out_pools->extended = out_pools->uncached;
	return status;
}

static enum femur_status allow_access(hsa_status_t allocated, void *block,
				      const hsa_agent_t *agents, uint32_t agent_count,
				      void **out_block)
{
	enum femur_status status = femur_hsa_check(allocated, "hsa_amd_memory_pool_allocate");

	femur_assert_no_spinlock("allocates from ROCr");

	if (status)
		return status;
	if (agent_count)
		status = FEMUR_HSA(amd_agents_allow_access, agent_count, agents, NULL, block);
	if (status)
		femur_hsa.amd_memory_pool_free(block);
	else
		*out_block = block;
	return status;
}

enum femur_status femur_pool_allocate(hsa_amd_memory_pool_t pool, size_t size,
				      const hsa_agent_t *agents, uint32_t agent_count,
				      void **out_block)
{
	void *block = NULL;
	hsa_status_t status = femur_hsa.amd_memory_pool_allocate(pool, size, 0, &block);

	return allow_access(status, block, agents, agent_count, out_block);
}

enum femur_status femur_pool_allocate_executable(hsa_amd_memory_pool_t pool, size_t size,
						 const hsa_agent_t *agents, uint32_t agent_count,
						 void **out_block)
{
	void *block = NULL;
	hsa_status_t status =
		femur_hsa.amd_memory_pool_allocate(pool, size, FEMUR_HSA_POOL_EXECUTABLE, &block);

	if (status == HSA_STATUS_ERROR_INVALID_ARGUMENT)
		return femur_pool_allocate(pool, size, agents, agent_count, out_block);
	return allow_access(status, block, agents, agent_count, out_block);
}
