#include "alu.h"

#include "evaluate.h"
#include "permute.h"
#include "softgpu/wave/lanes.h"

/* The C type in which a row sees or gives an operand. */
static const enum c_type c_types[] = {
	[TYPE_none] = C_U32, [TYPE_mask] = C_U32, [TYPE_u16] = C_U16,	[TYPE_i16] = C_I16,
	[TYPE_bf16] = C_F32, [TYPE_f16] = C_F32,  [TYPE_f16x2] = C_U32, [TYPE_bf16x2] = C_U32,
	[TYPE_u32] = C_U32,  [TYPE_i32] = C_I32,  [TYPE_f32] = C_F32,	[TYPE_u64] = C_U64,
	[TYPE_i64] = C_I64,  [TYPE_f64] = C_F64,
};

static struct term decode(struct ir *ir, enum type type, struct node *bits)
{
	if (type == TYPE_f16 || type == TYPE_bf16)
		return evaluate_helper(ir, type == TYPE_f16 ? TOKEN_from_half : TOKEN_from_bf16,
				       term_of(C_U32, bits));
	if (type_is_16_bit(type))
		return term_convert(ir, term_of(C_U32, bits), c_types[type]);
	return term_of(type == TYPE_mask ? C_BOOL : c_types[type], bits);
}

static struct term encode(struct ir *ir, enum type type, struct term value)
{
	if (type == TYPE_f16 || type == TYPE_bf16)
		return evaluate_helper(ir, type == TYPE_f16 ? TOKEN_to_half : TOKEN_to_bf16, value);
	if (type == TYPE_mask || type == TYPE_i16)
		return term_convert(ir, value, type == TYPE_mask ? C_BOOL : C_U16);
	return value;
}

enum lowering lower_scalar(struct block *block, const struct entry *entry)
{
	const struct inst *inst = &entry->inst;
	const enum type type = inst->opcode->dst_type;
	const u32 names = row_of(inst->id)->names;
	struct ir *ir = &block->ir;
	struct row_scope scope = { .exec = block_mask(block, REG_EXEC) };
	struct term result;

	for (int i = 0; i < 2; i++) {
		struct node *bits = block_operand(block, &inst->src[i], inst->src[i].wide);

		(&VARIABLE(&scope, a))[i] = bits ? decode(ir, inst->src[i].type, bits) : NO_TERM;
	}
	VARIABLE(&scope, w) = VARIABLE(&scope, pc) =
		term_of(C_U64, ir_constant(ir, entry->end, true));
	if (names & NAME_BIT(scc))
		VARIABLE(&scope, scc) = term_of(C_BOOL, block_scalar(block, SCALAR_SCC, false));
	if (names & NAME_BIT(d))
		VARIABLE(&scope, d) =
			decode(ir, type, block_scalar(block, inst->dst, type_is_64_bit(type)));
	if (names & NAME_BIT(wave_vcc))
		scope.vcc = block_mask(block, REG_VCC);

	result = term_convert(ir, evaluate_row(ir, inst->id, &scope), c_types[type]);
	if (!result.type)
		return NEEDS_HANDLER;
	if (names & (NAME_BIT(swap_exec) | NAME_BIT(swap_low_exec)))
		block_set_scalar(block, REG_EXEC, scope.exec);
	if (type != TYPE_none)
		block_set_scalar(block, inst->dst, result.node);
	if (has(inst, SETS_SCC))
		VARIABLE(&scope, scc) = term_convert(ir, result, C_BOOL);
	if (VARIABLE(&scope, scc).type)
		block_set_scalar(block, SCALAR_SCC, VARIABLE(&scope, scc).node);
	block->taken = scope.taken;
	block->distance = scope.distance;
	return LOWERED;
}

/* This is the formula of struct adjustment. Where no sign is extended, one shift is enough. */
static struct node *adjust(struct ir *ir, struct node *word, struct adjustment how)
{
	struct node *low =
		how.keep <= UINT32_MAX >> how.down
			? ir_with(ir, IR_SHR, word, how.down - how.up)
			: ir_with(ir, IR_SAR, ir_with(ir, IR_SHL, word, how.up), how.down);
	struct node *high = ir_with(ir, IR_AND, ir_with(ir, IR_SHL, word, how.lift), how.keep_high);

	return ir_with(ir, IR_XOR, ir_binary(ir, IR_OR, ir_with(ir, IR_AND, low, how.keep), high),
		       how.invert);
}

/* Returns a source's bits with its modifiers applied, or NULL. DPP may switch lanes off. */
static struct node *fetch(struct block *block, const struct inst *inst, int index,
			  struct node **enabled)
{
	const struct operand *source = &inst->src[index];
	struct ir *ir = &block->ir;
	struct node *words[2] = { NULL }, **top = &words[source->wide];

