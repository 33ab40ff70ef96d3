#include "fast_memory.h"

#include "move.h"
#include "x8.h"

enum {
	CACHE_LINE = 64,
	/* The longest stride between two executions of an instruction for which we prefetch. */
	MAX_STRIDE = 1 << 16
};

/* The constants for which a handler is specialised. A pair of LDS elements has two parts. */
struct shape {
	u32 dwords;
	u32 parts;
	bool loads;
};

/* A lane's host address for a part is that part's base plus the lane's offset. */
struct plan {
	u64 bases[2];
	u32 *regs[2];
	const u32 *offsets;
	/* An offset is in bounds if it is at least `lowest` and at most `lowest + room`. */
	u32 lowest, room;
	u32 width;
	bool in_lds;
};

bool fast_path_applies(const struct inst *inst)
{
	return inst->opcode->kind == KIND_MEMORY && inst->opcode->bytes >= sizeof(u32) &&
	       !has(inst, ADDS_LANE | TRANSPOSES | BLOCK) && !inst->coherent && !inst->to_lds &&
	       (inst->encoding != ENC_SMEM || (has(inst, LOADS) && inst->space == SPACE_GLOBAL));
}

/* Checks the bounds, given that the offsets rise by `step` within each group of eight lanes. */
INLINE bool steps_are_in_bounds(const struct plan *plan, u32 step)
{
	const u32 rise = (HOST_LANES - 1) * step;

	if (plan->room < rise)
		return false;
	FOR_EACH_8_LANES (lane, plan->width) {
		if (plan->offsets[lane] - plan->lowest > plan->room - rise)
			return false;
	}
	return true;
}

INLINE bool runs_by(const struct plan *plan, u32 step)
{
	return plan->offsets[1] - plan->offsets[0] == step &&
	       x8_all_step_by(plan->offsets, step, plan->width) && steps_are_in_bounds(plan, step);
}

INLINE void store_consecutive(const struct plan *plan, struct shape shape, u32 part)
{
	FOR_EACH_8_LANES (lane, plan->width)
		transpose_8_lanes((u8 *)(plan->bases[part] + plan->offsets[lane]),
				  plan->regs[part] + lane, shape.dwords, false);
}

/* The next three functions read the offsets before they load, which may overwrite them. */
INLINE void load_consecutive(const struct plan *plan, struct shape shape)
{
	FOR_EACH_8_LANES (lane, plan->width) {
		const u32 offset = plan->offsets[lane];

		for (u32 part = 0; part < shape.parts; part++)
			transpose_8_lanes((u8 *)(plan->bases[part] + offset),
					  plan->regs[part] + lane, shape.dwords, true);
	}
}

INLINE void load_broadcast(const struct plan *plan, struct shape shape)
{
	FOR_EACH_8_LANES (lane, plan->width) {
		const u32 offset = plan->offsets[lane];

		for (u32 part = 0; part < shape.parts; part++) {
			u32 from[4] = { 0 };

			single_copy_load(from, (u8 *)(plan->bases[part] + offset),
					 shape.dwords * sizeof(u32));
			for (u32 i = 0; i < shape.dwords; i++)
				x8_fill(plan->regs[part] + i * LANES + lane, from[i]);
		}
	}
}

/*
 * If each group of eight lanes reads within eight dwords of its first lane's offset, one load and a
 * permutation serve it. The load may pass the end of LDS, which is harmless because the group's
 * registers follow it.
 */
INLINE bool load_windows(const struct plan *plan, struct shape shape)
{
	const u32 *offsets = plan->offsets;
	u32x8 spread = { 0 };

	if (offsets[HOST_LANES - 1] - offsets[0] >= sizeof(u32x8))
		return false;
	FOR_EACH_8_LANES (lane, plan->width)
		spread |= X8_AT(offsets + lane) - offsets[lane];
	spread &= ~(u32)(sizeof(u32x8) - sizeof(u32));
	if (!x8_is_zero(&spread))
		return false;
	FOR_EACH_8_LANES (lane, plan->width) {
		const u32 offset = offsets[lane];
		const u32x8 indices = (X8_AT(offsets + lane) - offset) / 4;

		for (u32 part = 0; part < shape.parts; part++) {
			for (u32 i = 0; i < shape.dwords; i++)
				x8_pick(plan->regs[part] + i * LANES + lane,
					(u8 *)(plan->bases[part] + offset) + i * sizeof(u32),
					&indices);
		}
	}
	return true;
}

/* The next two functions return false if they have done nothing. */
INLINE bool move_by_8_lanes(const struct plan *plan, struct shape shape)
{
	if (runs_by(plan, shape.dwords * sizeof(u32))) {
		if (shape.loads)
			load_consecutive(plan, shape);
		for (u32 part = 0; part < shape.parts && !shape.loads; part++)
			store_consecutive(plan, shape, part);
		return true;
	}
	if (!shape.loads || !runs_by(plan, 0))
		return false;
	load_broadcast(plan, shape);
	return true;
}

