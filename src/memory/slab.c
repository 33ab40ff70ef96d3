#include "memory/slab.h"

#include "memory/memory.h"
#include "memory/state.h"
#include "tool/tool.h"

#define SLAB_BYTES MIB(2)

static unsigned log_of(size_t size)
{
	return 64 - __builtin_clzll((size - 1) | ((1 << FEMUR_SLAB_SMALLEST_LOG) - 1));
}

static bool stands_alone(unsigned log)
{
	return log > FEMUR_SLAB_LARGEST_LOG || femur_tools.need_separate_allocations;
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

static enum femur_status cut(struct femur_device *device, struct femur_slab_class *class,
			     size_t size, char **out_block)
{
	if (!FEMUR_RESERVE(class->free_blocks, class->blocks_cut + 1))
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

	struct femur_slab_class *class =
		&device->memory->slab_classes[log - FEMUR_SLAB_SMALLEST_LOG];

	femur_mutex_lock(&device->memory->slab_lock);
	if (class->free_blocks.count)
		*out_block = class->free_blocks.items[--class->free_blocks.count];
	else
		status = cut(device, class, (size_t)1 << log, out_block);
	femur_mutex_unlock(&device->memory->slab_lock);
	return status;
}

void femur_slab_give(struct femur_device *device, char *block, size_t size)
{
	unsigned log = log_of(MAX(size, 1));

	if (stands_alone(log)) {
		femur_memory_discard(block, FEMUR_OWNER_RUNTIME);
		return;
	}

	struct femur_slab_class *class =
		&device->memory->slab_classes[log - FEMUR_SLAB_SMALLEST_LOG];

	femur_mutex_lock(&device->memory->slab_lock);
	class->free_blocks.items[class->free_blocks.count++] = block;
	femur_mutex_unlock(&device->memory->slab_lock);
}

static int compare_blocks(const void *left, const void *right)
{
	const uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;

	return (a > b) - (a < b);
}

/* Once the free blocks are sorted, those of an idle slab are one run without a gap. */
static bool trim(struct femur_slab_class *class, size_t size)
{
	char **sorted = class->free_blocks.items;
	const size_t count = class->free_blocks.count;

	if (!count)
		return false;
	qsort(sorted, count, sizeof(*sorted), compare_blocks);
	class->free_blocks.count = 0;
	for (size_t i = 0; i < count;) {
		char *base = femur_map_find(sorted[i])->base;
		const bool open = base + SLAB_BYTES == class->end;
		const size_t blocks = (open ? (size_t)(class->uncut - base) : SLAB_BYTES) / size;

		if (sorted[i] != base || blocks > count - i ||
		    sorted[i + blocks - 1] != base + (blocks - 1) * size) {
			sorted[class->free_blocks.count++] = sorted[i++];
			continue;
		}
		femur_memory_discard(base, FEMUR_OWNER_RUNTIME);
		if (open)
			class->uncut = class->end = NULL;
		class->blocks_cut -= blocks;
		i += blocks;
	}
	return class->free_blocks.count < count;
}

bool femur_slabs_trim(const struct femur_device *device)
{
	bool any = false;

	femur_mutex_lock(&device->memory->slab_lock);
	for (unsigned log = FEMUR_SLAB_SMALLEST_LOG; log <= FEMUR_SLAB_LARGEST_LOG; log++)
		any |= trim(&device->memory->slab_classes[log - FEMUR_SLAB_SMALLEST_LOG],
			    (size_t)1 << log);
	femur_mutex_unlock(&device->memory->slab_lock);
	return any;
}
