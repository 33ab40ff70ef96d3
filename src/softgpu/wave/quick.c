#include "quick.h"

#include "move.h"
#include "octet.h"

enum {
	CACHE_LINE = 64,
	/* The longest stride between two executions of an instruction for which we prefetch. */
	LONGEST_STRIDE = 1 << 16
};

/* The constants for which a handler is specialised. A pair of LDS elements has two parts. */
struct shape {
	u32 dwords;
	u32 parts;
	bool loads;
};

/* A lane's host address for a part is that part's base plus the lane's offset. */
struct route {
	u64 bases[2];
	u32 *regs[2];
	const u32 *offsets;
	/* An offset is in bounds if it is at least `lowest` and at most `lowest + room`. */
	u32 lowest, room;
	u32 width;
	bool in_lds;
};

bool quick_suits(const struct inst *inst)
{
	return inst->opcode->kind == KIND_MEMORY && inst->opcode->bytes >= sizeof(u32) &&
	       !has(inst, ADDS_LANE | BUFFERED) && !inst->coherent && !inst->to_lds;
}

/* Checks the bounds, given that the offsets rise by `step` within each group of eight lanes. */
INLINE bool octets_are_in_bounds(const struct route *route, u32 step)
{
	const u32 rise = (OCTET - 1) * step;

	if (route->room < rise)
		return false;
	FOR_OCTETS (lane, route->width) {
		if (route->offsets[lane] - route->lowest > route->room - rise)
			return false;
	}
	return true;
}

INLINE bool runs_by(const struct route *route, u32 step)
{
	return route->offsets[1] - route->offsets[0] == step &&
	       octets_step_by(route->offsets, step, route->width) &&
	       octets_are_in_bounds(route, step);
}

INLINE void store_side_by_side(const struct route *route, struct shape shape, u32 part)
{
	FOR_OCTETS (lane, route->width)
		transpose_octet((u8 *)(route->bases[part] + route->offsets[lane]),
				route->regs[part] + lane, shape.dwords, false);
}

/* The next three functions read the offsets before they load, which may overwrite them. */
INLINE void load_side_by_side(const struct route *route, struct shape shape)
{
	FOR_OCTETS (lane, route->width) {
		const u32 offset = route->offsets[lane];

		for (u32 part = 0; part < shape.parts; part++)
			transpose_octet((u8 *)(route->bases[part] + offset),
					route->regs[part] + lane, shape.dwords, true);
	}
}

INLINE void load_shared(const struct route *route, struct shape shape)
{
	FOR_OCTETS (lane, route->width) {
		const u32 offset = route->offsets[lane];

		for (u32 part = 0; part < shape.parts; part++) {
			u32 from[4];

			single_copy_load(from, (u8 *)(route->bases[part] + offset),
					 shape.dwords * sizeof(u32));
			for (u32 i = 0; i < shape.dwords; i++)
				octet_fill(route->regs[part] + i * LANES + lane, from[i]);
		}
	}
}

/*
 * If each group of eight lanes reads within eight dwords of its first lane's offset, one load and a
 * permutation serve it. The load may pass the end of LDS, which is harmless because the group's
 * registers follow it.
 */
INLINE bool load_windows(const struct route *route, struct shape shape)
{
	const u32 *offsets = route->offsets;
	octet spread = { 0 };

	if (offsets[OCTET - 1] - offsets[0] >= sizeof(octet))
		return false;
	FOR_OCTETS (lane, route->width)
		spread |= OCTET_AT(offsets + lane) - offsets[lane];
	spread &= ~(u32)(sizeof(octet) - sizeof(u32));
	if (!octet_is_zero(&spread))
		return false;
	FOR_OCTETS (lane, route->width) {
		const u32 offset = offsets[lane];
		const octet indices = (OCTET_AT(offsets + lane) - offset) / 4;

		for (u32 part = 0; part < shape.parts; part++) {
			for (u32 i = 0; i < shape.dwords; i++)
				octet_pick(route->regs[part] + i * LANES + lane,
					   (u8 *)(route->bases[part] + offset) + i * sizeof(u32),
					   &indices);
		}
	}
	return true;
}

/* The next two functions return false if they have done nothing. */
INLINE bool move_by_octets(const struct route *route, struct shape shape)
{
	if (runs_by(route, shape.dwords * sizeof(u32))) {
		if (shape.loads)
			load_side_by_side(route, shape);
		for (u32 part = 0; part < shape.parts && !shape.loads; part++)
			store_side_by_side(route, shape, part);
		return true;
	}
	if (!shape.loads || !runs_by(route, 0))
		return false;
	load_shared(route, shape);
	return true;
}

INLINE bool move_by_lanes(const struct route *route, struct shape shape)
{
	const u32 width = route->width;
	row offsets;

	if (LANES_WHERE(lane, width, route->offsets[lane] - route->lowest > route->room))
		return false;
	if (route->in_lds && shape.loads && load_windows(route, shape))
		return true;
	row_copy(offsets, route->offsets, width);
#pragma GCC unroll 1
	for (u32 part = 0; part < shape.parts; part++)
		move_scattered((struct places){ route->bases[part ? 1 : 0], offsets, NULL },
			       route->regs[part ? 1 : 0], shape.dwords, shape.loads, width);
	return true;
}

/* Decoded code belongs to one thread, as the TLB does, so an instruction can cache a TLB index. */
INLINE const struct range *find_range(struct tlb *tlb, const struct inst *inst, u64 address,
				      u32 bytes, bool loads)
{
	const enum access access = loads ? ACCESS_READ : ACCESS_WRITE;
	const struct range *range = &tlb->ranges[inst->range_hint];

	if (tlb->watcher)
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
		inst->general(wave, inst);
}

