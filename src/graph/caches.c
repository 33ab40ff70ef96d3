#include "graph/caches.h"

#include "memory/slab.h"
#include "memory/spares.h"
#include "module/module.h"
#include "stream/hostcall.h"

bool femur_caches_release(struct femur_device *device)
{
	bool any = femur_spares_trim(device);

	any |= femur_slabs_trim(device);
	any |= femur_blocks_trim(device);
	return femur_pools_reclaim(device) || any;
}

/* A kernel waits for this. The holder of these locks may wait for its queue, so they are tried. */
static bool release_at_once(struct femur_device *device)
{
	bool any = femur_slabs_trim(device);

	if (femur_graphs_try_lock()) {
		any |= femur_blocks_trim(device);
		femur_graphs_unlock();
	}
	return femur_pools_reclaim_at_once(device) || any;
}

__attribute__((constructor)) static void offer_room(void)
{
	femur_module_make_room = femur_caches_release;
	femur_services_make_room = release_at_once;
}
