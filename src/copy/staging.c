#include "copy/staging.h"

#include <stdlib.h>

#include "copy/state.h"
#include "memory/memory.h"

#define SMALLEST_BYTES (FEMUR_STAGING_BYTES >> (FEMUR_STAGING_SIZES - 1))
#define KEPT_BYTES MIB(8)

/* The busy buffers of one stream, which become idle in this order. */
struct femur_staging_user {
	uint64_t stream;
	struct femur_staging *first, *last;
	size_t bytes;
	uint64_t returned; /* The number of buffers that have become idle. */
	struct femur_throttle throttle;
	LIST_ENTRY(femur_staging_user) link;
};

static unsigned size_index(size_t bytes)
{
	unsigned index = 0;

	while (SMALLEST_BYTES << index < bytes)
		index++;
	return index;
}

/* For this and the next four functions, the caller holds the lock. */
static void add_idle(struct femur_copy_state *state, struct femur_staging *buffer)
{
	struct femur_staging **list = &state->idle[size_index(buffer->memory->size)];

	femur_fence_release(buffer->busy);
	buffer->busy = NULL;
	buffer->next = *list;
	*list = buffer;
	state->idle_bytes += buffer->memory->size;
}

static struct femur_staging *take_idle(struct femur_copy_state *state, unsigned index)
{
	struct femur_staging *buffer = state->idle[index];

	if (buffer) {
		state->idle[index] = buffer->next;
		state->idle_bytes -= buffer->memory->size;
	}
	return buffer;
}

static void collect(struct femur_copy_state *state)
{
	for (struct femur_staging_user *user = LIST_FIRST(&state->users), *next; user;
	     user = next) {
		next = LIST_NEXT(user, link);
		for (struct femur_staging *buffer;
		     (buffer = user->first) && !femur_fence_poll(buffer->busy);) {
			user->first = buffer->next;
			user->bytes -= buffer->memory->size;
			user->returned++;
			state->busy_bytes -= buffer->memory->size;
			add_idle(state, buffer);
		}
		if (!user->first) {
			LIST_REMOVE(user, link);
			free(user);
		}
	}
}

static struct femur_staging_user *find_user(const struct femur_copy_state *state, uint64_t stream)
{
	struct femur_staging_user *user = LIST_FIRST(&state->users);

	while (user && user->stream != stream)
		user = LIST_NEXT(user, link);
	return user;
}

/* The smallest buffers go first, since a large copy gains the most from finding one. */
static void free_idle(struct femur_copy_state *state, size_t kept_bytes)
{
	for (unsigned index = 0; index < FEMUR_STAGING_SIZES; index++) {
		for (struct femur_staging *buffer;
		     state->idle_bytes > kept_bytes && (buffer = take_idle(state, index));) {
			femur_memory_destroy(buffer->memory);
			free(buffer);
		}
	}
}

/* After a burst of copies, the poller gives their memory back even if no further copy comes. */
static bool trim_after_burst(struct femur_poll_task *task)
{
	struct femur_copy_state *state = (struct femur_copy_state *)task;

	femur_mutex_lock(&state->lock);
	collect(state);

	const struct femur_staging_user *user = LIST_FIRST(&state->users);
	const bool done = state->busy_bytes <= KEPT_BYTES / 2 ||
			  femur_device_fault(user->first->memory->device);

	if (done)
		free_idle(state, KEPT_BYTES);
	state->trimming = !done;
	femur_mutex_unlock(&state->lock);
	return done;
}

static enum femur_status create(struct femur_device *device, size_t bytes,
				struct femur_staging **out_buffer)
{
	struct femur_staging *buffer = calloc(1, sizeof(*buffer));

	if (!buffer)
		return FEMUR_NO_MEMORY;

	enum femur_status status = femur_memory_create(device, FEMUR_MEMORY_HOST,
						       FEMUR_OWNER_RUNTIME, bytes, &buffer->memory);

	if (status)
		free(buffer);
	else
		*out_buffer = buffer;
	return status;
}

enum femur_status femur_staging_take(struct femur_device *device, uint64_t stream, size_t bytes,
				     struct femur_staging **out_buffer)
{
	struct femur_copy_state *state = device->copy;
	const unsigned index = size_index(bytes);

	for (struct femur_backoff backoff = femur_device_backoff(device);;
	     femur_backoff_pause(&backoff)) {
		femur_mutex_lock(&state->lock);
		collect(state);

		struct femur_staging_user *user = find_user(state, stream);
		const bool waits = user && femur_throttle_holds(&user->throttle, user->bytes,
								FEMUR_STAGING_BYTES_PER_STREAM,
								user->returned);

		*out_buffer = waits ? NULL : take_idle(state, index);
		femur_mutex_unlock(&state->lock);
		if (!waits)
			return *out_buffer ? FEMUR_OK
					   : create(device, SMALLEST_BYTES << index, out_buffer);
		if (femur_device_fault(device))
			return femur_device_fault(device);
	}
}

/* Returns false if memory ran out. */
static bool add_busy(struct femur_copy_state *state, struct femur_staging *buffer, uint64_t stream)
{
	struct femur_staging_user *user = find_user(state, stream);

	if (!user) {
		if (!(user = calloc(1, sizeof(*user))))
			return false;
		user->stream = stream;
		LIST_INSERT_HEAD(&state->users, user, link);
	}
	buffer->next = NULL;
	*(user->first ? &user->last->next : &user->first) = buffer;
	user->last = buffer;
	user->bytes += buffer->memory->size;
	state->busy_bytes += buffer->memory->size;
	return true;
}

void femur_staging_give(struct femur_staging *buffer, uint64_t stream)
{
	if (!buffer)
		return;

	struct femur_copy_state *state = buffer->memory->device->copy;

	femur_mutex_lock(&state->lock);
	while (buffer->busy && !add_busy(state, buffer, stream)) {
		femur_mutex_unlock(&state->lock);
		femur_fence_finish(buffer->busy, true);
		buffer->busy = NULL;
		femur_mutex_lock(&state->lock);
	}
	if (!buffer->busy)
		add_idle(state, buffer);
	if (!state->trimming && state->busy_bytes > KEPT_BYTES && !femur_poller_start()) {
		state->trimming = true;
		state->trimmer.poll = trim_after_burst;
		femur_poller_add(&state->trimmer);
	} else if (!state->trimming) {
		free_idle(state, KEPT_BYTES);
	}
	femur_mutex_unlock(&state->lock);
}

void femur_staging_trim(const struct femur_device *device)
{
	femur_mutex_lock(&device->copy->lock);
	collect(device->copy);
	free_idle(device->copy, 0);
	femur_mutex_unlock(&device->copy->lock);
}
