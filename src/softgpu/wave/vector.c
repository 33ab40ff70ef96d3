/*
 * The stages of the vector ALU around its arithmetic. The operand stage brings sources into
 * registers and applies their modifiers. The result stage applies the output modifiers and writes
 * the active lanes.
 */
#include <fenv.h>

#include "crosslane.h"
#include "dot.h"
#include "fp_small.h"
#include "lanes.h"
#include "units.h"
#include "vreg.h"

/* The bits of a floating-point type's most significant word. */
struct format {
	u32 sign;
	u32 exponent;
	u32 one;
};

static struct format format_of(enum type type)
{
	if (type <= TYPE_bf16x2)
		return (struct format){ HALF_SIGN, HALF_INFINITY, HALF_ONE };
	if (type_is_64_bit(type))
		return (struct format){ 0x80000000, 0x7ff00000, 0x3ff00000 };
	return (struct format){ 0x80000000, 0x7f800000, 0x3f800000 };
}

/* OP_SEL picks halves even among the bytes and nibbles of a dot product's factors. */
static bool has_halves(const struct inst *inst, const struct operand *operand)
{
	if (has(inst, PACKED))
		return type_is_16_bit(operand->type);
	return operand->type == TYPE_f16x2 || operand->type == TYPE_bf16x2 ||
	       (inst->encoding == ENC_VOP3P && operand->type == TYPE_u32);
}

static struct adjustment adjustment_for(const struct inst *inst, const struct operand *operand)
{
	const struct modifiers low = operand->modifiers[0], high = operand->modifiers[1];
	u32 sign = format_of(low.widen_half ? TYPE_f16 : operand->type).sign;
	struct adjustment adjustment = {
		.keep = low.abs ? ~sign : UINT32_MAX,
		.invert = low.neg ? sign : 0,
		.needed = low.sel != SEL_DWORD || low.widen_half || low.abs || low.neg,
	};

	if (low.sel != SEL_DWORD) {
		adjustment.down = 32 - sel_width(low.sel);
		adjustment.up = adjustment.down - sel_shift(low.sel);
		adjustment.keep &= UINT32_MAX >> (low.sign_extend ? 0 : adjustment.down);
	}
	if (has_halves(inst, operand)) {
		adjustment.keep &= UINT16_MAX;
		adjustment.keep_high = (u32)UINT16_MAX << 16;
		adjustment.lift = high.sel == SEL_WORD_1 ? 0 : 16;
		adjustment.invert |= high.neg ? sign << 16 : 0;
		adjustment.needed |= adjustment.lift || high.neg;
	}
	return adjustment;
}

INLINE u32 adjust(u32 word, struct adjustment how)
{
	return (((i32)(word << how.up) >> how.down & how.keep) |
		(word << how.lift & how.keep_high)) ^
	       how.invert;
}

/* A 64-bit operand's modifiers touch only its upper word. */
INLINE u64 adjust_scalar(u64 value, const struct operand *operand, struct adjustment how)
{
	if (operand->wide)
		return join(value, adjust(value >> 32, how));
	value = adjust(value, how);
	return operand->modifiers[0].widen_half ? bits_of_f32(from_half(value)) : value;
}

INLINE const u32 *adjust_registers(const u32 *from, const struct operand *operand,
				   struct adjustment how, u32 *spare, u32 width)
{
	u32 *top = spare;

	if (operand->wide) {
		vreg_copy(spare, from, width);
		from += LANES;
		top += LANES;
	}
	FOR_WAVE_LANES (lane, width)
		top[lane] = adjust(from[lane], how);
	if (operand->modifiers[0].widen_half) {
		FOR_WAVE_LANES (lane, width)
			top[lane] = bits_of_f32(from_half(top[lane]));
	}
	return spare;
}

/* Returns registers that hold a source with its modifiers applied. `spare` has room for two. */
INLINE const u32 *fetch(const struct wave *wave, const struct inst *inst, int index,
			const u32 *regs, u32 *spare)
{
	const struct operand *operand = &inst->src[index];
	u64 value;

	if (!flag(inst->indirect, index))
		return regs;
	if (operand->kind == OPERAND_VGPR)
		return adjust_registers(regs, operand, inst->adjustments[index], spare,
					wave->width);
	value = wave_scalar(wave, operand, operand->wide);
	if (operand->type == TYPE_mask) {
		store_pair(spare, value);
		return spare;
	}
	if (inst->adjustments[index].needed)
		value = adjust_scalar(value, operand, inst->adjustments[index]);
	vreg_fill(spare, value, wave->width);
	if (operand->wide)
		vreg_fill(spare + LANES, value >> 32, wave->width);
	return spare;
}

