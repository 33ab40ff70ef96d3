#include "quick.h"

#include "move.h"
#include "rows.h"

enum {
	CACHE_LINE = 64,
	/* How far ahead of a consecutive access, in waves, its successors' memory is asked for. */
	LOOK_AHEAD = 4
};

/* Whether a condition holds for any lane. */
#define ANY_LANE(lane, width, condition) (LANES_WHERE(lane, width, condition) != 0)

bool quick_suits(const struct inst *inst)
{
	return inst->opcode->kind == KIND_MEMORY && inst->opcode->bytes >= sizeof(u32) &&
	       !has(inst, ADDS_LANE) && !inst->coherent && !inst->to_lds;
}

#define FOR_EACH_SHAPE(inst, action) \
	switch (2 * (inst)->opcode->bytes / sizeof(u32) + has(inst, LOADS)) { \
	case 2: \
		action(1, false); \
		break; \
	case 3: \
		action(1, true); \
		break; \
	case 4: \
		action(2, false); \
		break; \
	case 5: \
		action(2, true); \
		break; \
	case 6: \
		action(3, false); \
		break; \
	case 7: \
		action(3, true); \
		break; \
	case 8: \
		action(4, false); \
		break; \
	default: \
		action(4, true); \
	}

INLINE void move_in_order(const struct inst *inst, u32 *reg, u8 *memory, u32 width)
{
#define IN_ORDER(dwords, loads) transpose((unaligned_u32 *)memory, reg, dwords, loads, width)
	FOR_EACH_SHAPE(inst, IN_ORDER)
}
CLONE_FOR_SIMD(move_in_order, (const struct inst *inst, u32 *reg, u8 *memory, u32 width),
	       (inst, reg, memory, width))

INLINE void move_apart(const struct inst *inst, u32 *reg, u64 base, const u32 *offsets, u32 width)
{
#define APART(dwords, loads) \
	move_scattered((struct places){ base, offsets, NULL }, reg, dwords, loads, width)
	if (offsets)
		FOR_EACH_SHAPE(inst, APART)
}
CLONE_FOR_SIMD(move_apart,
	       (const struct inst *inst, u32 *reg, u64 base, const u32 *offsets, u32 width),
	       (inst, reg, base, offsets, width))

INLINE u32 *data_of(struct wave *wave, const struct inst *inst)
{
	return wave->v[has(inst, LOADS) ? inst->dst : inst->src[1].reg];
}

INLINE bool is_in_order(const u32 *offsets, u32 bytes, u32 width)
{
	const u32 first = offsets[0];

	return offsets[width - 1] == first + (u64)(width - 1) * bytes &&
	       !ANY_LANE(lane, width, offsets[lane] != first + lane_numbers[lane] * bytes);
}

/* Decoded code belongs to one thread, as the TLB does, so an instruction can keep a note. */
INLINE const struct range *find_range(struct tlb *tlb, const struct inst *inst, u64 address)
{
	const enum access access = has(inst, LOADS) ? ACCESS_READ : ACCESS_WRITE;
	const struct range *range = &tlb->ranges[inst->range_hint];

	if (tlb->watcher)
		return NULL;
	if (address - range->start < range->size && (range->allowed & access))
		return range;
	range = vm_find(tlb, address, access);
	if (range)
		((struct inst *)inst)->range_hint = range - tlb->ranges;
	return range;
}

INLINE const struct range *range_for(struct wave *wave, const struct inst *inst, u64 address)
{
	return wave_exec(wave) == wave->lanes ? find_range(wave->tlb, inst, address) : NULL;
}

bool quick_scalar_load(struct wave *wave, const struct inst *inst, u64 address)
{
	const struct range *range = find_range(wave->tlb, inst, address);
	const u32 bytes = inst->opcode->bytes;
	const u32 *from;

	if (!range || address + bytes > range->start + range->size)
		return false;
	from = (const u32 *)(address + range->to_host);
	if (bytes == sizeof(u32))
		wave->s[inst->dst] = *from;
#pragma GCC unroll 1
	for (u32 i = 0; i < bytes / sizeof(u64) * 2; i += 2)
		store_pair(&wave->s[inst->dst + i], load_pair(from + i));
	return true;
}

