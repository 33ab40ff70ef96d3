#include "graph/arguments.h"

#include "graph/lock.h"
#include "memory/map.h"
#include "queue/kernarg.h"

#define MAX_CACHED_BYTES MIB(1)

static struct femur_arguments take_cached(const struct femur_device *device, size_t bytes)
{
	struct femur_arguments *cached = device->graph->cached_arguments, found = { 0 };

	femur_graphs_lock();
	for (int i = 0; i < FEMUR_CACHED_ARGUMENT_BLOCKS && !found.base; i++) {
		if (cached[i].capacity >= bytes && cached[i].capacity / 2 <= bytes) {
			found = cached[i];
			cached[i] = (struct femur_arguments){ 0 };
		}
	}
	femur_graphs_unlock();
	return found;
}

enum femur_status femur_arguments_reserve(struct femur_arguments *arguments,
					  const struct femur_device *device, size_t bytes)
{
	char *block;

	if (bytes <= arguments->capacity)
		return FEMUR_OK;
	femur_arguments_release(arguments, device);
	bytes = ROUND_UP(bytes, FEMUR_PAGE_BYTES);
	*arguments = take_cached(device, bytes);
	if (arguments->base)
		return FEMUR_OK;

	enum femur_status status = femur_kernarg_allocate(device, bytes, &block);

	if (!status)
		*arguments = (struct femur_arguments){ block, bytes };
	return status;
}

void femur_arguments_release(struct femur_arguments *arguments, const struct femur_device *device)
{
	struct femur_arguments *cached = device->graph->cached_arguments;

	/* Each cached block moves down, until a gap takes one or the oldest is out. */
	femur_graphs_lock();
	for (int i = 0; i < FEMUR_CACHED_ARGUMENT_BLOCKS && arguments->base &&
			arguments->capacity <= MAX_CACHED_BYTES;
	     i++) {
		const struct femur_arguments older = cached[i];

		cached[i] = *arguments;
		*arguments = older;
	}
	femur_graphs_unlock();
	if (arguments->base)
		femur_hsa.amd_memory_pool_free(arguments->base);
	*arguments = (struct femur_arguments){ 0 };
}
