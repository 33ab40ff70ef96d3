#include "memory/spares.h"

#include <string.h>

#include "device/machine.h"
#include "memory/memory.h"
#include "trace/checked.h"

/* Few, because each may keep one of ROCr's 2 MiB blocks from a kernel that needs scratch memory. */
#define MAX_SPARES 32
#define MAX_SPARE_BYTES MIB(1)

static struct shelf {
	struct femur_lock lock;
	unsigned count;
	struct femur_allocation *spares[MAX_SPARES]; /* The latest last. */
} shelves[FEMUR_MAX_DEVICES];

static size_t pages(size_t size)
{
	return DIVIDE_UP(size, FEMUR_PAGE_BYTES);
}

static struct femur_allocation *take_at(struct shelf *shelf, unsigned index)
{
	struct femur_allocation *spare = shelf->spares[index];

	for (shelf->count--; index < shelf->count; index++)
		shelf->spares[index] = shelf->spares[index + 1];
	return spare;
}

static void discard(struct femur_allocation *spare)
{
	femur_map_remove_spare(spare);
	femur_memory_destroy(spare);
}

bool femur_spare_keep(struct femur_allocation *allocation)
{
	const enum femur_memory_kind kind = allocation->kind;
	struct shelf *shelf = &shelves[allocation->device->ordinal];
	struct femur_allocation *oldest = NULL;

	if (allocation->size > MAX_SPARE_BYTES || allocation->exported || femur_machine.safe ||
	    femur_checker || (kind != FEMUR_MEMORY_DEVICE && kind != FEMUR_MEMORY_HOST))
		return false;
	femur_lock(&shelf->lock);

	/* Another thread may have freed it too. */
	const bool kept = !allocation->spare;

	if (kept) {
		atomic_store_explicit(&allocation->spare, true, memory_order_relaxed);
		if (shelf->count == MAX_SPARES)
			oldest = take_at(shelf, 0);
		shelf->spares[shelf->count++] = allocation;
	}
	femur_unlock(&shelf->lock);
	if (oldest)
		discard(oldest);
	return kept;
}

struct femur_allocation *femur_spare_take(struct femur_device *device, enum femur_memory_kind kind,
					  size_t size)
{
	struct shelf *shelf = &shelves[device->ordinal];
	struct femur_allocation *spare = NULL;

	if (size > MAX_SPARE_BYTES)
		return NULL;
	femur_lock(&shelf->lock);
	for (unsigned i = shelf->count; i-- && !spare;) {
		if (shelf->spares[i]->kind == kind && pages(shelf->spares[i]->size) == pages(size))
			spare = take_at(shelf, i);
	}
	femur_unlock(&shelf->lock);
	if (!spare)
		return NULL;
	/* Pinned pages come from the kernel as zeros, and programs have come to rely on that. */
	if (kind == FEMUR_MEMORY_HOST)
		memset(spare->base, 0, size);
	atomic_store_explicit(&spare->users, 0, memory_order_relaxed);
	atomic_store_explicit(&spare->synchronous, false, memory_order_relaxed);
	femur_map_restore(spare, size);
	return spare;
}

bool femur_spares_trim(const struct femur_device *device)
{
	struct shelf *shelf = &shelves[device->ordinal];

	femur_lock(&shelf->lock);

	const unsigned count = shelf->count;
	struct femur_allocation *spares[MAX_SPARES];

	memcpy(spares, shelf->spares, sizeof(spares));
	shelf->count = 0;
	femur_unlock(&shelf->lock);
	for (unsigned i = 0; i < count; i++)
		discard(spares[i]);
	return count;
}
