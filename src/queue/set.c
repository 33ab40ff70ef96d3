#include "queue/set.h"

#include "queue/hardware.h"
#include "util/clock.h"

/*
 * An ordinary kernel signals nothing, so a queue that has read all of its packets may be idle, or
 * may be running a kernel that never ends. Only a fence can tell, and it gets this long to do so.
 */
#define PROBE_NS (20 * NS_PER_MS)
/* If a probe takes longer than this, the queues' next kernels carry fences, so that none is needed.
 */
#define SLOW_PROBE_NS (NS_PER_MS / 5)
#define KERNELS_WITH_FENCES 1024

/* What a device has of queues with the wanted traits. */
struct survey {
	struct femur_hardware_queue
		*open[FEMUR_MAX_QUEUES]; /* These are not blocked on the host. */
	unsigned open_count;
	struct femur_hardware_queue *idle,
		*blocked; /* Of each kind, the one with the fewest users. */
};

static bool is_idle(struct femur_queue *queue)
{
	if (queue->completed < queue->written)
		femur_queue_retire(queue);
	return queue->completed >= queue->written;
}

static void take_survey(const struct femur_queue_state *state,
			const struct femur_queue_traits *traits, struct survey *out_survey)
{
	out_survey->open_count = 0;
	out_survey->idle = out_survey->blocked = NULL;
	for (unsigned i = 0; i < state->count; i++) {
		struct femur_hardware_queue *each = state->queues[i], **best = NULL;

		if (!femur_queue_traits_equal(&each->queue.traits, traits))
			continue;
		femur_queue_lock(&each->queue);
		if (is_idle(&each->queue))
			best = &out_survey->idle;
		if (femur_queue_may_be_blocked(&each->queue))
			best = &out_survey->blocked;
		else
			out_survey->open[out_survey->open_count++] = each;
		femur_queue_unlock(&each->queue);
		if (best && (!*best || each->users < (*best)->users))
			*best = each;
	}
}

/* Puts a fence behind the queue's work. The caller holds its lock. */
static enum femur_status close_with_fence(struct femur_queue *queue)
{
	struct femur_fence *fence;
	enum femur_status status = femur_queue_fence_at(queue, queue->written, &fence);

	femur_fence_release(fence);
	return status;
}

/*
 * Returns the number of packets that are left to run, or more than a ring has if the queue has been
 * stuck for a while. It sets *out_probe_ns to the age of a probe that is worth waiting for.
 */
static uint64_t measure_load(struct femur_hardware_queue *hardware, uint64_t now,
			     uint64_t *out_probe_ns)
{
	struct femur_queue *queue = &hardware->queue;

	femur_queue_lock(queue);

	const uint64_t end = queue->written;
	const uint64_t progress =
		MAX(femur_hsa.queue_load_read_index_scacquire(hardware->hsa), queue->completed);
	const bool probes = !close_with_fence(queue) && queue->written > end && progress + 1 >= end;

	if (probes)
		hardware->probe = queue->written;
	if (probes || progress != hardware->progress)
		hardware->progress_ns = now;
	hardware->progress = progress;

	const uint64_t age = now - hardware->progress_ns;

	if (hardware->probe == queue->written && age < PROBE_NS)
		*out_probe_ns = MAX(*out_probe_ns, age + 1);
	femur_queue_unlock(queue);
	return end - progress + (age >= PROBE_NS ? femur_settings.queue_packets : 0);
}

static void carry_fences(struct femur_queue *queue)
{
	femur_queue_lock(queue);
	queue->next_carrier = queue->written;
	queue->all_carry_until = queue->written + KERNELS_WITH_FENCES;
	femur_queue_unlock(queue);
}

/* Returns NULL if a probe is worth waiting for, and `patient` allows that. */
static struct femur_hardware_queue *least_loaded(const struct survey *survey, bool patient)
{
	const uint64_t now = femur_now_ns();
	struct femur_hardware_queue *best = NULL;
	uint64_t least = UINT64_MAX, probe_ns = 0;

