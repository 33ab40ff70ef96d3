/* All the allocations are live at once. */
#include <stdbool.h>

#include "scale.h"

static void allocate(void **out_block, size_t index, bool pooled)
{
	const size_t bytes = 256 << index % 4;

	CHECK(pooled ? hipMallocAsync(out_block, bytes, NULL) : hipMalloc(out_block, bytes));
}

static void release(void *block, bool pooled)
{
	CHECK(pooled ? hipFreeAsync(block, NULL) : hipFree(block));
}

static void use_allocations(size_t count, bool pooled)
{
	void **blocks = array_of(count, sizeof(*blocks));
	hipPointerAttribute_t attributes;

	allocate(blocks, 0, pooled);
	step(NULL);
	for (size_t i = 0; i < count; i++)
		allocate(&blocks[i], i, pooled);
	step("allocate");
	for (size_t i = 0; i < count; i++)
		CHECK(hipPointerGetAttributes(&attributes, (char *)blocks[i] + 1));
	step("look each up");
	shuffle(blocks, count);
	step(NULL);
	for (size_t i = 0; i < count / 2; i++)
		release(blocks[i], pooled);
	step("free half, at random");
	for (size_t i = 0; i < count / 2; i++)
		allocate(&blocks[i], i, pooled);
	step("fill the holes");
	for (size_t i = 0; i < count; i++)
		release(blocks[i], pooled);
	CHECK(hipDeviceSynchronize());
	step("free all, at random");
}

void device_allocations(size_t count)
{
	use_allocations(count, false);
}

void pool_allocations(size_t count)
{
	use_allocations(count, true);
}