INLINE bool reach_global(struct wave *wave, const struct inst *inst)
{
	const u32 *offsets = wave->v[inst->src[0].reg], *high = offsets + LANES;
	const u32 width = wave->width, bytes = inst->opcode->bytes, top = high[0];
	const u64 base = (inst->base == NO_BASE ? join(0, top) : load_pair(&wave->s[inst->base])) +
			 inst->offset;
	const u64 first = base + offsets[0];
	const struct range *range = first < LDS_APERTURE ? range_for(wave, inst, first) : NULL;
	u32 lowest, highest;

	if (!range || first + bytes > range->start + range->size ||
	    (inst->base == NO_BASE && ANY_LANE(lane, width, high[lane] != top)))
		return false;
	lowest = range->start > base ? range->start - base : 0;
	highest = MIN(range->start + range->size - bytes - base, UINT32_MAX);
	if (offsets[width - 1] <= highest && is_in_order(offsets, bytes, width)) {
		u8 *memory = (u8 *)(first + range->to_host);

#pragma GCC unroll 1
		for (u32 ahead = 0; ahead < width * bytes; ahead += CACHE_LINE)
			__builtin_prefetch(memory + LOOK_AHEAD * width * bytes + ahead, 0, 2);
		BEST(move_in_order)(inst, data_of(wave, inst), memory, width);
		return true;
	}
	if (ANY_LANE(lane, width, offsets[lane] - lowest > highest - lowest))
		return false;
	BEST(move_apart)(inst, data_of(wave, inst), base + range->to_host, offsets, width);
	return true;
}
CLONE_ALL(bool, return, reach_global, (struct wave * wave, const struct inst *inst), (wave, inst))

bool quick_global(struct wave *wave, const struct inst *inst)
{
	return BEST(reach_global)(wave, inst);
}

INLINE bool reach_rows(struct wave *wave, const struct inst *inst, u64 address)
{
	const u32 width = wave->width, bytes = inst->opcode->bytes;
	const struct range *range = range_for(wave, inst, address);

	if (!range || address + bytes * width > range->start + range->size)
		return false;
	for (u32 i = 0; i < bytes / sizeof(u32); i++) {
		unaligned_u32 *memory = (unaligned_u32 *)(address + range->to_host) + i * width;

		if (has(inst, LOADS))
			transpose(memory, data_of(wave, inst) + i * LANES, 1, true, width);
		else
			transpose(memory, data_of(wave, inst) + i * LANES, 1, false, width);
	}
	return true;
}
CLONE_ALL(bool, return, reach_rows, (struct wave * wave, const struct inst *inst, u64 address),
	  (wave, inst, address))

bool quick_rows(struct wave *wave, const struct inst *inst, u64 address)
{
	return BEST(reach_rows)(wave, inst, address);
}

/*
 * Neighbouring lanes often read the same dword of LDS, or dwords side by side. If each vector of
 * lanes reads within a vector's length of its first lane's offset, a load and a permutation serve
 * it. The load may pass the end of LDS, where the group's registers are.
 */
#ifdef __x86_64__