INLINE bool move_by_lanes(const struct plan *plan, struct shape shape)
{
	const u32 width = plan->width;
	vreg offsets;

	if (LANES_WHERE(lane, width, plan->offsets[lane] - plan->lowest > plan->room))
		return false;
	if (plan->in_lds && shape.loads && load_windows(plan, shape))
		return true;
	vreg_copy(offsets, plan->offsets, width);
#pragma GCC unroll 1
	for (u32 part = 0; part < shape.parts; part++)
		move_scattered((struct lane_addresses){ plan->bases[part ? 1 : 0], offsets, NULL },
			       plan->regs[part ? 1 : 0], shape.dwords, shape.loads, width);
	return true;
}

/* Decoded code belongs to one thread, as the TLB does, so an instruction can cache a TLB index. */
INLINE const struct range *find_range(struct tlb *tlb, const struct inst *inst, u64 address,
				      u32 bytes, bool loads)
{
	const enum access access = loads ? ACCESS_READ : ACCESS_WRITE;
	const struct range *range = &tlb->ranges[inst->range_hint];

	if (tlb->strict)
		return NULL;
	if (__builtin_expect(address - range->start >= range->size || !(range->allowed & access),
			     false)) {
		range = address < LDS_APERTURE ? vm_find(tlb, address, access) : NULL;
		if (!range)
			return NULL;
		((struct inst *)inst)->range_hint = range - tlb->ranges;
	}
	return address + bytes <= range->start + range->size ? range : NULL;
}

INLINE void load_scalars(struct wave *wave, const struct inst *inst, u32 dwords)
{
	const u32 bytes = dwords * sizeof(u32);
	const u64 address =
		scalar_address(load_pair(&wave->s[inst->base]), scalar_offset(wave, inst));
	const struct range *range = find_range(wave->tlb, inst, address, bytes, true);

	if (range)
		single_copy_load_all(&wave->s[inst->dst], (void *)(address + range->to_host),
				     bytes);
	else
		inst->slow_path(wave, inst);
}

/* Prefetches for a later execution, since the host's own prefetcher cannot learn the stride. */
INLINE void prefetch(const struct plan *plan, const struct inst *inst, u32 bytes)
{
	const u32 first = plan->bases[0] + plan->offsets[0], stride = first - inst->last_address;

	((struct inst *)inst)->last_address = first;
	if (stride - 1 >= MAX_STRIDE)
		return;
	FOR_EACH_8_LANES (lane, plan->width) {
		for (u32 i = 0; i < HOST_LANES * bytes; i += CACHE_LINE)
			__builtin_prefetch((u8 *)(plan->bases[0] + plan->offsets[lane]) +
					   2 * stride + i);
	}
}

/* A flat address that is in no aperture is a global one. */
INLINE bool plan_global(struct wave *wave, const struct inst *inst, struct shape shape,
			struct plan *out)
{
	const u32 *offsets = wave_at_offset(wave, inst->operand_offsets[0]),
		  *high = offsets + LANES;
	const u32 bytes = shape.dwords * sizeof(u32);
	const u64 base =
		(inst->base == NO_BASE ? join(0, *high) : load_pair(&wave->s[inst->base])) +
		inst->offset;
	const struct range *range;

	if (!wave_all_active(wave) ||
	    (inst->base == NO_BASE && !vreg_is_uniform(high, wave->width)))
		return false;
	range = find_range(wave->tlb, inst, base + offsets[0], bytes, shape.loads);
	if (!range)
		return false;
	*out = (struct plan){ .bases = { base + range->to_host },
			      .regs = { wave_at_offset(wave, inst->operand_offsets[1]) },
			      .offsets = offsets,
			      .lowest = range->start > base ? range->start - base : 0,
			      .width = wave->width };
	out->room = MIN(range->start + range->size - bytes - base, UINT32_MAX) - out->lowest;
	prefetch(out, inst, bytes);
	return true;
}

INLINE bool plan_lds(struct wave *wave, const struct inst *inst, struct shape shape,
		     struct plan *out)
{
	const u32 last = inst->starts[shape.parts - 1];
	const u32 end = MAX(inst->starts[0], last) + shape.dwords * sizeof(u32);

	*out = (struct plan){
		.bases = { (u64)wave->lds + inst->starts[0], (u64)wave->lds + last },
		.regs = { wave_at_offset(wave, inst->operand_offsets[1]),
			  wave_at_offset(wave, inst->operand_offsets[2]) },
		.offsets = wave_at_offset(wave, inst->operand_offsets[0]),
		.room = wave->lds_size - end,
		.width = wave->width,
		.in_lds = true,
	};
	return wave_all_active(wave) && !wave->tlb->strict && end <= wave->lds_size;
}

