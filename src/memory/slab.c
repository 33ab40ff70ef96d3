#include "memory/slab.h"

#include "device/machine.h"
#include "memory/memory.h"
#include "trace/checked.h"
#include "util/vector.h"

#define SMALLEST_LOG 8
#define LARGEST_LOG 19
#define SLAB_BYTES MIB(2)

/* Blocks of one power of two. */
struct size_class {
	FEMUR_VECTOR(char *) spare; /* It has room for every block that was ever cut. */
	size_t blocks_cut;
	char *uncut, *end;
};

static struct {
	pthread_mutex_t lock;
	struct size_class classes[LARGEST_LOG - SMALLEST_LOG + 1];
} devices[FEMUR_MAX_DEVICES];

static unsigned log_of(size_t size)
{
	return 64 - __builtin_clzll((size - 1) | ((1 << SMALLEST_LOG) - 1));
}

/* The checker needs unmapped pages around each block, and no early reuse. */
static bool stands_alone(unsigned log)
{
	return log > LARGEST_LOG || femur_checker;
}

static enum femur_status allocate(struct femur_device *device, size_t size, char **out_base)
{
	struct femur_allocation *allocation;
	enum femur_status status = femur_memory_allocate(device, FEMUR_MEMORY_DEVICE,
							 FEMUR_OWNER_RUNTIME, size, &allocation);

	if (!status)
		*out_base = allocation->base;
	return status;
}

static enum femur_status cut(struct femur_device *device, struct size_class *class, size_t size,
			     char **out_block)
{
	if (!FEMUR_RESERVE(class->spare, class->blocks_cut + 1))
		return FEMUR_NO_MEMORY;
	if (class->uncut == class->end) {
		enum femur_status status = allocate(device, SLAB_BYTES, &class->uncut);

		if (status)
			return status;
		class->end = class->uncut + SLAB_BYTES;
	}
	*out_block = class->uncut;
	class->uncut += size;
	class->blocks_cut++;
	return FEMUR_OK;
}

enum femur_status femur_slab_take(struct femur_device *device, size_t size, char **out_block)
{
	unsigned log = log_of(MAX(size, 1));
	enum femur_status status = FEMUR_OK;

	if (stands_alone(log))
		return allocate(device, size, out_block);

	struct size_class *class = &devices[device->ordinal].classes[log - SMALLEST_LOG];

	pthread_mutex_lock(&devices[device->ordinal].lock);
	if (class->spare.count)
		*out_block = class->spare.items[--class->spare.count];
	else
		status = cut(device, class, (size_t)1 << log, out_block);
	pthread_mutex_unlock(&devices[device->ordinal].lock);
	return status;
}

void femur_slab_give(struct femur_device *device, char *block, size_t size)
{
	unsigned log = log_of(MAX(size, 1));

	if (stands_alone(log)) {
		femur_memory_discard(block, FEMUR_OWNER_RUNTIME);
		return;
	}

	struct size_class *class = &devices[device->ordinal].classes[log - SMALLEST_LOG];

	pthread_mutex_lock(&devices[device->ordinal].lock);
	class->spare.items[class->spare.count++] = block;
	pthread_mutex_unlock(&devices[device->ordinal].lock);
}
