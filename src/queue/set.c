#include "queue/set.h"

#include "queue/hardware.h"

static bool alike(const struct femur_queue_traits *a, const struct femur_queue_traits *b)
{
	return a->priority == b->priority && a->cooperative == b->cooperative &&
	       a->drain == b->drain && !memcmp(a->mask, b->mask, sizeof(a->mask));
}

static bool is_blocked(struct femur_queue *queue)
{
	return !femur_sync_point_poll((struct femur_sync_point){ queue, queue->blocked_until });
}

/* Looks at no more than `limit` queues that are blocked, or that are not, and counts them. */
static struct femur_hardware_queue *least_used(const struct femur_queue_state *state,
					       const struct femur_queue_traits *traits,
					       bool blocked, unsigned limit, unsigned *out_count)
{
	struct femur_hardware_queue *best = NULL;

	*out_count = 0;
	for (unsigned i = 0; i < state->count && *out_count < limit; i++) {
		struct femur_hardware_queue *each = state->queues[i];

		if (!alike(&each->queue.traits, traits) || is_blocked(&each->queue) != blocked)
			continue;
		++*out_count;
		if (!best || each->users < best->users)
			best = each;
	}
	return best;
}

/* Queues are never destroyed, so an idle one whose CU mask nobody wants any more gets another. */
static struct femur_hardware_queue *reuse_masked(const struct femur_queue_state *state,
						 const struct femur_queue_traits *traits)
{
	for (unsigned i = 0; i < state->count; i++) {
		struct femur_hardware_queue *each = state->queues[i];

		if (each->users || !femur_queue_masked(&each->queue.traits) ||
		    femur_sync_point_finish(femur_queue_tail(&each->queue), false) ||
		    femur_hardware_queue_set_mask(each, traits->mask))
			continue;
		each->queue.traits = *traits;
		return each;
	}
	return NULL;
}

enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_queue **out_queue)
{
	struct femur_queue_state *state = device->queue;
	const unsigned limit = traits->cooperative ? 1
			       : traits->drain	   ? FEMUR_MAX_DRAIN_QUEUES
						   : state->queues_per_priority;
	enum femur_status status = FEMUR_OK;
	unsigned count;

	femur_mutex_lock(&state->lock);

	struct femur_hardware_queue *best = least_used(state, traits, false, limit, &count);

	if (!best && femur_queue_masked(traits))
		best = reuse_masked(state, traits);
	if (!best || (best->users && count < limit))
		status = femur_hardware_queue_create(device, traits, &best);
	/* If the driver has no more queues to give, sharing a blocked one has to do. */
	if (!best)
		best = least_used(state, traits, true, FEMUR_MAX_QUEUES, &count);
	if (best) {
		best->users++;
		*out_queue = &best->queue;
	}
	femur_mutex_unlock(&state->lock);
	return best ? FEMUR_OK : status;
}
