#include "copy/staging.h"

#include <stdlib.h>

#include "copy/state.h"
#include "memory/memory.h"

/* With this many busy buffers, a copy waits for the oldest instead of pinning more memory. */
#define MAX_BUSY_BUFFERS 8

static enum femur_status create(struct femur_device *device, struct femur_staging **out_buffer)
{
	struct femur_staging *buffer = calloc(1, sizeof(*buffer));

	if (!buffer)
		return FEMUR_NO_MEMORY;

	enum femur_status status =
		femur_memory_allocate(device, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME,
				      FEMUR_STAGING_BYTES, &buffer->memory);

	if (status)
		free(buffer);
	else
		*out_buffer = buffer;
	return status;
}

enum femur_status femur_staging_take(struct femur_device *device, struct femur_staging **out_buffer)
{
	struct femur_staging **link = &device->copy->staging, **oldest = NULL;
	unsigned busy = 0;

	femur_mutex_lock(&device->copy->lock);
	for (; *link && femur_fence_poll((*link)->busy) != FEMUR_OK; link = &(*link)->next) {
		/* A fence that depends on the host may be waiting for this very thread. */
		if (!(*link)->busy->host_dependent && !busy++)
			oldest = link;
	}
	if (!*link && busy >= MAX_BUSY_BUFFERS)
		link = oldest;

	struct femur_staging *buffer = *link;

	if (buffer)
		*link = buffer->next;
	femur_mutex_unlock(&device->copy->lock);
	if (!buffer)
		return create(device, out_buffer);

	enum femur_status status = femur_staging_wait(buffer);

	if (status)
		femur_staging_give(buffer);
	else
		*out_buffer = buffer;
	return status;
}

void femur_staging_give(struct femur_staging *buffer)
{
	if (!buffer)
		return;

	const struct femur_device *device = buffer->memory->device;
	struct femur_staging **link = &device->copy->staging;

	femur_mutex_lock(&device->copy->lock);
	while (*link)
		link = &(*link)->next;
	buffer->next = NULL;
	*link = buffer;
	femur_mutex_unlock(&device->copy->lock);
}

enum femur_status femur_staging_wait(struct femur_staging *buffer)
{
	enum femur_status status = femur_fence_wait(buffer->busy, false);

	if (!status) {
		femur_fence_release(buffer->busy);
		buffer->busy = NULL;
	}
	return status;
}