/* Returns the register that holds the sign and the exponent. */
INLINE u32 *top_register(u32 *regs, enum type type)
{
	return type_is_64_bit(type) ? regs + LANES : regs;
}

/* For f16, this flushes both halves of each word, whether or not the upper one is in use. */
INLINE void flush_denormals(u32 *regs, enum type type, u32 width)
{
	const struct format format = format_of(type);
	const u32 shift = type == TYPE_f16 ? 16 : 0, size = format.sign - 1;
	u32 *top = top_register(regs, type);

	if (top != regs) {
		FOR_WAVE_LANES (lane, width)
			regs[lane] = top[lane] & format.exponent ? regs[lane] : 0;
	}
	FOR_WAVE_LANES (lane, width)
		top[lane] &= ~((top[lane] & format.exponent ? 0 : size) |
			       (top[lane] >> shift & format.exponent ? 0 : size << shift));
}
CLONE_FOR_SIMD(flush_denormals, (u32 * regs, enum type type, u32 width), (regs, type, width))

/* Returns the clamped top word, given whether any bits below it are set. */
INLINE u32 clamp_word(u32 word, bool has_low_bits, struct format format, bool nan_to_zero)
{
	bool is_nan = (word & ~format.sign) + has_low_bits > format.exponent;
	u32 number = word & format.sign ? 0 : MIN(word, format.one);

	return !is_nan ? number : nan_to_zero ? 0 : word;
}

INLINE void clamp_to_unit(u32 *regs, enum type type, bool nan_to_zero, u32 width)
{
	const struct format format = format_of(type);

	if (type == TYPE_f32) {
		FOR_WAVE_LANES (lane, width)
			regs[lane] = clamp_word(regs[lane], false, format, nan_to_zero);
	} else if (type == TYPE_f16) {
		FOR_WAVE_LANES (lane, width)
			regs[lane] = pack(clamp_word((u16)regs[lane], false, format, nan_to_zero),
					  clamp_word(regs[lane] >> 16, false, format, nan_to_zero));
	} else {
		for (u32 lane = 0, *top = regs + LANES; lane < width; lane++) {
			u32 word = clamp_word(top[lane], regs[lane], format, nan_to_zero);

			regs[lane] = word == top[lane] && word != format.one ? regs[lane] : 0;
			top[lane] = word;
		}
	}
}
CLONE_FOR_SIMD(clamp_to_unit, (u32 * regs, enum type type, bool nan_to_zero, u32 width),
	       (regs, type, nan_to_zero, width))

/* The output modifier multiplies by 2, 4 or 0.5, and gives no negative zero. */
static void scale_result(u32 *regs, enum type type, u32 modifier, u32 width)
{
	const f32 factor = modifier == 3 ? 0.5f : 2 * modifier;

	for (u32 lane = 0, *top = regs + LANES; lane < width; lane++) {
		if (type == TYPE_f16) {
			regs[lane] = to_half(from_half(regs[lane]) * factor + 0);
		} else if (type == TYPE_f32) {
			regs[lane] = bits_of_f32(as_f32(regs[lane]) * factor + 0);
		} else {
			u64 bits = bits_of_f64(as_f64(join(regs[lane], top[lane])) * factor + 0);

			regs[lane] = bits;
			top[lane] = bits >> 32;
		}
	}
}

/* Before RDNA 4, it is ignored in IEEE mode and where denormals are kept (the ISA, "Outputs"). */
INLINE bool applies_omod(const struct wave *wave, const struct inst *inst, enum type type)
{
	if (!inst->omod || !type_is_float(type))
		return false;
	return wave->family == FAMILY_RDNA4 ||
	       (lanes_flush(wave, inst, type, true) && !flag(wave->mode, MODE_IEEE));
}

