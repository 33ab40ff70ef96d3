/*
 * Tracks undefined values through scalar instructions. Logical operations are followed bit by bit,
 * because a compiler first compares in all lanes and only then masks out the lanes whose values
 * were undefined.
 */
#include "shadow.h"

struct value {
	u64 bits, undefined;
	u16 mark;
};

static struct value of_register(const struct wave *wave, u32 reg, bool wide)
{
	const struct undefined *undefined = &wave->shadow->undefined;
	const u64 kept = wide ? UINT64_MAX : UINT32_MAX;

	return (struct value){ load_pair(&wave->s[reg]) & kept,
			       load_pair(&undefined->bits[reg]) & kept,
			       undefined->scalar_marks[reg + (wide && !undefined->bits[reg])] };
}

static struct value of_source(const struct wave *wave, const struct operand *source)
{
	if (source->kind == OPERAND_SGPR)
		return of_register(wave, source->reg, source->wide);
	return (struct value){ .bits = wave_scalar(wave, source, source->wide) };
}

static void set(struct wave *wave, u32 reg, bool wide, struct value value)
{
	for (u32 i = 0; i <= wide; i++) {
		wave->shadow->undefined.bits[reg + i] = value.undefined >> 32 * i;
		wave->shadow->undefined.scalar_marks[reg + i] = value.mark;
	}
}

/* Returns the value's mark if a comparison of it with 0 is undefined, and otherwise 0. */
static u16 mark_of_test(struct value value)
{
	return value.undefined && !(value.bits & ~value.undefined) ? value.mark : 0;
}

/*
 * Returns the results of a logical operation for the inputs 00, 01, 10 and 11, from the lowest bit
 * up. Returns 0 for any other instruction.
 */
static u32 truth_table(enum opcode_id id, bool *out_sets_exec)
{
#define SAVING(name, table) \
	case OP_s_##name##_saveexec_b32: \
	case OP_s_##name##_saveexec_b64: \
		*out_sets_exec = true; \
		return table
#define LOGIC(name, table) \
	case OP_s_##name##_b32: \
	case OP_s_##name##_b64: \
		return table; \
		SAVING(name, table)
	switch (id) {
		LOGIC(and, 0x8);
		LOGIC(or, 0xe);
		LOGIC(xor, 0x6);
		LOGIC(andn2, 0x4);
		LOGIC(orn2, 0xd);
		LOGIC(nand, 0x7);
		LOGIC(nor, 0x1);
		LOGIC(xnor, 0x9);
		SAVING(andn1, 0x2);
		SAVING(orn1, 0xb);
	case OP_s_not_b32:
	case OP_s_not_b64:
		return 0x3;
	default:
		return 0;
	}
}

/* A bit is undefined if the sources' undefined bits could make it both 0 and 1. */
static struct value apply(u32 table, struct value a, struct value b, bool wide)
{
	const u64 kept = wide ? UINT64_MAX : UINT32_MAX;
	u64 may_be[2] = { 0 };

	for (u32 i = 0; i < 4; i++)
		may_be[flag(table, i)] |= ((i & 2 ? a.bits : ~a.bits) | a.undefined) &
					  ((i & 1 ? b.bits : ~b.bits) | b.undefined);
	return (struct value){ may_be[1] & kept, may_be[0] & may_be[1] & kept,
			       a.undefined ? a.mark : b.mark };
}

static void check_branch(struct wave *wave, const struct inst *inst, u16 mark)
{
	if (mark && wave_exec(wave))
		taint_use(wave, inst, __builtin_ctzll(wave_exec(wave)), mark, "decides a branch");
}

static bool is_wholly_undefined(struct value value)
{
	return (u32)value.undefined == UINT32_MAX;
}

/*
 * Returns whether the instruction leaves SCC alone. The list is not complete, and for one that is
 * missing an undefined SCC is forgotten.
 */
static bool keeps_scc(const struct inst *inst)
{
	return inst->encoding == ENC_SOPP || inst->id == OP_s_movk_i32 ||
	       inst->id == OP_s_mul_i32 ||
	       (inst->opcode->kind == KIND_VECTOR && inst->encoding != ENC_SOPC);
}

static bool gives_scc(const struct inst *inst)
{
	return has(inst, SETS_SCC) || inst->opcode->dst_type == TYPE_mask ||
	       (inst->id >= OP_s_cmp_eq_i32 && inst->id <= OP_s_cmp_lg_u64);
}

static void step_arithmetic(struct wave *wave, const struct inst *inst, struct value a,
			    struct value b, struct value *result)
{
	const bool packs = inst->id >= OP_s_pack_ll_b32_b16 && inst->id <= OP_s_pack_hh_b32_b16;
	const bool moves = inst->id >= OP_s_lshl_b32 && inst->id <= OP_s_lshr_b64 &&
			   shifts_whole_bytes(&inst->src[1]);
	const bool first = is_wholly_undefined(a), second = is_wholly_undefined(b);

	if (packs ? first && second : first || second)
		*result = (struct value){ 0, UINT64_MAX,
					  (first ? a.mark : b.mark) | !(packs || moves) };
	if (!keeps_scc(inst))
		wave->shadow->undefined.scc_mark = gives_scc(inst) ? mark_of_test(*result) : 0;
}

void taint_step_scalar(struct wave *wave, const struct inst *inst)
{
	const struct value a = of_source(wave, &inst->src[0]), b = of_source(wave, &inst->src[1]);
	const bool wide = type_is_64_bit(inst->opcode->dst_type);
	u16 *scc_mark = &wave->shadow->undefined.scc_mark;
	struct value result = { 0 };
	bool sets_exec = false;
	u32 table = truth_table(inst->id, &sets_exec);

	switch (inst->id) {
	case OP_s_cbranch_scc0:
	case OP_s_cbranch_scc1:
		return check_branch(wave, inst, *scc_mark);
	case OP_s_cbranch_vccz:
	case OP_s_cbranch_vccnz:
		return check_branch(wave, inst,
				    mark_of_test(of_register(wave, REG_VCC, wave->width == LANES)));
	case OP_s_mov_b32:
	case OP_s_mov_b64:
		result = a;
		break;
	case OP_s_cselect_b32:
	case OP_s_cselect_b64:
		result = wave->scc ? a : b;
		if (*scc_mark)
			result = (struct value){ 0, UINT64_MAX, *scc_mark | MARK_COMPUTED };
		break;
	case OP_s_movreld_b32:
	case OP_s_movreld_b64:
		return set(wave, (inst->dst + wave->s[REG_M0]) % SCALAR_REGS, inst->src[0].wide, a);
	default:
		if (table) {
			result = apply(table, a, b, wide);
			*scc_mark = mark_of_test(result);
		} else {
			step_arithmetic(wave, inst, a, b, &result);
		}
	}
	if (sets_exec)
		set(wave, inst->dst, wide, b);
	if (inst->opcode->dst_type > TYPE_mask)
		set(wave, sets_exec ? REG_EXEC : inst->dst, wide, result);
	taint_check_exec(wave, inst);
}
