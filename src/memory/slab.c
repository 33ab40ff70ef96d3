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
	FEMUR_VECTOR(char *) spare; /* It has room for every block that is cut. */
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

static int compare_blocks(const void *left, const void *right)
{
	const uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;

	return (a > b) - (a < b);
}

/* Once the spare blocks are sorted, those of an idle slab are one run without a gap. */
static bool trim(struct size_class *class, size_t size)
{
	char **spare = class->spare.items;
	const size_t count = class->spare.count;

	if (!count)
		return false;
	qsort(spare, count, sizeof(*spare), compare_blocks);
	class->spare.count = 0;
	for (size_t i = 0; i < count;) {
		char *base = femur_map_find(spare[i])->base;
		const bool open = base + SLAB_BYTES == class->end;
		const size_t blocks = (open ? (size_t)(class->uncut - base) : SLAB_BYTES) / size;

		if (spare[i] != base || blocks > count - i ||
		    spare[i + blocks - 1] != base + (blocks - 1) * size) {
			spare[class->spare.count++] = spare[i++];
			continue;
		}
		femur_memory_discard(base, FEMUR_OWNER_RUNTIME);
		if (open)
			class->uncut = class->end = NULL;
		class->blocks_cut -= blocks;
		i += blocks;
	}
	return class->spare.count < count;
}

bool femur_slabs_trim(const struct femur_device *device)
{
	bool any = false;

	pthread_mutex_lock(&devices[device->ordinal].lock);
	for (unsigned log = SMALLEST_LOG; log <= LARGEST_LOG; log++)
		any |= trim(&devices[device->ordinal].classes[log - SMALLEST_LOG],
			    (size_t)1 << log);
	pthread_mutex_unlock(&devices[device->ordinal].lock);
	return any;
}
