/*
 * The vector ALU around its arithmetic: a stage that brings operands into rows and applies their
 * modifiers, and a stage that applies the result's and writes the lanes that are switched on.
 */
#include "crosslane.h"
#include "lanes.h"
#include "real.h"
#include "units.h"

/* The bits of a floating-point type's most significant word. */
struct format {
	u32 sign;
	u32 exponent;
	u32 one;
};

static struct format format_of(enum type type)
{
	if (type_is_16_bit(type))
		return (struct format){ HALF_SIGN, HALF_INFINITY, HALF_ONE };
	if (type_is_64_bit(type))
		return (struct format){ 0x80000000, 0x7ff00000, 0x3ff00000 };
	return (struct format){ 0x80000000, 0x7f800000, 0x3f800000 };
}

INLINE void expand_mask(u64 mask, u32 *to)
{
	FOR_ALL_LANES (lane)
		to[lane] = (lane < 32 ? (u32)mask : (u32)(mask >> 32)) >> lane % 32 & 1;
}

INLINE u64 compress_mask(const u32 *from)
{
	u32 low = 0, high = 0;

	for (u32 lane = 0; lane < 32; lane++) {
		low |= from[lane] << lane;
		high |= (from + 32)[lane] << lane;
	}
	return join(low, high);
}

INLINE void broadcast(u32 value, u32 *to)
{
	FOR_ALL_LANES (lane)
		to[lane] = value;
}

INLINE void write_row(u32 *to, const u32 *from, u64 lanes)
{
	row enabled;

	if (lanes == ALL_LANES) {
		FOR_ALL_LANES (lane)
			to[lane] = from[lane];
		return;
	}
	expand_mask(lanes, enabled);
	FOR_ALL_LANES (lane)
		to[lane] ^= (to[lane] ^ from[lane]) & -enabled[lane];
}

INLINE const u32 *fetch(const struct wave *wave, const struct operand *operand, u32 *spare)
{
	u64 value;

	if (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_NONE)
		return wave->v[operand->reg];
	value = wave_scalar(wave, operand, operand->wide);
	if (operand->type == TYPE_mask) {
		expand_mask(value, spare);
		return spare;
	}
	broadcast(value, spare);
	if (operand->wide)
		broadcast(value >> 32, spare + LANES);
	return spare;
}

/* Lanes that are switched off get 0. */
INLINE void write_mask(struct wave *wave, const struct inst *inst, const u32 *bits, u64 lanes)
{
	u64 mask = compress_mask(bits) & lanes;

	store_pair(&wave->s[inst->mask_dst], mask);
	if (inst->writes_exec)
		store_pair(&wave->s[REG_EXEC], mask);
}

INLINE bool result_is_wide(const struct opcode *opcode)
{
	return type_is_64_bit(opcode->dst_type) ||
	       ((opcode->traits & PACKED) && !type_is_16_bit(opcode->dst_type));
}

INLINE void write_result(u32 *to, const struct opcode *opcode, const u32 *result, u64 lanes)
{
	write_row(to, result, lanes);
	if (result_is_wide(opcode))
		write_row(to + LANES, result + LANES, lanes);
}

INLINE u32 part_width(enum part part)
{
	return part < PART_WORD_0 ? 8 : 16;
}

INLINE u32 part_shift(enum part part)
{
	return part < PART_WORD_0 ? 8 * part : 16 * (part - PART_WORD_0);
}

/* The row that holds the sign and the exponent. */
INLINE u32 *top_row(u32 *rows, enum type type)
{
	return type_is_64_bit(type) ? rows + LANES : rows;
}

INLINE void flush_denormals(u32 *rows, enum type type)
{
	struct format format = format_of(type);
	u32 *top = top_row(rows, type);

	if (top != rows) {
		FOR_ALL_LANES (lane)
			rows[lane] = top[lane] & format.exponent ? rows[lane] : 0;
	}
	FOR_ALL_LANES (lane)
		top[lane] &= top[lane] & format.exponent ? UINT32_MAX : format.sign;
}
CLONE_FOR_SIMD(flush_denormals, (u32 * rows, enum type type), (rows, type))

static void clamp_to_unit(u32 *rows, enum type type, bool nan_to_zero)
{
	struct format format = format_of(type);
	u32 *top = top_row(rows, type);

	for (u32 lane = 0; lane < LANES; lane++) {
		u32 value = top[lane];
		bool has_low_bits = top != rows && rows[lane];
		bool is_nan = (value & ~format.sign) + has_low_bits > format.exponent;

		if (value < format.one || (is_nan && !nan_to_zero))
			continue;
		rows[lane] = 0;
		top[lane] = is_nan || (value & format.sign) ? 0 : format.one;
	}
}

