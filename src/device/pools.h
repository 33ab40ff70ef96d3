/* An agent's HSA memory pools, and allocation from them. */
#ifndef FEMUR_DEVICE_POOLS_H
#define FEMUR_DEVICE_POOLS_H

#include "hsa/table.h"

/* A handle of 0 stands for a pool that the agent lacks. */
struct femur_pools {
	hsa_amd_memory_pool_t coarse; /* This memory is coherent only at fences. */
	hsa_amd_memory_pool_t fine;   /* This memory is coherent while kernels run. */
	/* This is like `fine`, and also bypasses the GPU's caches. */
	hsa_amd_memory_pool_t uncached;
	/* This is like `fine`, but coherent with every agent at each access. It is `uncached` at
	 * worst. */
	hsa_amd_memory_pool_t extended;
	hsa_amd_memory_pool_t lds;
};

enum femur_status femur_pools_find(hsa_agent_t agent, struct femur_pools *out_pools);

/* Allocates a block that `agents` can access, in addition to the agent that owns the pool. */
enum femur_status femur_pool_allocate(hsa_amd_memory_pool_t pool, size_t size,
				      const hsa_agent_t *agents, uint32_t agent_count,
				      void **out_block);
/* As femur_pool_allocate, but the block is executable, unless ROCr is too old to know that flag. */
enum femur_status femur_pool_allocate_executable(hsa_amd_memory_pool_t pool, size_t size,
						 const hsa_agent_t *agents, uint32_t agent_count,
						 void **out_block);

#endif
