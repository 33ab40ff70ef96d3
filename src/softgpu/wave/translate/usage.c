#include "usage.h"

#include "tokens.h"

static void add_reads(struct usage *usage, u32 first, u32 count)
{
	for (u32 bit = first; bit < first + count; bit++)
		usage->reads.words[bit / 64] |= (u64)!set_has(&usage->writes, bit) << bit % 64;
}

static void add_reads_of_any_lane(struct usage *usage, u32 first, u32 count)
{
	add_reads(usage, first, count);
	for (u32 bit = first; bit < first + count; bit++)
		usage->reads_inactive.words[bit / 64] |= 1ull << bit % 64;
}

static void add_writes(struct usage *usage, u32 first, u32 count)
{
	for (u32 bit = first; bit < first + count; bit++)
		usage->writes.words[bit / 64] |= 1ull << bit % 64;
}

static void add_scalar_reads(struct usage *usage, u32 first, u32 count)
{
	add_reads(usage, FIRST_SCALAR_BIT + first, count);
}

static void add_scalar_writes(struct usage *usage, u32 first, u32 count)
{
	add_writes(usage, FIRST_SCALAR_BIT + first, count);
	if (first < REG_EXEC + 2 && first + count > REG_EXEC)
		usage->activates = usage->deactivates = true;
}

static void add_operand(struct usage *usage, const struct operand *operand, u32 count)
{
	if (operand->kind == OPERAND_VGPR)
		add_reads(usage, operand->reg, count);
	if (operand->kind == OPERAND_SGPR)
		add_scalar_reads(usage, operand->reg, count);
	if (operand->kind == OPERAND_STATUS) {
		add_scalar_reads(usage, REG_VCC, 2);
		add_scalar_reads(usage, SCALAR_SCC, 1);
	}
}

static void add_sources(struct usage *usage, const struct inst *inst, u32 width)
{
	for (int i = 0; i < 3; i++) {
		const struct operand *source = &inst->src[i];

		add_operand(usage, source,
			    source->type == TYPE_mask ? width / 32 : 1u + source->wide);
	}
}

static bool is_exec(const struct operand *operand)
{
	return operand->kind == OPERAND_SGPR && operand->reg == REG_EXEC;
}

/* Compilers enter and leave divergent code with these, which switch lanes only on or only off. */
static void refine_exec_change(struct usage *usage, const struct inst *inst)
{
	const bool from_exec = is_exec(&inst->src[0]) || is_exec(&inst->src[1]);

	switch (inst->id) {
	case OP_s_andn2_b32:
	case OP_s_andn2_b64:
		usage->activates &= !is_exec(&inst->src[0]);
		break;
	case OP_s_and_b32:
	case OP_s_and_b64:
		usage->activates &= !from_exec;
		break;
	case OP_s_and_saveexec_b32:
	case OP_s_and_saveexec_b64:
		usage->activates &= inst->dst >= REG_EXEC - 1;
		break;
	case OP_s_or_b32:
	case OP_s_or_b64:
		usage->deactivates &= !from_exec;
		break;
	default:
		break;
	}
}

/* Returns whether a scalar row uses no registers but those that it names. */
static bool is_transparent(const struct inst *inst, u32 names)
{
	const u32 known = NAME_BIT(test) | NAME_BIT(carry_out) | NAME_BIT(overflow_out) |
			  NAME_BIT(swap_exec) | NAME_BIT(swap_low_exec) | NAME_BIT(branch);

	switch (inst->id) {
	case OP_s_sendmsg:
	case OP_s_round_mode:
	case OP_s_denorm_mode:
	case OP_s_barrier_signal:
	case OP_s_barrier_wait:
		return true;
	case OP_s_icache_inv:
	case OP_s_setkill:
		return false;
	default:
		return !(names & NAME_BIT(w)) || (names & known) || inst->encoding >= ENC_SMEM;
	}
}

static void add_scalar(struct usage *usage, const struct inst *inst, u32 width)
{
	const u32 names = row_of(inst->id)->names,
		  words = 1 + type_is_64_bit(inst->opcode->dst_type);
	const u32 swaps = NAME_BIT(swap_exec) | NAME_BIT(swap_low_exec);

	add_sources(usage, inst, width);
	if (names & NAME_BIT(scc))
		add_scalar_reads(usage, SCALAR_SCC, 1);
	if (names & NAME_BIT(wave_vcc))
		add_scalar_reads(usage, REG_VCC, width / 32);
	if (names & NAME_BIT(d))
		add_scalar_reads(usage, inst->dst, words);
	if (inst->opcode->dst_type != TYPE_none)
		add_scalar_writes(usage, inst->dst, words);
	if (has(inst, SETS_SCC) ||
	    names & (swaps | NAME_BIT(test) | NAME_BIT(carry_out) | NAME_BIT(overflow_out)))
		add_scalar_writes(usage, SCALAR_SCC, 1);
	if (names & swaps)
		add_scalar_writes(usage, REG_EXEC, 1);
	refine_exec_change(usage, inst);
	if (!is_transparent(inst, names))
		usage->flow = FLOW_UNKNOWN;
	else if (names & NAME_BIT(branch))
		usage->flow = inst->id == OP_s_branch ? FLOW_JUMPS : FLOW_BRANCHES;
	else if (inst->id == OP_s_endpgm)
		usage->flow = FLOW_ENDS;
}