	if (source->type == TYPE_mask) {
		words[0] = block_operand(block, source, ir->width == LANES);
		return words[0] ? block_lane_bits(block, words[0]) : NULL;
	}
	for (int i = 0; i <= source->wide; i++) {
		if (source->kind == OPERAND_STATUS)
			return NULL;
		words[i] = source->kind == OPERAND_VGPR ? block_vector(block, source->reg + i)
			   : source->kind == OPERAND_SGPR
				   ? block_scalar(block, source->reg + i, false)
				   : ir_word(ir, source->words[i]);
		if (index == 0 && inst->dpp)
			words[i] = lower_dpp(block, inst, words[i], enabled);
	}
	if (inst->adjustments[index].needed) {
		*top = adjust(ir, *top, inst->adjustments[index]);
		if (source->modifiers[0].widen_half)
			*top = decode(ir, TYPE_f16, *top).node;
	}
	return source->wide ? ir_join(ir, words[0], words[1]) : words[0];
}

static struct term flush(struct block *block, const struct inst *inst, enum type type,
			 struct term value, bool is_result)
{
	if (type == TYPE_f32 &&
	    (has(inst, FLUSHES) || lanes_flush(&block->copy, inst, type, is_result)))
		return evaluate_helper(&block->ir, TOKEN_flush_f32, value);
	return type != TYPE_f32 && lanes_flush(&block->copy, inst, type, is_result) ? NO_TERM
										    : value;
}

/* Sets the variables that the loop in lanes.c declares, apart from the sources. */
static void declare(struct block *block, const struct inst *inst, struct row_scope *scope)
{
	const u32 names = row_of(inst->id)->names;
	struct ir *ir = &block->ir;

	VARIABLE(scope, carry) = VARIABLE(scope, high) = term_of(C_U32, ir_word(ir, 0));
	if (names & (NAME_BIT(signs) | NAME_BIT(table)))
		VARIABLE(scope, signs) = VARIABLE(scope, table) =
			term_of(C_U32, ir_word(ir, inst->signs));
	if (names & NAME_BIT(nans))
		VARIABLE(scope, nans) = term_of(C_U32, ir_word(ir, lanes_nan_rule(&block->copy)));
	if (names & NAME_BIT(number))
		VARIABLE(scope, number) = term_of(C_U32, ir_ramp(ir, 1, LANES));
	if (names & NAME_BIT(vcc))
		VARIABLE(scope, vcc) =
			term_of(C_BOOL, block_lane_bits(block, block_mask(block, REG_VCC)));
}

/* Returns the bits of the result, for the lower or the upper half of packed sources. */
static struct term compute(struct block *block, const struct inst *inst, struct row_scope *scope,
			   struct node *const sources[3], u32 shift)
{
	const enum type type = inst->opcode->dst_type;
	struct ir *ir = &block->ir;
	struct term value;

	for (int i = 0; i < 3; i++) {
		const enum type own = inst->src[i].type;

		value = decode(ir, own, ir_with(ir, IR_SHR, sources[i], shift));
		(&VARIABLE(scope, a))[i] = value = flush(block, inst, own, value, false);
		if (!value.type)
			return NO_TERM;
		if (has(inst, IN_WORDS) && sources[i]->wide) {
			(&VARIABLE(scope, a_low))[2 * i] = term_of(C_U32, ir_low(ir, sources[i]));
			(&VARIABLE(scope, a_high))[2 * i] = term_of(C_U32, ir_high(ir, sources[i]));
		}
	}
	value = term_convert(ir, evaluate_row(ir, inst->id, scope), c_types[type]);
	value = encode(ir, type, flush(block, inst, type, value, true));
	if (value.type && has(inst, IN_WORDS))
		value.node = ir_join(ir, ir_low(ir, value.node), VARIABLE(scope, high).node);
	return value;
}

static struct node *apply_dst_sel(struct block *block, const struct inst *inst, struct node *result)
{
	const u32 shift = sel_shift(inst->dst_sel), up = 32 - sel_width(inst->dst_sel);
	const u32 part = UINT32_MAX >> up << shift;
	struct ir *ir = &block->ir;

	if (inst->dst_unused == UNUSED_SEXT)
		return ir_with(ir, IR_SHL, ir_with(ir, IR_SAR, ir_with(ir, IR_SHL, result, up), up),
			       shift);
	result = ir_with(ir, IR_AND, ir_with(ir, IR_SHL, result, shift), part);
	if (inst->dst_unused != UNUSED_PRESERVE)
		return result;
	return ir_binary(ir, IR_OR, result,
			 ir_with(ir, IR_AND, block_vector(block, inst->dst), ~part));
}

