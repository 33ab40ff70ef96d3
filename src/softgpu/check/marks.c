/*
 * Moves marks (see origin.h) between memory and registers. A dword counts as defined if any of its
 * bytes is, so padding and bit fields cause no report.
 */
#include "shadow.h"

void marks_store(u16 *cell, u16 mark, bool whole)
{
	u16 old = *cell;

	if (mark == MARK_IN_TRANSIT)
		mark = MARK_UNWRITTEN;
	if (whole || mark == MARK_DEFINED)
		*cell = mark;
	/* The exchange is atomic because another worker may be writing the dword's other bytes. */
	else if (old != MARK_DEFINED)
		__atomic_compare_exchange_n(cell, &old, mark, false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
}

static u16 mark_of_read(const struct transfer *transfer, u32 lane, struct origin origin)
{
	if (transfer->wave->shadow->group_shadow->work->kind != FEMUR_TOOL_KERNEL)
		return MARK_IN_TRANSIT;
	origin.reader = shadow_location(transfer->wave, transfer->inst, lane);
	origin.bytes = transfer->inst->opcode->bytes;
	return origin_mark(&origin);
}

void marks_load_undefined(const struct transfer *transfer, u64 lanes, struct origin origin)
{
	u16 mark = mark_of_read(transfer, __builtin_ctzll(lanes), origin);

	for (u32 i = 0; i * sizeof(u32) < transfer->inst->opcode->bytes; i++)
		shadow_taint(transfer->wave, transfer->dst + i, lanes, mark);
}

static u16 mark_of_unwritten(const struct transfer *transfer, u32 lane, const struct region *region)
{
	struct origin origin = {
		.kind = region ? UNWRITTEN_MEMORY : UNWRITTEN_LDS,
		.address = transfer->address[lane],
		.limit = transfer->wave->shadow->group_shadow->group->launch->packet
				 .group_segment_size,
	};

	if (region)
		origin.allocation = region->allocation;
	return mark_of_read(transfer, lane, origin);
}

/* Returns whether the atomic can give some bits a known value, whatever they held before. */
static bool overwrites(const struct inst *inst)
{
	return strstr(inst->name, "_swap") || strstr(inst->name, "xchg") ||
	       strstr(inst->name, "_or") || strstr(inst->name, "_and") ||
	       strstr(inst->name, "mskor");
}

void marks_move(const struct transfer *transfer, u64 lanes, u16 *marks, u64 start,
		const struct region *region)
{
	const struct inst *inst = transfer->inst;
	const u32 bytes = inst->opcode->bytes, part = MIN(bytes, sizeof(u32));
	const bool stores = has(inst, STORES), atomic = inst->opcode->kind == KIND_ATOMIC;
	const bool defines = atomic && overwrites(inst);
	struct shadow *shadow = transfer->wave->shadow;
	/*
	 * On RDNA, a load of half a register keeps the other half, so the result counts as defined.
	 * But the runtime's copy kernel moves its last bytes through a low half.
	 */
	const bool copies = shadow->group_shadow->work->kind != FEMUR_TOOL_KERNEL;
	const bool gives = returns_data(inst) && !(has(inst, (copies ? 0 : LOW_HALF) | HIGH_HALF) &&
						   is_rdna(transfer->wave->family));
	u16 fresh = MARK_UNWRITTEN;

	FOR_LANES_IN (lane, lanes) {
		for (u32 i = 0; i * sizeof(u32) < bytes; i++) {
			u64 offset = transfer->address[lane] - start + i * sizeof(u32);
			u16 *first = &marks[offset / 4], *last = &marks[(offset + part - 1) / 4];
			u16 data = shadow_mark(shadow, transfer->data + i, lane);
			u16 mark = *last == MARK_DEFINED ? MARK_DEFINED : *first;

			if (stores) {
				marks_store(first, data, part == 4 && first == last);
				if (last != first)
					marks_store(last, data, false);
				continue;
			}
			if (!region && mark >= MARK_FIRST_ORIGIN &&
			    origin_kind_of(mark) == RACE_IN_LDS) {
				taint_use(transfer->wave, inst, lane, mark, NULL);
				mark = *first = MARK_DEFINED;
			}
			if (mark == MARK_UNWRITTEN)
				mark = fresh =
					fresh ? fresh : mark_of_unwritten(transfer, lane, region);
			if (gives)
				shadow_taint(transfer->wave, transfer->dst + i, 1ull << lane, mark);
			if (atomic && !defines && region && region_on_host(region))
				taint_use(transfer->wave, inst, lane, mark, REACHES_HOST);
			if (atomic)
				*first = defines ? MARK_DEFINED
						 : (mark == MARK_DEFINED ? data : mark) |
							   MARK_COMPUTED;
		}
	}
}

void transfer_skip(const struct transfer *transfer, u64 lanes)
{
	for (u32 i = 0; i * sizeof(u32) < transfer->inst->opcode->bytes; i++) {
		FOR_LANES_IN (lane, returns_data(transfer->inst) ? lanes : 0)
			transfer->wave->v[transfer->dst + i][lane] = 0;
	}
}
