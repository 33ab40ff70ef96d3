#include "mempool/reclaim.h"

#include "memory/memory.h"
#include "mempool/graph_memory.h"
#include "mempool/pool.h"
#include "util/clock.h"

#define BRIEF_WAIT_NS (100 * NS_PER_MS)

static void wait_for_frees(struct femur_device *device, bool briefly)
{
	struct femur_backoff backoff = { .longest_sleep_ns = NS_PER_MS };
	femur_sync_points points = { 0 };

	femur_pools_list_pending(device, &points);
	femur_graph_memory_list_pending(device, &points);
	for (size_t i = 0; i < points.count; i++) {
		const struct femur_sync_point point = points.items[i];

		if (femur_queue_device(point.queue) != device ||
		    femur_queue_may_be_blocked(point.queue))
			continue;
		while (femur_sync_point_finish(point, !briefly) == FEMUR_NOT_READY &&
		       backoff.slept_ns < BRIEF_WAIT_NS)
			femur_backoff_pause(&backoff);
	}
	free(points.items);
}

bool femur_reclaim(struct femur_device *device, enum femur_patience patience)
{
	if (patience != FEMUR_NO_WAIT)
		wait_for_frees(device, patience == FEMUR_BRIEF_WAIT);

	bool any = femur_graph_memory_trim(device);

	any |= femur_pools_release_idle(device);
	return femur_memory_trim(device) || any;
}