static void write_result(struct block *block, const struct inst *inst, struct node *result,
			 struct node *enabled)
{
	struct ir *ir = &block->ir;

	for (int i = 0; i <= result->wide; i++) {
		struct node *word = !result->wide ? result
				    : i		  ? ir_high(ir, result)
						  : ir_low(ir, result);

		if (inst->dst_sel != SEL_DWORD)
			word = apply_dst_sel(block, inst, word);
		if (!ir_is(enabled, UINT32_MAX))
			word = ir_select(ir, enabled, word, block_vector(block, inst->dst + i));
		block_set_vector(block, inst->dst + i, word);
	}
}

static void write_mask(struct block *block, const struct inst *inst, struct node *boolean)
{
	struct node *mask = block_ballot(block, boolean);

	block_set_scalar(block, inst->mask_dst, mask);
	if (inst->writes_exec)
		block_set_scalar(block, REG_EXEC, mask);
}

static bool is_plain(const struct block *block, const struct inst *inst)
{
	const enum type type = inst->opcode->dst_type;
	const u32 mode = block->copy.mode;

	return !inst->clamp && !inst->omod && !inst->to_scalar &&
	       !(type_is_float(type) && field(mode, MODE_ROUNDING + 3, MODE_ROUNDING)) &&
	       !(type == TYPE_f16 && flag(mode, MODE_F16_OVERFLOW)) &&
	       !(type_is_64_bit(type) && inst->dst_sel != SEL_DWORD) &&
	       !(has(inst, CARRIES) && (inst->mask_dst - (REG_EXEC - 1u)) < 3) &&
	       !(inst->dpp && inst->fetch_inactive && block->activity == SOME_ACTIVE);
}

/* Compilers keep the selectors of v_perm_b32 in a register, but they seldom change. */
static struct node *expect_same_selectors(struct block *block, struct entry *entry,
					  struct node *selectors)
{
	const u32 value = wave_scalar(&block->copy, &entry->inst.src[2], false);
	const i32 digest = (i32)(value * 0x9e3779b1) >> 8;
	struct pattern *pattern = entry->patterns;

	if (pattern->kind && pattern->stride != digest)
		pattern->kind = PATTERN_IRREGULAR;
	if (pattern->kind == PATTERN_IRREGULAR)
		return selectors;
	*pattern = (struct pattern){ .kind = PATTERN_WAVE, .stride = digest };
	ir_expect(&block->ir, ir_with(&block->ir, IR_EQUAL, selectors, value));
	return ir_word(&block->ir, value);
}

enum lowering lower_vector(struct block *block, struct entry *entry)
{
	const struct inst *inst = &entry->inst;
	const enum type type = inst->opcode->dst_type;
	struct ir *ir = &block->ir;
	struct node *sources[3], *enabled = ir_word(ir, UINT32_MAX);
	struct row_scope scope = { 0 };
	struct term result, upper;

	if (!is_plain(block, inst))
		return NEEDS_HANDLER;
	if (block->activity == NONE_ACTIVE) {
		if (type == TYPE_mask || has(inst, CARRIES))
			write_mask(block, inst, enabled);
		return LOWERED;
	}
	for (int i = 0; i < 3; i++) {
		sources[i] = fetch(block, inst, i, &enabled);
		if (!sources[i])
			return NEEDS_HANDLER;
	}
	if (inst->id == OP_v_perm_b32 && inst->src[2].kind == OPERAND_SGPR &&
	    !inst->adjustments[2].needed)
		sources[2] = expect_same_selectors(block, entry, sources[2]);
	declare(block, inst, &scope);
	result = compute(block, inst, &scope, sources, 0);
	if (has(inst, PACKED) && type_is_16_bit(type)) {
		upper = term_convert(ir, compute(block, inst, &scope, sources, 16), C_U32);
		result = term_binary(
			ir, '|', result,
			term_binary(ir, TOKEN_SHIFT_LEFT, upper, term_of(C_U32, ir_word(ir, 16))));
	}
	if (!result.type)
		return NEEDS_HANDLER;
	if (type != TYPE_mask)
		write_result(block, inst, result.node, enabled);
	if (has(inst, CARRIES))
		result = term_convert(ir, VARIABLE(&scope, carry), C_BOOL);
	if (type == TYPE_mask || has(inst, CARRIES))
		write_mask(block, inst, ir_binary(ir, IR_AND, result.node, enabled));
	return LOWERED;
}