/* Computes the result in any floating-point mode. It may copy sources to `spare` to flush them. */
INLINE u64 compute_in_mode(const struct wave *wave, const struct inst *inst, u32 *result,
			   const u32 *sources[3], vreg spare[3][2])
{
	static const int host_roundings[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	enum type type = inst->opcode->dst_type;
	u32 rounding = wave->mode >> (MODE_ROUNDING + (type == TYPE_f32 ? 0 : 2)) & 3;
	lanes_function *compute = inst->compute;
	u64 bits;

	for (int i = 0; i < 3; i++) {
		if (!lanes_flush(wave, inst, inst->src[i].type, false))
			continue;
		for (int half = 0; half <= inst->src[i].wide; half++)
			vreg_copy(spare[i][half], sources[i] + half * LANES, wave->width);
		sources[i] = (u32 *)spare[i];
		BEST(flush_denormals)((u32 *)spare[i], inst->src[i].type, wave->width);
	}
	if (!type_is_float(type) || has(inst, NEAREST))
		rounding = ROUND_NEAREST;
	if (type == TYPE_f16 && !has(inst, FLOAT_DOT) &&
	    (rounding || flag(wave->mode, MODE_F16_OVERFLOW)))
		compute = lanes_following_mode(inst->id);
	if (rounding)
		fesetround(host_roundings[rounding]);
	bits = compute(result, sources[0], sources[1], sources[2], wave, inst);
	if (rounding)
		fesetround(FE_TONEAREST);
	if (applies_omod(wave, inst, type))
		scale_result(result, type, inst->omod, wave->width);
	if (lanes_flush(wave, inst, type, true) || applies_omod(wave, inst, type))
		BEST(flush_denormals)(result, type, wave->width);
	return bits;
}

/* Moves a result to its part of the register, and returns the bits that are to be written. */
INLINE u32 apply_dst_sel(const struct inst *inst, u32 *result, u32 width)
{
	u32 shift = sel_shift(inst->dst_sel), up = 32 - sel_width(inst->dst_sel);
	u32 part = UINT32_MAX >> up << shift;
	u32 kept = inst->dst_unused == UNUSED_SEXT ? UINT32_MAX : part;

	FOR_WAVE_LANES (lane, width)
		result[lane] = (u32)((i32)(result[lane] << up) >> up) << shift & kept;
	return inst->dst_unused == UNUSED_PRESERVE ? part : UINT32_MAX;
}

INLINE bool gives_mask(const struct inst *inst)
{
	return inst->opcode->dst_type == TYPE_mask || has(inst, CARRIES);
}

/* The features that a handler supports. Each level is compiled without the code for the others. */
enum handler_level {
	/* Sources may have modifiers, and lanes may be off. */
	LEVEL_PLAIN,
	/* Also DPP, clamping, and a result in part of a register. */
	LEVEL_MODIFIERS,
	LEVEL_ANY_MODE
};

INLINE void run_stages(struct wave *wave, const struct inst *inst, enum handler_level level)
{
	const bool any_mode = level == LEVEL_ANY_MODE, whole = level == LEVEL_PLAIN;
	u32 *target = wave_vector(wave, inst->dst, any_mode, INDEXES_DESTINATION);
	const enum type type = inst->opcode->dst_type;
	const u32 width = wave->width;
	u64 lanes = wave_exec(wave), bits;
	vreg spare[3][2], regs[2];
	const u32 *sources[3];
	u32 *result = whole && lanes == wave->lanes ? target : (u32 *)regs, written = UINT32_MAX;

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		bool is_dst = i == 2 && any_mode && has(inst, ACCUMULATES);

		sources[i] = wave_vector(wave, inst->src[i].reg, any_mode,
					 is_dst ? INDEXES_DESTINATION : INDEXES_SOURCE_0 + i);
		if (i == 0 && !whole && inst->dpp) {
			lanes = dpp_apply(wave, inst, sources[0], (u32 *)spare[0]);
			sources[0] = (u32 *)spare[0];
		}
		sources[i] = fetch(wave, inst, i, sources[i], (u32 *)spare[i]);
	}
	bits = any_mode ? compute_in_mode(wave, inst, result, sources, spare)
			: inst->compute(result, sources[0], sources[1], sources[2], wave, inst);
	if (gives_mask(inst))
		lanes_write_mask(wave, inst, bits & lanes);
	if (result == target || type == TYPE_mask)
		return;
	if (!whole && inst->clamp && type_is_float(type))
		BEST(clamp_to_unit)(result, type, flag(wave->mode, MODE_NAN_CLAMPS_TO_ZERO), width);
	if (!whole && inst->dst_sel != SEL_DWORD)
		written = apply_dst_sel(inst, result, width);
	vreg_merge(target, result, written, lanes, width);
	if (type_is_64_bit(type))
		vreg_merge(target + LANES, result + LANES, UINT32_MAX, lanes, width);
}