#define EACH_SCALAR_SIZE(action) action(1) action(2) action(3) action(4) action(8) action(16)

#define SCALAR_HANDLER(dwords) \
	INLINE void scalars_##dwords(struct wave *wave, const struct inst *inst) \
	{ \
		load_scalars(wave, inst, dwords); \
	} \
	CLONE_HANDLER(scalars_##dwords)
EACH_SCALAR_SIZE(SCALAR_HANDLER)

#define BOTH_WAYS(action, space, dwords, parts) \
	action(load_##space##_##dwords##x##parts, space, dwords, parts, true) \
		action(store_##space##_##dwords##x##parts, space, dwords, parts, false)
#define EACH_SHAPE(action) \
	BOTH_WAYS(action, global, 1, 1) \
	BOTH_WAYS(action, global, 2, 1) \
	BOTH_WAYS(action, global, 3, 1) \
	BOTH_WAYS(action, global, 4, 1) \
	BOTH_WAYS(action, lds, 1, 1) \
	BOTH_WAYS(action, lds, 2, 1) \
	BOTH_WAYS(action, lds, 3, 1) \
	BOTH_WAYS(action, lds, 4, 1) \
	BOTH_WAYS(action, lds, 1, 2) \
	BOTH_WAYS(action, lds, 2, 2)

#define ATTEMPT(name, space, move, otherwise, ...) \
	INLINE void name(struct wave *wave, const struct inst *inst) \
	{ \
		const struct shape shape = { __VA_ARGS__ }; \
		struct plan plan; \
\
		if (!plan_##space(wave, inst, shape, &plan)) \
			inst->slow_path(wave, inst); \
		else if (!move(&plan, shape)) \
			otherwise(wave, inst); \
	} \
	CLONE_HANDLER(name)

/* The second attempt is a function of its own, so that the first needs no large frame. */
#define HANDLER(name, space, ...) \
	ATTEMPT(name##_by_lanes, space, move_by_lanes, inst->slow_path, __VA_ARGS__) \
	ATTEMPT(name, space, move_by_8_lanes, BEST(name##_by_lanes), __VA_ARGS__)
EACH_SHAPE(HANDLER) /* NOLINT(bugprone-branch-clone) */

static inst_handler *scalar_load_handler(const struct inst *inst)
{
#define CHOOSE_SIZE(dwords) \
	if (inst->opcode->bytes == dwords * sizeof(u32)) \
		return BEST(scalars_##dwords);
	EACH_SCALAR_SIZE(CHOOSE_SIZE)
	return inst->slow_path;
}

inst_handler *fast_path_handler(struct inst *inst)
{
	const struct shape shape = { inst->opcode->bytes / sizeof(u32), has(inst, PAIR) ? 2 : 1,
				     has(inst, LOADS) };
	const bool lds = inst->encoding == ENC_DS, global = !lds;

	if (inst->encoding == ENC_SMEM)
		return scalar_load_handler(inst);
	inst->operand_offsets[0] = vreg_offset(inst->src[0].reg);
	for (u32 part = 0; part < 2; part++) {
		inst->starts[part] = lds ? lds_offset(inst, part) : 0;
		inst->operand_offsets[1 + part] = vreg_offset(
			shape.loads ? inst->dst + part * shape.dwords : inst->src[1 + part].reg);
	}
#define CHOOSE_SHAPE(name, space, dwords_, parts_, loads_) \
	if (space && shape.dwords == dwords_ && shape.parts == parts_ && shape.loads == loads_) \
		return BEST(name);
	EACH_SHAPE(CHOOSE_SHAPE)
	return inst->slow_path;
}

INLINE bool move_registers(struct wave *wave, const struct inst *inst, u64 address)
{
	const u32 width = wave->width, bytes = inst->opcode->bytes;
	const bool loads = has(inst, LOADS);
	const struct range *range =
		wave_all_active(wave) ? find_range(wave->tlb, inst, address, bytes * width, loads)
				      : NULL;

	for (u32 i = 0; range && i < bytes / sizeof(u32); i++) {
		unaligned_u32 *memory = (unaligned_u32 *)(address + range->to_host) + i * width;

		if (loads)
			transpose(memory, wave->v[inst->dst + i], 1, true, width);
		else
			transpose(memory, wave->v[inst->src[1].reg + i], 1, false, width);
	}
	return range;
}
CLONE_ALL(bool, return, move_registers, (struct wave * wave, const struct inst *inst, u64 address),
	  (wave, inst, address))

bool fast_path_scratch(struct wave *wave, const struct inst *inst, u64 address)
{
	return BEST(move_registers)(wave, inst, address);
}
