#include "mempool/reclaim.h"

#include "memory/cache.h"
#include "memory/slab.h"
#include "mempool/graph_memory.h"
#include "mempool/pool.h"

bool femur_reclaim(struct femur_device *device, bool may_wait)
{
	bool any = femur_cache_trim(device);

	any |= femur_slabs_trim(device);
	any |= femur_graph_memory_trim(device);
	return femur_pools_reclaim(device, may_wait) || any;
}