	if (survey->open_count == 1)
		return survey->open[0];
	for (unsigned i = 0; i < survey->open_count; i++) {
		const uint64_t load = measure_load(survey->open[i], now, &probe_ns);

		if (load < least) {
			least = load;
			best = survey->open[i];
		}
	}
	for (unsigned i = 0; probe_ns > SLOW_PROBE_NS && i < survey->open_count; i++)
		carry_fences(&survey->open[i]->queue);
	return patient && probe_ns ? NULL : best;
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

/*
 * `busy_on` is the queue where the caller has unfinished work, if any. The result's `idle` says
 * whether the choice counts on the queue being idle. The caller holds the lock of the queues.
 */
static enum femur_status choose(struct femur_device *device,
				const struct femur_queue_traits *traits,
				struct femur_queue *busy_on, bool patient,
				struct femur_hardware_queue **out_queue, bool *out_idle)
{
	const struct femur_queue_state *state = device->queue;
	const unsigned limit =
		traits->cooperative || traits->background ? 1 : femur_settings.queues_per_priority;
	enum femur_status status = FEMUR_OK;
	struct survey survey;

	take_survey(state, traits, &survey);
	*out_queue = survey.idle;
	if (!survey.open_count && femur_queue_masked(traits))
		*out_queue = reuse_masked(state, traits);
	/* Streams that have a queue each never displace each other. */
	if ((!*out_queue || (*out_queue)->users) && survey.open_count < limit)
		status = femur_hardware_queue_create(device, traits, out_queue);
	*out_idle = *out_queue;
	if (*out_idle)
		return FEMUR_OK;
	/* If the driver has no more queues to give, sharing a blocked one has to do. */
	if (!survey.open_count) {
		*out_queue = busy_on ? busy_on->hardware : survey.blocked;
		return *out_queue ? FEMUR_OK : status ?: FEMUR_NO_MEMORY;
	}
	*out_queue = least_loaded(&survey, patient);
	/* Moving unfinished work's successor to another busy queue would make it wait for both. */
	if (*out_queue && busy_on && !femur_queue_may_be_blocked(busy_on))
		*out_queue = busy_on->hardware;
	return *out_queue ? FEMUR_OK : FEMUR_NOT_READY;
}

/* The caller holds the lock of the queues, and that of this queue. */
static enum femur_status take_over(struct femur_queue *queue, struct femur_ownership *out_ownership)
{
	enum femur_status status = close_with_fence(queue);

	if (!status) {
		queue->hardware->users++;
		queue->generation = femur_new_generation();
		*out_ownership = (struct femur_ownership){ queue, queue->generation };
	}
	return status;
}

/* Returns FEMUR_NOT_READY if the caller might be better off on another queue. */
static enum femur_status stay(struct femur_ownership last, uint64_t tail,
			      struct femur_ownership *out_ownership)
{
	struct femur_queue *queue = last.queue;
	enum femur_status status = FEMUR_NOT_READY;

	femur_queue_lock(queue);
	if (queue->generation == last.generation || is_idle(queue) ||
	    (femur_queue_may_be_blocked(queue) && tail > queue->blocked_from))
		status = take_over(queue, out_ownership);
	femur_queue_unlock(queue);
	return status;
}

enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_ownership last, uint64_t tail,
				      struct femur_ownership *out_ownership)
{
	femur_mutex_lock(&device->queue->lock);

	enum femur_status status = last.queue ? stay(last, tail, out_ownership) : FEMUR_NOT_READY;
	const bool busy = !femur_sync_point_passed((struct femur_sync_point){ last.queue, tail });
	struct femur_hardware_queue *chosen;
	bool idle;

	while (status == FEMUR_NOT_READY &&
	       !(status = choose(device, traits, busy ? last.queue : NULL, true, &chosen, &idle))) {
		struct femur_queue *queue = &chosen->queue;
		const bool was_blocked = femur_queue_may_be_blocked(queue);

		/* Until it is displaced, the queue's owner can submit more. */
		femur_queue_lock(queue);
		status = (idle && !is_idle(queue)) || (!was_blocked && femur_queue_blocked(queue))
				 ? FEMUR_NOT_READY
				 : take_over(queue, out_ownership);
		femur_queue_unlock(queue);
	}
	femur_mutex_unlock(&device->queue->lock);
	return status;
}

enum femur_status femur_queue_acquire_any(struct femur_device *device,
					  const struct femur_queue_traits *traits,
					  struct femur_queue **out_queue)
{
	struct femur_hardware_queue *chosen;
	bool idle;

	femur_mutex_lock(&device->queue->lock);

	enum femur_status status = choose(device, traits, NULL, false, &chosen, &idle);

	if (!status) {
		chosen->users++;
		*out_queue = &chosen->queue;
	}
	femur_mutex_unlock(&device->queue->lock);
	return status;
}
