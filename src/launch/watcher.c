#include "launch/watcher.h"

#include <hsa/amd_hsa_signal.h>

#include "launch/dispatch.h"
#include "launch/state.h"
#include "memory/memory.h"
#include "stream/condition.h"

struct wait {
	struct femur_condition condition;
	struct femur_value_watcher *watcher;
	struct femur_watch *watch;
	struct femur_fence *gate;
};

/* For this and the next two functions, the caller holds the watcher's lock. */
static enum femur_status add_block(struct femur_device *device)
{
	struct femur_value_watcher *watcher = &device->launch->watcher;
	struct femur_allocation *memory;

	for (size_t i = 1; i <= FEMUR_WATCHES_PER_BLOCK; i++) {
		if (!FEMUR_RESERVE(watcher->free_watches, watcher->capacity + i))
			return FEMUR_NO_MEMORY;
	}

	enum femur_status status =
		femur_memory_allocate(device, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME,
				      sizeof(struct femur_watch_block), &memory);

	if (status)
		return status;

	struct femur_watch_block *block = memset(memory->base, 0, sizeof(*block));

	for (size_t i = FEMUR_WATCHES_PER_BLOCK; i--;)
		watcher->free_watches.items[watcher->free_watches.count++] = &block->watches[i];
	watcher->capacity += FEMUR_WATCHES_PER_BLOCK;
	if (watcher->last_block)
		__atomic_store_n(&watcher->last_block->next, (uintptr_t)block, __ATOMIC_RELEASE);
	else
		watcher->first_block = block;
	watcher->last_block = block;
	return FEMUR_OK;
}

static enum femur_status start_kernel(struct femur_device *device)
{
	const struct femur_queue_traits traits = { FEMUR_PRIORITY_NORMAL, .background = true };
	struct femur_value_watcher *watcher = &device->launch->watcher;
	struct femur_launch launch = {
		.blocks = { 1, 1, 1 },
		.threads = { FEMUR_WATCHES_PER_BLOCK, 1, 1 },
		.arguments = (void *[]){ &watcher->first_block, &watcher->first_block->run },
	};
	enum femur_status status =
		watcher->stream
			? FEMUR_OK
			: femur_stream_create_with_traits(device, &traits, &watcher->stream);

	return status ?: femur_launch_builtin(device, FEMUR_BUILTIN_WATCH, &launch.kernel)
		      ?: femur_dispatch(watcher->stream, &launch, NULL, NULL);
}

static enum femur_status arm(struct femur_device *device, struct femur_watch wanted,
			     struct femur_watch **out_watch)
{
	struct femur_value_watcher *watcher = &device->launch->watcher;
	enum femur_status status = watcher->free_watches.count ? FEMUR_OK : add_block(device);

	if (status || (!watcher->waits && (status = start_kernel(device))))
		return status;

	struct femur_watch *watch = watcher->free_watches.items[--watcher->free_watches.count];

	watch->gate = wanted.gate;
	watch->address = wanted.address;
	watch->value = wanted.value;
	watch->mask = wanted.mask;
	watch->action = wanted.action;
	watch->is_64 = wanted.is_64;
	__atomic_store_n(&watch->ticket, ++watcher->last_ticket, __ATOMIC_RELEASE);
	watcher->waits++;
	*out_watch = watch;
	return FEMUR_OK;
}

static bool is_met(struct femur_condition *condition)
{
	const struct femur_watch *watch = ((struct wait *)condition)->watch;

	return __atomic_load_n(&watch->met, __ATOMIC_ACQUIRE) == watch->ticket;
}

/* The kernel passes over a watch whose ticket is met, and ends with the last wait. */
static void disarm(struct femur_condition *condition)
{
	struct wait *wait = (struct wait *)condition;
	struct femur_value_watcher *watcher = wait->watcher;

	femur_mutex_lock(&watcher->lock);
	__atomic_store_n(&wait->watch->met, wait->watch->ticket, __ATOMIC_RELEASE);
	watcher->free_watches.items[watcher->free_watches.count++] = wait->watch;
	if (!--watcher->waits)
		__atomic_fetch_add(&watcher->first_block->run, 1, __ATOMIC_RELEASE);
	femur_mutex_unlock(&watcher->lock);
	femur_fence_release(wait->gate);
}

enum femur_status femur_stream_await_watch(struct femur_stream *stream, struct femur_watch wanted)
{
	struct wait *wait = calloc(1, sizeof(*wait));

	if (!wait)
		return FEMUR_NO_MEMORY;
	wait->condition = (struct femur_condition){ .is_met = is_met, .cleanup = disarm };
	wait->watcher = &stream->device->launch->watcher;

	enum femur_status status = femur_stream_fence(stream, &wait->gate);

	if (wait->gate)
		wanted.gate = wait->gate->signal.handle + offsetof(amd_signal_t, value);
	femur_mutex_lock(&wait->watcher->lock);
	status = status ?: arm(stream->device, wanted, &wait->watch);
	femur_mutex_unlock(&wait->watcher->lock);
	if (!status)
		return femur_stream_await_condition(stream, &wait->condition);
	femur_fence_release(wait->gate);
	free(wait);
	return status;
}
