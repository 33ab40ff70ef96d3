#include "lanes.h"

#include "element.h"
#include "fp_small.h"
#include "move.h"

/*
 * For each operand type: the C type that an expression sees, and its conversions from and to bits.
 */
#define TYPE(type, seen_as, read, write) \
	typedef seen_as type##_value; \
	INLINE seen_as decode_##type(u64 bits) \
	{ \
		return read(bits); \
	} \
	INLINE u64 encode_##type(seen_as value) \
	{ \
		return write(value); \
	}

TYPE(none, u32, (u32), (u32))
TYPE(mask, u32, (u32), 0 !=)
TYPE(u16, u16, (u16), (u16))
TYPE(i16, i16, (i16), (u16))
TYPE(bf16, f32, from_bf16, to_bf16)
TYPE(f16, f32, from_half, to_half)
TYPE(f16x2, u32, (u32), (u32))
TYPE(bf16x2, u32, (u32), (u32))
TYPE(u32, u32, (u32), (u32))
TYPE(i32, i32, (i32), (u32))
TYPE(f32, f32, as_f32, bits_of_f32)
TYPE(u64, u64, (u64), (u64))
TYPE(i64, i64, (i64), (u64))
TYPE(f64, f64, as_f64, bits_of_f64)

INLINE i64 saturate(enum type type, i64 exact)
{
	switch (type) {
	case TYPE_u16:
		return saturate_u16(exact);
	case TYPE_i16:
		return saturate_i16(exact);
	case TYPE_u32:
		return bound(exact, 0, UINT32_MAX);
	default:
		return bound(exact, INT32_MIN, INT32_MAX);
	}
}

/* Some operations never keep f32 denormals. That is common enough to be built into their loops. */
#define FLUSHED(traits, type, value) \
	__builtin_choose_expr(((traits)&FLUSHES) && TYPE_##type == TYPE_f32, flush_f32(value), \
			      value)

#define MAYBE_UNUSED __attribute__((unused)) const

/*
 * With AVX2 it is faster to join the halves of doubles before the loop, and to split them after it.
 */
