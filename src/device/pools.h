/* An agent's memory pools, and plain blocks from them. */
#ifndef FEMUR_DEVICE_POOLS_H
#define FEMUR_DEVICE_POOLS_H

#include "hsa/table.h"

/* A handle of 0 stands for a pool that the agent lacks. */
struct femur_pools {
	hsa_amd_memory_pool_t coarse;	/* Coherent only at fences. */
	hsa_amd_memory_pool_t fine;	/* Coherent while kernels run. */
	hsa_amd_memory_pool_t uncached; /* Fine, and bypasses the GPU's caches. */
	hsa_amd_memory_pool_t lds;
};

enum femur_status femur_pools_find(hsa_agent_t agent, struct femur_pools *out_pools);

/* Allocates a block that `agents` can reach, beside the pool's owner. */
enum femur_status femur_pool_allocate(hsa_amd_memory_pool_t pool, size_t size,
				      const hsa_agent_t *agents, uint32_t agent_count,
				      void **out_block);
/* The same with leave to execute, unless ROCr is too old to know that flag. */
enum femur_status femur_pool_allocate_executable(hsa_amd_memory_pool_t pool, size_t size,
						 const hsa_agent_t *agents, uint32_t agent_count,
						 void **out_block);

#endif
