/*
 * Checks the small blocks of the kernels' heap. ROCm's device library cuts them from slabs, and the
 * layout here is that of its ockl/src/dm.cl. A slab starts with the number of its size class, and
 * has a bit for each block that is in use.
 */
#include <inttypes.h>

#include "shadow.h"

enum {
	SLAB_BYTES = 2 << 20,
	BITMAP_OFFSET = 16
};

/* Where the blocks of each size class begin, and one block that is always marked as in use. */
static const struct {
	u16 first_offset, unusable;
} classes[] = { { 16288, 6 }, { 10904, 399 }, { 8192, 0 },  { 5504, 56 },
		{ 4160, 63 }, { 2816, 56 },   { 2176, 15 }, { 1472, 35 },
		{ 1280, 11 }, { 896, 19 },    { 1024, 6 },  { 512, 10 },
		{ 1024, 3 },  { 512, 5 },     { 2048, 1 },  { 2048, 2 } };

/* The sizes are 16, 24, 32, 48 and so on. */
static u32 block_bytes(u32 size_class)
{
	return (2 + size_class % 2) << (3 + size_class / 2);
}

static bool is_in_use(const u32 *slab, u32 block)
{
	return flag(__atomic_load_n(&slab[BITMAP_OFFSET / 4 + block / 32], __ATOMIC_RELAXED),
		    block % 32);
}

/* A large block may have the size of a slab too. The allocator gives itself away by an atomic OR.
 */
static bool takes_block(const struct transfer *transfer, u64 offset, const u32 *slab)
{
	return transfer->inst->id == OP_atomic_or && *slab < ARRAY_SIZE(classes) &&
	       offset >= BITMAP_OFFSET && offset < classes[*slab].first_offset &&
	       is_in_use(slab, classes[*slab].unusable);
}

static void report_block(const struct transfer *transfer, u32 lane, const char *kind, u32 bytes,
			 const char *problem)
{
	const struct location location = shadow_location(transfer->wave, transfer->inst, lane);

	if (!report_begin(kind, &location))
		return;
	report_access_size(access_name(transfer->inst), transfer->inst->opcode->bytes);
	report_location(&location);
	report_text("\n  %#" PRIx64 " is in the kernels' heap, %s block of %u bytes",
		    transfer->address[lane], problem, bytes);
	report_end();
}

void slab_check(const struct transfer *transfer, u64 lanes, struct region *region, u64 to_host)
{
	const u32 *slab = (const u32 *)(region->origin + to_host);
	u32 size_class, bytes;

	if (region->allocation.size != SLAB_BYTES)
		return;
	if (takes_block(transfer, transfer->address[__builtin_ctzll(lanes)] - region->origin, slab))
		region->is_slab = true;
	size_class = *slab;
	if (!region->is_slab || size_class >= ARRAY_SIZE(classes))
		return;
	bytes = block_bytes(size_class);
	FOR_LANES_IN (lane, lanes) {
		const u32 offset = transfer->address[lane] - region->origin;
		const u32 from_first = offset - classes[size_class].first_offset;
		const u32 block_start = offset - from_first % bytes;

		if (offset < classes[size_class].first_offset)
			continue;
		if (from_first % bytes + transfer->inst->opcode->bytes > bytes)
			report_block(transfer, lane, "out of bounds", bytes, "at the end of a");
		else if (is_in_use(slab, from_first / bytes))
			continue;
		else if (region->marks && region->marks[block_start / 4] != MARK_UNWRITTEN)
			report_block(transfer, lane, "use after free", bytes, "in a freed");
		else
			report_block(transfer, lane, "out of bounds", bytes, "outside each");
	}
}
