/* Compares the lanes of one store, which overwrite each other if they have the same address. */
#include <inttypes.h>

#include "shadow.h"
#include "softgpu/wave/vreg.h"

static bool store_the_same(const struct transfer *transfer, u32 one, u32 other)
{
	const u32 bytes = transfer->inst->opcode->bytes;
	const vreg *data = &transfer->wave->v[transfer->data];

	for (u32 i = 0; i < bytes; i += bytes < sizeof(u32) ? 1 : sizeof(u32)) {
		if (bytes < sizeof(u32)
			    ? stored_byte(transfer, one, i) != stored_byte(transfer, other, i)
			    : data[i / 4][one] != data[i / 4][other])
			return false;
	}
	return true;
}

INLINE u64 lanes_rising(const struct transfer *transfer)
{
	const u32 width = transfer->wave->width;
	u64 next[LANES];

	memcpy(next, transfer->address + 1, sizeof(next) - sizeof(*next));
	next[width - 1] = UINT64_MAX;
	return LANES_WHERE(lane, width, transfer->address[lane] < next[lane]);
}
CLONE_ALL(u64, return, lanes_rising, (const struct transfer *transfer), (transfer))

bool lanes_collide(const struct transfer *transfer, u64 lanes, struct collisions *out)
{
	/* An open hash table by address, which has one more than the first lane with each. */
	u8 firsts[256] = { 0 };
	u64 span;

	*out = (struct collisions){ 0 };
	lanes &= ~shadow_stored(transfer);
	if (transfer->consecutive || !(lanes & (lanes - 1)))
		return false;
	span = (1ull << (LANES - 1 - __builtin_clzll(lanes))) - (lanes & -lanes);
	if (!(span & ~BEST(lanes_rising)(transfer)))
		return false;
	FOR_LANES_IN (lane, lanes) {
		const u64 address = transfer->address[lane];
		u8 place = address * 0x9e3779b97f4a7c15 >> 56;

		while (firsts[place] && transfer->address[firsts[place] - 1] != address)
			place++;
		if (!firsts[place]) {
			firsts[place] = lane + 1;
			continue;
		}
		out->repeating |= 1ull << lane;
		out->differing |= (u64)!store_the_same(transfer, firsts[place] - 1, lane) << lane;
	}
	return out->repeating;
}

bool lane_changes_nothing(const struct transfer *transfer, u32 lane, u64 to_host)
{
	for (u32 i = 0; i < transfer->inst->opcode->bytes; i++) {
		if (stored_byte(transfer, lane, i) !=
		    *(const u8 *)(transfer->address[lane] + to_host + i))
			return false;
	}
	return true;
}

bool lanes_report_lost_update(const struct transfer *transfer, u32 lane, u64 read_pc, u64 to_host,
			      const struct region *region)
{
	const struct inst *inst = transfer->inst;
	struct location location;

	if (!read_pc || lane_changes_nothing(transfer, lane, to_host) ||
	    !notes_load_feeds(transfer->wave, read_pc, inst))
		return false;
	location = shadow_location(transfer->wave, inst, lane);
	if (!report_begin("lost update", &location))
		return true;
	report_text("several lanes of one wave update the same %u bytes without an atomic",
		    inst->opcode->bytes);
	report_location(&location);
	report_text("\n  they have all read the old value at ");
	report_pc(read_pc);
	if (region)
		region_report(region, transfer->address[lane], inst->opcode->bytes);
	else
		report_text("\n  it is at offset %" PRIu64 " of the block's LDS",
			    transfer->address[lane]);
	report_end();
	return true;
}
