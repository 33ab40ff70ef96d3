#include "queue/dma.h"

#include <stdlib.h>

#include "queue/fault.h"
#include "queue/ring.h"
#include "tool/tool.h"

/* The first two engines are built for the link to the host, and any others for XGMI. */
#define HOST_ENGINES 3u
/* ROCr spins when an engine's ring of 1 MiB or more is full. This many commands fill half of that.
 */
#define MAX_WAITING_COMMANDS 2048
#define BYTES_PER_COMMAND MIB(32)

/* A copy that stays on the host until the prerequisite of `done` is signaled. */
struct femur_pending_dma {
	struct femur_dma_copy copy;
	struct femur_fence *done;
	struct femur_pending_dma *next; /* It waits for a later fence of the same queue. */
};

static hsa_agent_t owner_of(const struct femur_dma_end *end)
{
	return end->on_host ? end->device->host->agent : end->device->agent;
}

/* ROCr uses an engine of the source's GPU if there is one (runtime.cpp, CopyMemory). */
static struct femur_device *mover_of(const struct femur_dma_copy *copy)
{
	return copy->from.on_host ? copy->to.device : copy->from.device;
}

static bool is_between_gpus(const struct femur_dma_copy *copy)
{
	return !copy->to.on_host && !copy->from.on_host;
}

static uint32_t lowest(uint32_t engines)
{
	return engines & -engines;
}

/* ROCr names only the engines that suit the direction. It fails if none of them is idle. */
static uint32_t idle_engines(hsa_agent_t to, hsa_agent_t from)
{
	uint32_t engines = 0;

	femur_hsa.amd_memory_copy_engine_status(to, from, &engines);
	return engines;
}

/* With HSA_ENABLE_SDMA=0, ROCr still names engines, but runs all copies on one queue of its own. */
static void examine(const struct femur_device *device, struct femur_dma_state *state)
{
	const char *enabled = getenv("HSA_ENABLE_SDMA");

	state->examined = true;
	if (!femur_hsa.amd_memory_copy_engine_status ||
	    !femur_hsa.amd_memory_async_copy_on_engine || (enabled && !strcmp(enabled, "0")))
		return;
	for (int to_host = 0; to_host < 2; to_host++) {
		const hsa_agent_t to = to_host ? device->host->agent : device->agent;
		const hsa_agent_t from = to_host ? device->agent : device->host->agent;
		uint32_t preferred = 0;

		if (femur_hsa.amd_memory_get_preferred_copy_engine)
			femur_hsa.amd_memory_get_preferred_copy_engine(to, from, &preferred);
		state->usable[to_host] = idle_engines(to, from);
		state->favored[to_host] =
			lowest(state->usable[to_host] & (preferred ?: 1u << to_host));
	}
	for (uint32_t both = state->usable[0] & state->usable[1]; both; both &= both - 1)
		state->reserved = lowest(both);
}

/* The engines whose first command may be a wait. */
static uint32_t waiting_engines(struct femur_dma_state *state)
{
	uint32_t engines = 0;

	for (size_t i = 0; i < COUNT_OF(state->waits); i++) {
		if (femur_fence_poll(state->waits[i].fence) == FEMUR_NOT_READY) {
			engines |= 1u << i;
		} else {
			femur_fence_release(state->waits[i].fence);
			state->waits[i] = (struct femur_dma_wait){ 0 };
		}
	}
	return engines;
}

/* Returns 0 to leave the choice to ROCr, which can spread a copy between GPUs over several engines.
 */
static uint32_t engine_for_ready_copy(struct femur_dma_state *state,
				      const struct femur_dma_copy *copy)
{
	const uint32_t waiting = waiting_engines(state);

	if (!state->reserved || (is_between_gpus(copy) && !waiting))
		return 0;

	const uint32_t idle = idle_engines(owner_of(&copy->to), owner_of(&copy->from)) & ~waiting;
	const uint32_t favored = is_between_gpus(copy) ? 0 : state->favored[copy->to.on_host];

	/* The other direction's engine comes last, so that uploads and downloads can overlap. */
	return (idle & favored)
		       ?: lowest(idle & ~HOST_ENGINES)
		       ?: lowest(idle)
		       ?: (favored & ~waiting) ?: state->reserved;
}

/* Returns 0 if there is none. Behind an earlier fence of the same queue, a copy loses no time. */
static uint32_t engine_for_waiting_copy(struct femur_dma_state *state,
					const struct femur_dma_copy *copy,
					const struct femur_fence *after)
{
	uint32_t engines = state->usable[copy->to.on_host] & HOST_ENGINES & ~state->reserved;
	uint32_t ours = 0;

	if (!state->reserved || is_between_gpus(copy))
		return 0;
	waiting_engines(state);
	for (size_t i = 0; i < COUNT_OF(state->waits); i++) {
		const struct femur_dma_wait *wait = &state->waits[i];

		if (wait->fence && wait->fence->point.queue == after->point.queue &&
		    wait->fence->point.position <= after->point.position &&
		    wait->commands < MAX_WAITING_COMMANDS)
			ours |= 1u << i;
		else if (wait->fence)
			engines &= ~(1u << i);
	}
	return lowest(engines & ours) ?: (engines & state->favored[copy->to.on_host]) ?: lowest(engines);
}

