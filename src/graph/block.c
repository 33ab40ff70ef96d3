#include "graph/block.h"

#include "device/spots.h"
#include "memory/memory.h"
#include "util/ordered.h"

/* A program that captures the same work again and again then allocates nothing. */
#define MAX_SPARE_BLOCKS 64
#define MAX_SPARE_BYTES MIB(64)

static struct account {
	struct femur_block_gauges gauges;
	struct femur_block *spare;
	size_t spare_count, spare_bytes;
} accounts[FEMUR_MAX_DEVICES];

static struct femur_ordered blocks; /* By address, and without the spare ones. */

static struct account *account_of(const struct femur_block *block)
{
	return &accounts[block->allocation->device->ordinal];
}

static void raise_gauge(struct femur_gauge *gauge, size_t bytes)
{
	gauge->bytes += bytes;
	gauge->peak = MAX(gauge->peak, gauge->bytes);
}

struct femur_block_gauges *femur_block_gauges(const struct femur_device *device)
{
	return &accounts[device->ordinal].gauges;
}

static void discard(struct femur_block *block)
{
	account_of(block)->gauges.reserved.bytes -= block->allocation->size;
	if (!femur_ending())
		femur_memory_discard(block->allocation->base, FEMUR_OWNER_GRAPH);
	free(block);
}

/* No launch that uses the block is left, since each holds a reference. */
static void retire(void *data)
{
	struct femur_block *block = data;
	struct account *account = account_of(block);
	size_t size = block->allocation->size;

	femur_graphs_lock();
	if (block->object)
		femur_ordered_remove(&blocks, (uintptr_t)block->allocation->base);
	if (account->spare_count < MAX_SPARE_BLOCKS &&
	    size <= MAX_SPARE_BYTES - account->spare_bytes) {
		*block = (struct femur_block){ block->allocation, .next_spare = account->spare };
		account->spare = block;
		account->spare_count++;
		account->spare_bytes += size;
	} else {
		discard(block);
	}
	femur_graphs_unlock();
}

static struct femur_block *take_spare(struct account *account, struct femur_block **link)
{
	struct femur_block *block = *link;

	*link = block->next_spare;
	account->spare_count--;
	account->spare_bytes -= block->allocation->size;
	return block;
}

static enum femur_status obtain(struct femur_device *device, size_t size,
				struct femur_block **out_block)
{
	struct account *account = &accounts[device->ordinal];
	struct femur_block **link = &account->spare;

	while (*link && (*link)->allocation->size != size)
		link = &(*link)->next_spare;
	*out_block = *link ? take_spare(account, link) : calloc(1, sizeof(**out_block));
	if (!*out_block)
		return FEMUR_NO_MEMORY;
	if ((*out_block)->allocation)
		return FEMUR_OK;

	enum femur_status status = femur_memory_allocate(
		device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_GRAPH, size, &(*out_block)->allocation);

	if (status)
		free(*out_block);
	else
		raise_gauge(&account->gauges.reserved, size);
	return status;
}

static enum femur_status enlist(struct femur_block *block, uint64_t peers)
{
	uintptr_t key = (uintptr_t)block->allocation->base;

	for (; peers; peers &= peers - 1) {
		int ordinal = __builtin_ctzll(peers);

		if (!femur_memory_reach(block->allocation, femur_device_at(ordinal)))
			return femur_fail(FEMUR_BAD_VALUE, "device %d cannot reach device %d",
					  ordinal, block->allocation->device->ordinal);
	}
	if (!femur_ordered_set(&blocks, key, block))
		return FEMUR_NO_MEMORY;

	enum femur_status status = femur_object_create(retire, block, 1, &block->object);

	if (status)
		femur_ordered_remove(&blocks, key);
	return status;
}

enum femur_status femur_block_create(struct femur_device *device, size_t size, uint64_t peers,
				     struct femur_block **out_block)
{
	femur_graphs_lock();

	enum femur_status status = obtain(device, size, out_block);

	if (!status && (status = enlist(*out_block, peers)))
		retire(*out_block);
	femur_graphs_unlock();
	return status;
}

enum femur_status femur_block_find(const void *base, struct femur_block **out_block)
{
	femur_graphs_lock();

	struct femur_block *block = femur_ordered_get(&blocks, (uintptr_t)base);
	/* One without references is on its way out. */
	bool found = block && block->object->references;

	if (found) {
		block->object->references++;
		*out_block = block;
	}
	femur_graphs_unlock();
	return found ? FEMUR_OK
		     : femur_fail(FEMUR_BAD_VALUE, "no allocation node gave the address %p", base);
}

void femur_block_release(struct femur_block *block)
{
	femur_graphs_lock();
	femur_object_release(block->object, 1);
	femur_graphs_unlock();
}

static void release_later(void *block)
{
	femur_block_release(block);
}

void femur_block_set_in_use(struct femur_block *block, bool in_use)
{
	struct femur_gauge *used = &account_of(block)->gauges.used;

	femur_graphs_lock();
	if (in_use && !block->in_use) {
		raise_gauge(used, block->allocation->size);
		block->object->references++;
	} else if (!in_use && block->in_use) {
		used->bytes -= block->allocation->size;
		femur_object_release(block->object, 1);
	}
	block->in_use = in_use;
	femur_graphs_unlock();
}

enum femur_status femur_block_free(const void *base, struct femur_stream *stream)
{
	struct femur_fence *fence = NULL;
	struct femur_block *block;
	enum femur_status status = femur_block_find(base, &block);

	if (status)
		return status;
	if (!block->in_use)
		status = femur_fail(FEMUR_BAD_VALUE, "no launch has left %p allocated", base);
	else if (stream)
		status = femur_stream_fence(stream, false, &fence);
	else
		status = femur_device_wait(block->allocation->device);
	if (!status)
		femur_block_set_in_use(block, false);
	femur_graphs_after(fence, release_later, block);
	return status;
}

bool femur_blocks_trim(const struct femur_device *device)
{
	struct account *account = &accounts[device->ordinal];

	femur_graphs_lock();

	const bool any = account->spare;

	while (account->spare)
		discard(take_spare(account, &account->spare));
	femur_graphs_unlock();
	return any;
}

void femur_blocks_reset(struct femur_device *device)
{
	if (femur_device_wait(device))
		return;
	femur_graphs_lock();
	for (struct femur_pair pair = { 0 }; (pair = femur_ordered_above(&blocks, pair.key)).key;) {
		struct femur_block *block = pair.value;

		if (block->allocation->device == device)
			femur_block_set_in_use(block, false);
	}
	femur_graphs_unlock();
	femur_blocks_trim(device);
}