/* Prefetches for a later execution, since the host's own prefetcher cannot learn the stride. */
INLINE void look_ahead(const struct route *route, const struct inst *inst, u32 bytes)
{
	const u32 first = route->bases[0] + route->offsets[0], stride = first - inst->last_address;

	((struct inst *)inst)->last_address = first;
	if (stride - 1 >= LONGEST_STRIDE)
		return;
	FOR_OCTETS (lane, route->width) {
		for (u32 i = 0; i < OCTET * bytes; i += CACHE_LINE)
			__builtin_prefetch((u8 *)(route->bases[0] + route->offsets[lane]) +
					   2 * stride + i);
	}
}

/* A flat address that is in no aperture is a global one. */
INLINE bool route_global(struct wave *wave, const struct inst *inst, struct shape shape,
			 struct route *out)
{
	const u32 *offsets = wave_place(wave, inst->places[0]), *high = offsets + LANES;
	const u32 bytes = shape.dwords * sizeof(u32);
	const u64 base =
		(inst->base == NO_BASE ? join(0, *high) : load_pair(&wave->s[inst->base])) +
		inst->offset;
	const struct range *range;

	if (!wave_is_whole(wave) || (inst->base == NO_BASE && !row_is_uniform(high, wave->width)))
		return false;
	range = find_range(wave->tlb, inst, base + offsets[0], bytes, shape.loads);
	if (!range)
		return false;
	*out = (struct route){ .bases = { base + range->to_host },
			       .regs = { wave_place(wave, inst->places[1]) },
			       .offsets = offsets,
			       .lowest = range->start > base ? range->start - base : 0,
			       .width = wave->width };
	out->room = MIN(range->start + range->size - bytes - base, UINT32_MAX) - out->lowest;
	look_ahead(out, inst, bytes);
	return true;
}

INLINE bool route_lds(struct wave *wave, const struct inst *inst, struct shape shape,
		      struct route *out)
{
	const u32 last = inst->starts[shape.parts - 1];
	const u32 end = MAX(inst->starts[0], last) + shape.dwords * sizeof(u32);

	*out = (struct route){
		.bases = { (u64)wave->lds + inst->starts[0], (u64)wave->lds + last },
		.regs = { wave_place(wave, inst->places[1]), wave_place(wave, inst->places[2]) },
		.offsets = wave_place(wave, inst->places[0]),
		.room = wave->lds_size - end,
		.width = wave->width,
		.in_lds = true,
	};
	return wave_is_whole(wave) && !wave->tlb->watcher && end <= wave->lds_size;
}

#define EACH_SCALAR_SIZE(action) action(1) action(2) action(4) action(8) action(16)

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
		struct route route; \
\
		if (!route_##space(wave, inst, shape, &route)) \
			inst->general(wave, inst); \
		else if (!move(&route, shape)) \
			otherwise(wave, inst); \
	} \
	CLONE_HANDLER(name)

/* The second attempt is a function of its own, so that the first needs no large frame. */
#define HANDLER(name, space, ...) \
	ATTEMPT(name##_by_lanes, space, move_by_lanes, inst->general, __VA_ARGS__) \
	ATTEMPT(name, space, move_by_octets, BEST(name##_by_lanes), __VA_ARGS__)
EACH_SHAPE(HANDLER) /* NOLINT(bugprone-branch-clone) */

static inst_handler *scalar_load_handler(const struct inst *inst)
{
#define CHOOSE_SIZE(dwords) \
	if (inst->opcode->bytes == dwords * sizeof(u32)) \
		return BEST(scalars_##dwords);
	EACH_SCALAR_SIZE(CHOOSE_SIZE)
	return inst->general;
}

inst_handler *quick_handler(struct inst *inst)
{
	const struct shape shape = { inst->opcode->bytes / sizeof(u32), has(inst, PAIR) ? 2 : 1,
				     has(inst, LOADS) };
	const bool lds = inst->encoding == ENC_DS, global = !lds;

	if (inst->encoding == ENC_SMEM)
		return scalar_load_handler(inst);
	inst->places[0] = place_of_vector(inst->src[0].reg);
	for (u32 part = 0; part < 2; part++) {
		inst->starts[part] = lds ? lds_offset(inst, part) : 0;
		inst->places[1 + part] = place_of_vector(
			shape.loads ? inst->dst + part * shape.dwords : inst->src[1 + part].reg);
	}
#define CHOOSE_SHAPE(name, space, dwords_, parts_, loads_) \
	if (space && shape.dwords == dwords_ && shape.parts == parts_ && shape.loads == loads_) \
		return BEST(name);
	EACH_SHAPE(CHOOSE_SHAPE)
	return inst->general;
}

INLINE bool reach_rows(struct wave *wave, const struct inst *inst, u64 address)
{
	const u32 width = wave->width, bytes = inst->opcode->bytes;
	const bool loads = has(inst, LOADS);
	const struct range *range =
		wave_is_whole(wave) ? find_range(wave->tlb, inst, address, bytes * width, loads)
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
CLONE_ALL(bool, return, reach_rows, (struct wave * wave, const struct inst *inst, u64 address),
	  (wave, inst, address))

bool quick_rows(struct wave *wave, const struct inst *inst, u64 address)
{
	return BEST(reach_rows)(wave, inst, address);
}