#define STAGED(type) (TYPE_##type == TYPE_f64 && in_avx2_clone)
#define STAGE(type, name, regs, loads) \
	__builtin_choose_expr(TYPE_##type == TYPE_f64, \
			      stage(name##_staged, (u32 *)(regs) + half_, loads), (void)0)

INLINE void stage(u64 *doubles, u32 *regs, bool loads)
{
	if (IN_AVX2_CLONE)
		transpose((unaligned_u32 *)doubles, regs, 2, loads, 32);
}

/* The words that hold a source in one lane. */
#define WORDS(type, name) \
	MAYBE_UNUSED u32 name##_low = TYPE_##type == TYPE_none	 ? 0 \
				      : TYPE_##type == TYPE_mask ? LANE_BIT(name##_mask, lane) \
								 : name##_regs[lane], \
			 name##_high = TYPE_##type >= TYPE_u64 ? (name##_regs + LANES)[lane] : 0

#define SOURCE(traits, type, name, shift) \
	MAYBE_UNUSED type##_value name = FLUSHED( \
		traits, type, \
		decode_##type(__builtin_choose_expr(TYPE_##type >= TYPE_u64, \
						    STAGED(type) ? name##_staged[lane - half_] \
								 : join(name##_low, name##_high), \
						    name##_low >> (shift))))

#define EVALUATE(traits, D, A, B, C, shift, encode, expression) \
	({ \
		SOURCE(traits, A, a, shift); \
		SOURCE(traits, B, b, shift); \
		SOURCE(traits, C, c, shift); \
		const D##_value value = expression; \
\
		encode(FLUSHED(traits, D, value)); \
	})

#define PARAMETERS \
	(u32 * dst, const u32 *a_regs, const u32 *b_regs, const u32 *c_regs, \
	 const struct wave *wave, const struct inst *inst)

#define LOOP(traits, D, A, B, C, encode, expression) \
	const u64 c_mask = TYPE_##C == TYPE_mask ? load_pair(c_regs) : 0, a_mask = 0, b_mask = 0; \
	const u64 vcc_mask = load_pair(&wave->s[REG_VCC]); \
	MAYBE_UNUSED u32 mode = wave->mode, signs = inst->signs, table = inst->truth_table; \
	MAYBE_UNUSED enum nan_rule nans = lanes_nan_rule(wave); \
	MAYBE_UNUSED bool saturates = flag(mode, MODE_F16_OVERFLOW); \
	const bool in_avx2_clone = IN_AVX2_CLONE; \
	const u32 width = wave->width; \
	u64 mask = 0; \
\
	FOR_HALVES (width) { \
		_Alignas(64) u64 a_staged[32], b_staged[32], c_staged[32], dst_staged[32]; \
		_Alignas(64) u32 bits[32]; \
\
		STAGE(A, a, a_regs, false); \
		STAGE(B, b, b_regs, false); \
		STAGE(C, c, c_regs, false); \
		FOR_HALF_LANES (lane) { \
			WORDS(A, a); \
			WORDS(B, b); \
			WORDS(C, c); \
			MAYBE_UNUSED u32 vcc = LANE_BIT(vcc_mask, lane), \
					 number = lane_numbers[lane]; \
			u32 carry = 0, high = 0; \
			const u64 result = EVALUATE(traits, D, A, B, C, 0, encode, expression); \
			u32 word = result; \
\
			if (((traits)&PACKED) && TYPE_##D <= TYPE_f16) \
				word |= (u32)EVALUATE(traits, D, A, B, C, 16, encode, expression) \
					<< 16; \
			if (STAGED(D)) \
				dst_staged[lane - half_] = result; \
			else if (TYPE_##D != TYPE_mask) \
				dst[lane] = word; \
			if (TYPE_##D >= TYPE_u64 && !STAGED(D)) \
				(dst + LANES)[lane] = (traits)&IN_WORDS ? high : result >> 32; \
			bits[lane - half_] = -(TYPE_##D == TYPE_mask ? word : carry); \
		} \
		STAGE(D, dst, dst, true); \
		if (TYPE_##D == TYPE_mask || ((traits)&CARRIES)) \
			mask |= (u64)top_bits(bits) << half_; \
	} \
	return mask

#define ENCODE_IN_MODE(value) to_half_rounding(value, field(mode, 3, 2), saturates)

#define CLONE_LANES(name) \
	CLONE_ALL(u64, return, name, PARAMETERS, (dst, a_regs, b_regs, c_regs, wave, inst))

INLINE const u32 *scalar_words(const struct wave *wave, const struct operand *source)
{
	return source->kind == OPERAND_SGPR ? &wave->s[source->reg] : source->words;
}

/* Broadcasts a scalar or a constant into the temporary registers that the fast path reads. */
INLINE void broadcast(struct wave *wave, const struct inst *inst, int index, enum type type)
{
	u32 *regs = wave_at_offset(wave, inst->operand_offsets[index]);
	const u32 *words = scalar_words(wave, &inst->src[index]), width = wave->width;

	if (type <= TYPE_mask || !flag(inst->indirect, index))
		return;
	vreg_fill(regs, words[0], width);
	if (type_is_64_bit(type))
		vreg_fill(regs + LANES, words[1], width);
}

INLINE bool takes_fast_path(const struct wave *wave, enum type result)
{
	return __builtin_expect(
		!wave->nondefault_mode && (result == TYPE_mask || wave_all_active(wave)), true);
}

#define IS_WORD(type) (TYPE_##type >= TYPE_u32 && TYPE_##type <= TYPE_f32)
#define OPERANDS \
	(wave->v[inst->dst], wave_at_offset(wave, inst->operand_offsets[0]), \
	 wave_at_offset(wave, inst->operand_offsets[1]), \
	 wave_at_offset(wave, inst->operand_offsets[2]), wave, inst)

/*
 * 32-bit arithmetic is so short that a call would slow it down, so it is inlined into the handler.
 */
#define FAST_PATH(name, traits, D, A, B, C) \
	INLINE void name##_step(struct wave *wave, const struct inst *inst) \
	{ \
		u64 mask; \
\
		if (!takes_fast_path(wave, TYPE_##D)) \
			return inst->slow_path(wave, inst); \
		mask = IS_WORD(D) && IS_WORD(A) && IN_FAST_CLONE ? name OPERANDS \
								 : SIBLING(name) OPERANDS; \
		if (TYPE_##D == TYPE_mask) \
			lanes_write_mask(wave, inst, mask &wave_exec(wave)); \
		else if ((traits)&CARRIES) \
			wave_set_mask(wave, inst->mask_dst, mask); \
	} \
	CLONE_HANDLER(name##_step) \
	INLINE void name##_broadcasting(struct wave *wave, const struct inst *inst) \
	{ \
		broadcast(wave, inst, 0, TYPE_##A); \
		broadcast(wave, inst, 1, TYPE_##B); \
		broadcast(wave, inst, 2, TYPE_##C); \
		SIBLING(name##_step)(wave, inst); \
	} \
	CLONE_HANDLER(name##_broadcasting)

/* The variants that an opcode has no use for are never referred to, and so never compiled. */
#define VECTOR(name, traits, D, A, B, C, expression) \
	INLINE u64 name PARAMETERS \
	{ \
		LOOP(traits, D, A, B, C, encode_##D, expression); \
	} \
	INLINE u64 name##_saturating PARAMETERS \
	{ \
		LOOP(traits, D, A, B, C, encode_##D, saturate(TYPE_##D, expression)); \
	} \
	__attribute__((cold)) static inline u64 name##_in_mode PARAMETERS \
	{ \
		LOOP(traits, D, A, B, C, ENCODE_IN_MODE, expression); \
	} \
	CLONE_LANES(name) \
	CLONE_LANES(name##_saturating) \
	FAST_PATH(name, traits, D, A, B, C)
#include "isa_rows.h"

INLINE void move_scalar(struct wave *wave, const struct inst *inst)
{
	if (!takes_fast_path(wave, TYPE_u32))
		return inst->slow_path(wave, inst);
	vreg_fill(wave->v[inst->dst], *scalar_words(wave, &inst->src[0]), wave->width);
}
CLONE_HANDLER(move_scalar)

inst_handler *lanes_fast_path(const struct inst *inst)
{
	bool broadcasts = false;

	for (int i = 0; i < 3; i++)
		broadcasts |= flag(inst->indirect, i) && inst->src[i].type != TYPE_mask;
	if (inst->id == OP_v_mov_b32 && broadcasts)
		return BEST(move_scalar);
	switch (inst->id) {
#define VECTOR(name, ...) \
	case OP_##name: \
		return broadcasts ? BEST(name##_broadcasting) : BEST(name##_step);
#include "isa_rows.h"
	default:
		return NULL;
	}
}

lanes_function *lanes_for(enum opcode_id id, bool clamp)
{
	switch (id) {
#define VECTOR(name, traits, ...) \
	case OP_##name: \
		return ((traits)&SATURATES) && clamp ? BEST(name##_saturating) : BEST(name);
#include "isa_rows.h"
	default:
		return NULL;
	}
}

lanes_function *lanes_following_mode(enum opcode_id id)
{
	static lanes_function *const none = NULL;

	switch (id) {
#define VECTOR(name, traits, D, ...) \
	case OP_##name: \
		return TYPE_##D == TYPE_f16 ? name##_in_mode : none;
#include "isa_rows.h"
	default: /* NOLINT(bugprone-branch-clone) */
		return none;
	}
}
