#include "graph/caches.h"

#include "memory/slab.h"
#include "memory/spares.h"
#include "module/module.h"

bool femur_caches_release(struct femur_device *device)
{
	bool any = femur_spares_trim(device);

	any |= femur_slabs_trim(device);
	any |= femur_blocks_trim(device);
	return femur_pools_reclaim(device) || any;
}

__attribute__((constructor)) static void offer_room(void)
{
	femur_module_make_room = femur_caches_release;
}
