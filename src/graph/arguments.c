#include "graph/arguments.h"

#include "device/machine.h"
#include "device/queues.h"
#include "graph/lock.h"
#include "memory/map.h"

/* A program that instantiates anew for each launch then makes no call to the driver. */
#define MAX_SPARES 4
#define MAX_SPARE_BYTES MIB(1)

/* Under the graphs' lock, the latest first. A device's queues all use the same kind of memory. */
static struct femur_arguments spares[FEMUR_MAX_DEVICES][MAX_SPARES];

static struct femur_arguments take_spare(const struct femur_device *device, size_t bytes)
{
	struct femur_arguments *spare = spares[device->ordinal], found = { 0 };

	femur_graphs_lock();
	for (int i = 0; i < MAX_SPARES && !found.base; i++) {
		if (spare[i].capacity >= bytes && spare[i].capacity / 2 <= bytes) {
			found = spare[i];
			spare[i] = (struct femur_arguments){ 0 };
		}
	}
	femur_graphs_unlock();
	return found;
}

/* They go where the queue has its own, for the same reasons. */
enum femur_status femur_arguments_reserve(struct femur_arguments *arguments,
					  const struct femur_queue *queue, size_t bytes)
{
	char *block;

	if (bytes <= arguments->capacity)
		return FEMUR_OK;
	femur_arguments_release(arguments, queue);
	bytes = ROUND_UP(bytes, FEMUR_PAGE_BYTES);
	*arguments = take_spare(queue->device, bytes);
	if (arguments->base)
		return FEMUR_OK;

	enum femur_status status = femur_queue_allocate_kernarg(queue, bytes, &block);

	if (!status)
		*arguments = (struct femur_arguments){ block, bytes };
	return status;
}

void femur_arguments_release(struct femur_arguments *arguments, const struct femur_queue *queue)
{
	struct femur_arguments *spare = spares[queue->device->ordinal];

	/* Each spare moves down, until a gap takes one or the oldest is out. */
	femur_graphs_lock();
	for (int i = 0; i < MAX_SPARES && arguments->base && arguments->capacity <= MAX_SPARE_BYTES;
	     i++) {
		const struct femur_arguments older = spare[i];

		spare[i] = *arguments;
		*arguments = older;
	}
	femur_graphs_unlock();
	if (arguments->base)
		femur_hsa.amd_memory_pool_free(arguments->base);
	*arguments = (struct femur_arguments){ 0 };
}