INLINE bool flushes(const struct wave *wave, const struct opcode *opcode, enum type type,
		    bool is_result)
{
	u32 keeps = (type == TYPE_f32 ? MODE_DENORMALS_32 : MODE_DENORMALS_16_64) + is_result;

	if (!type_is_float(type) || ((opcode->traits & RAW) && !is_result))
		return false;
	return !flag(wave->mode, keeps) || (type == TYPE_f16 && (opcode->traits & FLUSHES));
}

static bool is_modified(struct modifiers modifiers)
{
	return modifiers.part != PART_DWORD || modifiers.widen_half || modifiers.abs ||
	       modifiers.neg;
}

INLINE const u32 *modify(const u32 *from, enum type type, struct modifiers modifiers, bool flush,
			 u32 *spare)
{
	if (modifiers.part == PART_NEXT_DWORD) {
		from += LANES;
	} else if (modifiers.part != PART_DWORD) {
		u32 down = 32 - part_width(modifiers.part), up = down - part_shift(modifiers.part);
		u32 keep = modifiers.sign_extend ? UINT32_MAX : UINT32_MAX >> down;

		FOR_ALL_LANES (lane)
			spare[lane] = (i32)(from[lane] << up) >> down & keep;
		from = spare;
	}
	if (modifiers.widen_half) {
		FOR_ALL_LANES (lane)
			spare[lane] = bits_of_f32(from_half(from[lane]));
		from = spare;
	}
	if (modifiers.abs || modifiers.neg || flush) {
		u32 sign = format_of(type).sign;
		u32 keep = modifiers.abs ? ~sign : UINT32_MAX, invert = modifiers.neg ? sign : 0;
		u32 *top = top_row(spare, type);
		const u32 *old_top = from + (top - spare);

		if (top != spare) {
			FOR_ALL_LANES (lane)
				spare[lane] = from[lane];
		}
		FOR_ALL_LANES (lane)
			top[lane] = (old_top[lane] & keep) ^ invert;
		if (flush)
			BEST(flush_denormals)(spare, type);
		from = spare;
	}
	return from;
}

INLINE void place_part(const struct inst *inst, u32 *result, const u32 *old)
{
	u32 shift = part_shift(inst->dst_part), up = 32 - part_width(inst->dst_part);
	u32 part = UINT32_MAX >> up << shift;
	u32 from_new = inst->dst_rest == REST_SIGN ? UINT32_MAX : part;
	u32 from_old = inst->dst_rest == REST_PRESERVED ? ~part : 0;

	FOR_ALL_LANES (lane) {
		u32 extended = (i32)(result[lane] << up) >> up;

		result[lane] = (extended << shift & from_new) | (old[lane] & from_old);
	}
}

/* What in the mode would make the result differ from the one that we can give, or NULL. */
static const char *obstacle_in_mode(const struct wave *wave, const struct inst *inst)
{
	enum type type = inst->opcode->dst_type;

	if (!type_is_float(type))
		return NULL;
	if (wave->mode >> (MODE_ROUNDING + (type == TYPE_f32 ? 0 : 2)) & 3)
		return "a rounding mode other than to nearest";
	if (type == TYPE_f16 && flag(wave->mode, MODE_F16_OVERFLOW))
		return "saturating f16 overflow";
	/* It is ignored in IEEE mode and where denormals are kept (the ISA, "Instruction Outputs").
	 */
	if (inst->output_scale && !flag(wave->mode, MODE_IEEE) &&
	    flushes(wave, inst->opcode, type, true))
		return "an output modifier";
	return NULL;
}

/* With a real source, clamp only decides which exceptions are signalled. */
static bool can_clamp(const struct opcode *opcode)
{
	return (opcode->traits & SATURATES) || type_is_float(opcode->dst_type) ||
	       type_is_float(opcode->src_types[0]);
}