static void add_vector(struct usage *usage, const struct inst *inst, u32 width)
{
	const enum type type = inst->opcode->dst_type;

	if (inst->dpp)
		add_reads_of_any_lane(usage, inst->src[0].reg, 1 + inst->src[0].wide);
	add_sources(usage, inst, width);
	if (row_of(inst->id)->names & NAME_BIT(vcc))
		add_scalar_reads(usage, REG_VCC, width / 32);
	if (inst->to_scalar) {
		add_scalar_writes(usage, type == TYPE_mask ? SCALAR_SCC : inst->dst, 1);
		return;
	}
	if (type == TYPE_mask || has(inst, CARRIES)) {
		add_scalar_writes(usage, inst->mask_dst, width / 32);
		/* An inactive lane's bit is 0. */
		usage->activates = false;
		usage->deactivates |= inst->writes_exec;
	}
	if (type != TYPE_mask && !inst->dpp &&
	    (inst->dst_sel == SEL_DWORD || inst->dst_unused != UNUSED_PRESERVE))
		add_writes(usage, inst->dst, 1 + type_is_64_bit(type));
}

static void add_crosslane(struct usage *usage, const struct inst *inst, u32 width)
{
	switch (inst->id) {
	case OP_ds_bpermute_b32:
	case OP_ds_permute_b32:
	case OP_ds_swizzle_b32:
		add_operand(usage, &inst->src[0], 1);
		add_operand(usage, &inst->src[1], inst->id != OP_ds_swizzle_b32);
		add_writes(usage, inst->dst, 1);
		break;
	case OP_v_readfirstlane_b32:
	case OP_v_readlane_b32:
	case OP_v_writelane_b32:
		add_reads_of_any_lane(usage, inst->src[0].reg, inst->src[0].kind == OPERAND_VGPR);
		add_sources(usage, inst, width);
		add_scalar_writes(usage, inst->dst, has(inst, TO_SGPR));
		break;
	case OP_v_permlane16_b32:
	case OP_v_permlanex16_b32:
	case OP_v_permlane64_b32:
		add_reads_of_any_lane(usage, inst->src[0].reg, 1);
		add_sources(usage, inst, width);
		break;
	case OP_v_swap_b32:
		add_reads(usage, inst->src[0].reg, 1);
		add_reads(usage, inst->dst, 1);
		break;
	default:
		usage->flow = FLOW_UNKNOWN;
	}
}

static u32 address_registers(const struct inst *inst)
{
	if (inst->encoding == ENC_DS)
		return 1;
	if (inst->space == SPACE_BUFFER || inst->space == SPACE_SCRATCH)
		return inst->indexed + inst->offset_in_vgpr;
	return inst->base == NO_BASE ? 2 : 1;
}

static void add_memory(struct usage *usage, const struct inst *inst)
{
	const u32 dwords = DIV_ROUND_UP(inst->opcode->bytes, sizeof(u32));
	const bool loads = inst->opcode->kind == KIND_MEMORY && has(inst, LOADS);

	if (inst->encoding != ENC_DS && inst->base != NO_BASE)
		add_scalar_reads(usage, inst->base, inst->space == SPACE_BUFFER ? 4 : 2);
	add_operand(usage, &inst->scalar_offset, 1);
	if (inst->encoding == ENC_SMEM) {
		add_scalar_reads(usage, inst->dst, loads ? 0 : 4);
		add_scalar_writes(usage, inst->dst, loads || inst->returns ? dwords : 0);
		return;
	}
	add_operand(usage, &inst->src[0], address_registers(inst));
	add_operand(usage, &inst->src[1], loads ? 0 : dwords);
	add_operand(usage, &inst->src[2], !loads && has(inst, PAIR | TWO_DATA) ? dwords : 0);
	if (has(inst, TRANSPOSES))
		add_reads_of_any_lane(usage, inst->src[0].reg, address_registers(inst));
	else if (has(inst, BLOCK | GDS) || (inst->to_lds && !loads))
		usage->flow = FLOW_UNKNOWN;
	else if (loads && !inst->to_lds && !has(inst, LOW_HALF | HIGH_HALF))
		add_writes(usage, inst->dst, dwords << has(inst, PAIR));
}

/* A and B have up to 8 registers, and a sparse product adds to its destination. */
static void add_matrix(struct usage *usage, const struct inst *inst, u32 width)
{
	add_sources(usage, inst, width);
	for (int i = 0; i < 3; i++) {
		if (inst->src[i].kind == OPERAND_VGPR)
			add_reads_of_any_lane(usage, inst->src[i].reg,
					      i < 2 ? 8 : MAX_OPERAND_REGS);
	}
	add_reads_of_any_lane(usage, inst->dst, has(inst, INDEXED) ? MAX_OPERAND_REGS : 0);
}

void usage_add(struct usage *usage, const struct inst *inst, u32 width)
{
	switch (inst->unsupported ? KIND_UNIMPLEMENTED : inst->opcode->kind) {
	case KIND_SCALAR:
		return add_scalar(usage, inst, width);
	case KIND_VECTOR:
		return add_vector(usage, inst, width);
	case KIND_WAVE:
		return add_crosslane(usage, inst, width);
	case KIND_MEMORY:
	case KIND_ATOMIC:
		return add_memory(usage, inst);
	case KIND_MATRIX:
		return add_matrix(usage, inst, width);
	default:
		usage->flow = FLOW_UNKNOWN;
	}
}