INLINE void run_in_any_mode(struct wave *wave, const struct inst *inst)
{
	run_stages(wave, inst, LEVEL_ANY_MODE);
}
CLONE_HANDLER(run_in_any_mode)

INLINE void run_with_modifiers(struct wave *wave, const struct inst *inst)
{
	if (wave->nondefault_mode)
		BEST(run_in_any_mode)(wave, inst);
	else
		run_stages(wave, inst, LEVEL_MODIFIERS);
}
CLONE_HANDLER(run_with_modifiers)

INLINE void run_plain(struct wave *wave, const struct inst *inst)
{
	if (wave->nondefault_mode)
		BEST(run_in_any_mode)(wave, inst);
	else
		run_stages(wave, inst, LEVEL_PLAIN);
}
CLONE_HANDLER(run_plain)

/* Computes a scalar float in the lanes of a temporary register, so that every mode applies. */
INLINE void run_to_scalar(struct wave *wave, const struct inst *inst)
{
	const enum type type = inst->opcode->dst_type;
	u32 *result = wave->v[REG_TEMP];
	const u32 *sources[3];
	vreg spare[3][2];
	u64 bits;

	for (int i = 0; i < 3; i++)
		sources[i] = fetch(wave, inst, i, wave->v[inst->src[i].reg], (u32 *)spare[i]);
	bits = compute_in_mode(wave, inst, result, sources, spare);
	if (inst->clamp && type_is_float(type))
		(BEST(clamp_to_unit))(result, type, flag(wave->mode, MODE_NAN_CLAMPS_TO_ZERO),
				      wave->width);
	if (type == TYPE_mask)
		wave->scc = flag(bits, 0);
	else
		wave->s[inst->dst] = type_is_16_bit(type) ? (u16)*result : *result;
}
CLONE_HANDLER(run_to_scalar)

/* Sets the source's offset for the fast path. Returns false if the fast path cannot read it. */
static bool set_operand_offset(struct inst *inst, int index)
{
	const struct operand *source = &inst->src[index];

	if (source->type == TYPE_mask) {
		inst->operand_offsets[index] = offsetof(struct wave, s) / sizeof(u32) + source->reg;
		return source->kind == OPERAND_SGPR;
	}
	inst->operand_offsets[index] =
		vreg_offset(flag(inst->indirect, index) ? REG_TEMP + 1 + 2 * index : source->reg);
	return !inst->adjustments[index].needed && source->kind != OPERAND_STATUS;
}

/* With a floating-point source, clamp only decides which exceptions are signalled. */
static bool can_clamp(const struct opcode *opcode)
{
	return (opcode->traits & SATURATES) || type_is_float(opcode->dst_type) ||
	       type_is_float(opcode->src_types[0]);
}

static void prepare_source(struct inst *inst, int index)
{
	struct adjustment *adjustment = &inst->adjustments[index];
	struct operand *source = &inst->src[index];

	if (source->kind == OPERAND_NONE)
		return;
	*adjustment = adjustment_for(inst, source);
	if (source->kind == OPERAND_CONSTANT && adjustment->needed && source->type != TYPE_mask) {
		source->constant = adjust_scalar(source->constant, source, *adjustment);
		adjustment->needed = false;
	}
	inst->indirect |= (source->kind != OPERAND_VGPR || adjustment->needed) << index;
}

inst_handler *vector_handler(struct inst *inst)
{
	const enum type type = inst->opcode->dst_type;
	bool simple = true;

	if (inst->dpp && !dpp_prepare(inst))
		inst->unsupported = "that DPP control";
	if (inst->clamp && !can_clamp(inst->opcode))
		inst->unsupported = "clamp";
	inst->compute = has(inst, FLOAT_DOT) ? dot_function() : lanes_for(inst->id, inst->clamp);
	for (int i = 0; i < 3; i++) {
		prepare_source(inst, i);
		simple &= set_operand_offset(inst, i);
	}
	if (inst->to_scalar)
		return BEST(run_to_scalar);
	if ((has(inst, FLUSHES) && type == TYPE_f16) || inst->omod)
		return BEST(run_in_any_mode);
	if (inst->dpp || (inst->clamp && type_is_float(type)) || inst->dst_sel != SEL_DWORD)
		return BEST(run_with_modifiers);
	inst->slow_path = BEST(run_plain);
	return simple && !inst->clamp && !has(inst, FLOAT_DOT) ? lanes_fast_path(inst)
							       : inst->slow_path;
}