/* Hands the copy to ROCr. Returns FEMUR_NOT_READY if no engine may wait for `after`. */
static enum femur_status submit(const struct femur_dma_copy *copy, struct femur_fence *after,
				const struct femur_fence *done)
{
	struct femur_dma_state *state = &mover_of(copy)->queue->dma;
	const hsa_agent_t to = owner_of(&copy->to), from = owner_of(&copy->from);
	enum femur_status status = FEMUR_NOT_READY;

	femur_mutex_lock(&state->lock);
	if (!state->examined)
		examine(mover_of(copy), state);

	const uint32_t engine = after ? engine_for_waiting_copy(state, copy, after)
				      : engine_for_ready_copy(state, copy);

	if (engine)
		status = FEMUR_HSA(amd_memory_async_copy_on_engine, copy->to.address, to,
				   copy->from.address, from, copy->size, after != NULL,
				   after ? &after->signal : NULL, done->signal, engine, false);
	else if (!after)
		status = FEMUR_HSA(amd_memory_async_copy, copy->to.address, to, copy->from.address,
				   from, copy->size, 0, NULL, done->signal);
	if (!status && after) {
		struct femur_dma_wait *wait = &state->waits[__builtin_ctz(engine)];

		femur_fence_release(wait->fence);
		wait->fence = femur_fence_retain(after);
		wait->commands += 1 + copy->size / BYTES_PER_COMMAND;
	}
	femur_mutex_unlock(&state->lock);
	return status;
}

/* ROCr's thread calls this for the first of a list, so it watches one signal for each queue. */
static void start_pending(void *data)
{
	for (struct femur_pending_dma *pending = data, *next; pending; pending = next) {
		struct femur_fence *after = pending->done->prerequisite;
		struct femur_queue *queue = after->point.queue;
		enum femur_status status = femur_fence_poll(after);

		if (status == FEMUR_NOT_READY &&
		    !(status = femur_fence_call_when_signaled(after, start_pending, pending)))
			return;
		if (status || submit(&pending->copy, NULL, pending->done))
			femur_device_fail(queue->device, "a DMA copy could not be started");
		femur_mutex_lock(&queue->device->queue->dma.lock);
		next = pending->next;
		if (queue->last_dma == pending)
			queue->last_dma = NULL;
		femur_mutex_unlock(&queue->device->queue->dma.lock);
		femur_fence_release(pending->done);
		free(pending);
	}
}

static enum femur_status keep_on_host(const struct femur_dma_copy *copy, struct femur_fence *done)
{
	const struct femur_sync_point after = done->prerequisite->point;
	struct femur_pending_dma *pending = malloc(sizeof(*pending));
	enum femur_status status = FEMUR_OK;

	if (!pending)
		return FEMUR_NO_MEMORY;
	*pending = (struct femur_pending_dma){ *copy, femur_fence_retain(done), NULL };
	femur_mutex_lock(&after.queue->device->queue->dma.lock);

	struct femur_pending_dma *last = after.queue->last_dma;

	if (last && last->done->prerequisite->point.position <= after.position)
		last->next = pending;
	else
		status = femur_fence_call_when_signaled(done->prerequisite, start_pending, pending);
	if (!status)
		after.queue->last_dma = pending;
	femur_mutex_unlock(&after.queue->device->queue->dma.lock);
	if (status) {
		femur_fence_release(done);
		free(pending);
	}
	return status;
}

static bool engine_may_wait(const struct femur_dma_copy *copy, const struct femur_fence *after)
{
	struct femur_dma_state *state = &mover_of(copy)->queue->dma;

	femur_mutex_lock(&state->lock);
	if (!state->examined)
		examine(mover_of(copy), state);

	const bool may = engine_for_waiting_copy(state, copy, after);

	femur_mutex_unlock(&state->lock);
	return may;
}

enum femur_status femur_dma_start_after(const struct femur_dma_copy *copy,
					struct femur_fence *after, bool may_stay,
					struct femur_fence **out_done)
{
	struct femur_fence *done;
	enum femur_status status = after ? femur_fence_poll(after) : FEMUR_OK;

	if (!status)
		after = NULL;
	else if (status != FEMUR_NOT_READY || (!may_stay && !engine_may_wait(copy, after)))
		return status;
	if ((status = femur_fence_create(after ? after->device : mover_of(copy), &done)))
		return status;
	done->prerequisite = femur_fence_retain(after);
	FEMUR_NOTIFY(dma_copy, copy->to.address, copy->from.address, copy->size);
	status = submit(copy, after, done);
	if (status == FEMUR_NOT_READY)
		status = keep_on_host(copy, done);
	if (status)
		femur_fence_release(done);
	else
		*out_done = done;
	return status;
}

enum femur_status femur_dma_start(const struct femur_dma_copy *copy, struct femur_fence **out_done)
{
	return femur_dma_start_after(copy, NULL, false, out_done);
}