/* The usual mode gets a copy of its own, in which all that depends on the mode folds away. */
INLINE void run_stages(struct wave *wave, const struct inst *inst, bool unusual)
{
	const struct opcode *opcode = inst->opcode;
	const char *obstacle = unusual ? obstacle_in_mode(wave, inst) : NULL;
	u32 *target = wave_vector(wave, inst->dst, unusual, INDEXES_DESTINATION);
	u32 passes = opcode->traits & PACKED ? 2 : 1;
	u64 exec = wave_exec(wave), written = exec;
	row fetched[3][2], modified[3][2], result[2], carry;
	struct lanes lanes = {
		.carry = carry,
		.vcc = wave_vcc(wave),
		.saturate = inst->clamp,
		.ieee = flag(wave->mode, MODE_IEEE),
	};
	const u32 *sources[3];

	if (obstacle) {
		wave_lacks(wave, inst, obstacle);
		return;
	}
	for (int i = 0; i < 3; i++) {
		const struct operand *source = &inst->src[i];
		bool is_dst = i == 2 && (opcode->traits & ACCUMULATES);

		sources[i] =
			source->kind == OPERAND_VGPR
				? wave_vector(wave, source->reg, unusual,
					      is_dst ? INDEXES_DESTINATION : INDEXES_SOURCE_0 + i)
				: fetch(wave, source, (u32 *)fetched[i]);
	}
	if (inst->dpp) {
		for (int half = 0; half <= inst->src[0].wide; half++)
			written =
				dpp_apply(inst, exec, sources[0] + half * LANES, fetched[0][half]);
		sources[0] = (u32 *)fetched[0];
	}

	for (u32 pass = 0; pass < passes; pass++) {
		for (int i = 0; i < 3 && inst->src[i].kind != OPERAND_NONE; i++) {
			const struct operand *source = &inst->src[i];

			lanes.src[i] = modify(sources[i], source->type, source->modifiers[pass],
					      unusual && flushes(wave, opcode, source->type, false),
					      (u32 *)modified[i]);
		}
		lanes.dst = (u32 *)result + pass * LANES;
		lanes.second = pass;
		inst->compute(&lanes);
		if (unusual && flushes(wave, opcode, opcode->dst_type, true))
			BEST(flush_denormals)(lanes.dst, opcode->dst_type);
		if (inst->clamp && type_is_float(opcode->dst_type))
			clamp_to_unit(lanes.dst, opcode->dst_type,
				      flag(wave->mode, MODE_NAN_CLAMPS_TO_ZERO));
	}

	if (opcode->dst_type == TYPE_mask) {
		write_mask(wave, inst, result[0], written);
		return;
	}
	if (passes == 2 && !result_is_wide(opcode)) {
		FOR_ALL_LANES (lane)
			result[0][lane] = pack(result[0][lane], result[1][lane]);
	}
	if (inst->dst_part != PART_DWORD)
		place_part(inst, result[0], target);
	write_result(target, opcode, (u32 *)result, written);
	if (opcode->traits & CARRIES)
		write_mask(wave, inst, carry, written);
}

INLINE void run_in_any_mode(struct wave *wave, const struct inst *inst)
{
	run_stages(wave, inst, true);
}
CLONE_HANDLER(run_in_any_mode)

INLINE void run_modified(struct wave *wave, const struct inst *inst)
{
	if (wave->unusual_mode)
		BEST(run_in_any_mode)(wave, inst);
	else
		run_stages(wave, inst, false);
}
CLONE_HANDLER(run_modified)

/* For an instruction with no modifiers. With all lanes on, it computes into its destination. */
INLINE void run_plain(struct wave *wave, const struct inst *inst)
{
	const struct opcode *opcode = inst->opcode;
	bool compares = opcode->dst_type == TYPE_mask;
	u64 exec = wave_exec(wave);
	row fetched[3][2], result[2], carry;
	struct lanes lanes;

	if (wave->unusual_mode) {
		BEST(run_in_any_mode)(wave, inst);
		return;
	}
	lanes = (struct lanes){
		.src = { fetch(wave, &inst->src[0], (u32 *)fetched[0]),
			 fetch(wave, &inst->src[1], (u32 *)fetched[1]),
			 fetch(wave, &inst->src[2], (u32 *)fetched[2]) },
		.dst = exec == ALL_LANES && !compares ? wave->v[inst->dst] : (u32 *)result,
		.carry = carry,
		.vcc = wave_vcc(wave),
		.ieee = flag(wave->mode, MODE_IEEE),
	};
	inst->compute(&lanes);
	if (compares)
		write_mask(wave, inst, result[0], exec);
	else if (exec != ALL_LANES)
		write_result(wave->v[inst->dst], opcode, (u32 *)result, exec);
	if (opcode->traits & CARRIES)
		write_mask(wave, inst, carry, exec);
}
CLONE_HANDLER(run_plain)

inst_handler *vector_handler(struct inst *inst)
{
	const struct opcode *opcode = inst->opcode;
	bool modified = inst->dpp || inst->clamp || inst->dst_part != PART_DWORD ||
			(opcode->traits & PACKED);

	if (inst->dpp && !dpp_is_known(inst->dpp_control))
		inst->obstacle = "that DPP control";
	if (inst->clamp && !can_clamp(opcode))
		inst->obstacle = "clamp";
	inst->compute = lanes_for(inst->id);
	if (inst->output_scale || ((opcode->traits & FLUSHES) && opcode->dst_type == TYPE_f16))
		return BEST(run_in_any_mode);
	for (int i = 0; i < 3; i++)
		modified |=
			inst->src[i].kind != OPERAND_NONE && is_modified(inst->src[i].modifiers[0]);
	return modified ? BEST(run_modified) : BEST(run_plain);
}