#define WINDOWS(suffix, features, vector, any, permute) \
	__attribute__((target(features))) static inline bool load_windows##suffix( \
		u32 *const regs[2], const u8 *const from[2], const u32 *offsets, u32 dwords, \
		u32 width) \
	{ \
		typedef u32 words \
			__attribute__((vector_size(sizeof(vector)), aligned(1), may_alias)); \
		const size_t count = sizeof(vector) / sizeof(u32); \
		words spread = { 0 }; \
		vector beyond; \
\
		_Pragma("GCC unroll 1") for (size_t lane = 0; lane < width; lane += count) \
			spread |= *(const words *)(offsets + lane) - offsets[lane]; \
		beyond = (vector)(spread & ~(u32)(sizeof(vector) - 4)); \
		if (any) \
			return false; \
		_Pragma("GCC unroll 1") for (size_t lane = 0; lane < width; lane += count) \
		{ \
			const u32 start = offsets[lane]; \
			const vector index = \
				(vector)((*(const words *)(offsets + lane) - start) / 4); \
\
			_Pragma("GCC unroll 1") for (size_t i = 0; i < dwords; i++) \
			{ \
				vector window = \
					(vector) * (const words *)(from[0] + start + 4 * i); \
\
				*(words *)(regs[0] + i * LANES + lane) = (words)permute; \
				if (!regs[1]) \
					continue; \
				window = (vector) * (const words *)(from[1] + start + 4 * i); \
				*(words *)(regs[1] + i * LANES + lane) = (words)permute; \
			} \
		} \
		return true; \
	}

WINDOWS(_avx2, AVX2_FEATURES, __m256i, !_mm256_testz_si256(beyond, beyond),
	_mm256_permutevar8x32_epi32(window, index))
WINDOWS(_avx512, AVX512_FEATURES, __m512i, _mm512_test_epi32_mask(beyond, beyond),
	_mm512_permutexvar_epi32(index, window))

#endif

INLINE bool load_windows(u32 *const regs[2], const u8 *const from[2], const u32 *offsets,
			 u32 dwords, u32 width)
{
#ifdef __x86_64__
	if (simd_level_of_clone() == SIMD_AVX512)
		return load_windows_avx512(regs, from, offsets, dwords, width);
	if (simd_level_of_clone() == SIMD_AVX2)
		return load_windows_avx2(regs, from, offsets, dwords, width);
#endif
	return false;
}

INLINE bool reach_lds(struct wave *wave, const struct inst *inst)
{
	const u32 width = wave->width, bytes = inst->opcode->bytes, dwords = bytes / sizeof(u32);
	const u32 unit = has(inst, BY_64) ? 64 * bytes : bytes,
		  *addresses = wave->v[inst->src[0].reg];
	const bool pair = has(inst, PAIR), loads = has(inst, LOADS);
	const u32 starts[2] = { pair ? field(inst->offset, 7, 0) * unit : (u32)inst->offset,
				pair ? field(inst->offset, 15, 8) * unit : 0 };
	const u32 end = MAX(starts[0], starts[1]) + bytes, highest = wave->lds_size - end;
	const u8 *const from[2] = { wave->lds + starts[0], wave->lds + starts[1] };
	u32 *const regs[2] = { data_of(wave, inst),
			       !pair ? NULL
				     : wave->v[loads ? inst->dst + dwords : inst->src[2].reg] };
	bool in_order;
	row offsets;

	if (wave_exec(wave) != wave->lanes || wave->tlb->watcher || end > wave->lds_size ||
	    ANY_LANE(lane, width, addresses[lane] > highest))
		return false;
	if (loads && addresses[7] - addresses[0] < 32 &&
	    load_windows(regs, from, addresses, dwords, width))
		return true;
	/* The first load of a pair may overwrite the addresses. */
	row_copy(offsets, addresses, width);
	in_order = is_in_order(addresses, bytes, width);
	for (int part = 0; part <= pair; part++) {
		if (in_order)
			BEST(move_in_order)
		(inst, regs[part], wave->lds + starts[part] + offsets[0], width);
		else BEST(move_apart)(inst, regs[part], (u64)from[part], offsets, width);
	}
	return true;
}
CLONE_ALL(bool, return, reach_lds, (struct wave * wave, const struct inst *inst), (wave, inst))

bool quick_lds(struct wave *wave, const struct inst *inst)
{
	return BEST(reach_lds)(wave, inst);
}
