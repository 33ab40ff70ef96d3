#include "permute.h"

#include "softgpu/wave/crosslane.h"

/* To learn a fixed permutation, its handler runs on these registers of the wave's copy. */
enum {
	PROBE_SOURCE = REG_TEMP + 1,
	PROBE_RESULT
};

/* Returns the least power of two of aligned chunks within which each chunk's lanes read. */
static u32 reach_of(const struct ir *ir, const u32 sources[LANES])
{
	u32 spread = ir->chunk_lanes - 1;

	for (u32 lane = 0; lane < ir->width; lane++)
		spread |= sources[lane] ^ sources[lane & -ir->chunk_lanes];
	return (2u << (31 - __builtin_clz(spread))) / ir->chunk_lanes;
}

/* Chooses among `count` chunks, from `first` on, by the bits of the source lanes' numbers. */
static struct node *permute_among(struct ir *ir, struct node *value, struct node *sources,
				  u32 reach, u32 first, u32 count)
{
	const u32 bit = count / 2 * ir->chunk_lanes;
	struct node *lower, *upper;

	if (count == 1)
		return ir_node(ir, IR_PERMUTE, value, sources, NULL,
			       (union ir_immediate){ .reach = reach, .chunk = first });
	lower = permute_among(ir, value, sources, reach, first, count / 2);
	upper = permute_among(ir, value, sources, reach, first + count / 2, count / 2);
	return ir_select(ir, ir_with(ir, IR_EQUAL, ir_with(ir, IR_AND, sources, bit), bit), upper,
			 lower);
}

static struct node *permute(struct block *block, struct node *value, struct node *sources,
			    u32 reach)
{
	struct ir *ir = &block->ir;

	if (!value->varying)
		return value;
	block->needs_all_chunks = true;
	return permute_among(ir, ir_keep(ir, value), sources, reach, 0, reach);
}

/* The source register gets each lane's number plus 1, and all lanes are switched on. */
static u64 begin_probe(struct wave *wave)
{
	const u64 exec = wave_exec(wave);

	for (u32 lane = 0; lane < LANES; lane++) {
		wave->v[PROBE_SOURCE][lane] = lane + 1;
		wave->v[PROBE_RESULT][lane] = 0;
	}
	wave_set_mask(wave, REG_EXEC, wave->lanes);
	return exec;
}

/* Permutes as the probe did. A lane gets 0 if it has no source, or an inactive one. */
static struct node *permute_as_probed(struct block *block, struct node *value,
				      struct node **out_valid)
{
	const u32 *probed = block->copy.v[PROBE_RESULT];
	struct ir *ir = &block->ir;
	u32 sources[LANES], valid[LANES];
	struct node *table;

	/* A lane without a source reads what another of its chunk does, to keep the reach small. */
	for (u32 lane = 0; lane < LANES; lane++) {
		u32 other = lane;

		for (u32 i = 0; i < ir->chunk_lanes && !probed[other]; i++)
			other = lane ^ i;
		sources[lane] = probed[other] ? probed[other] - 1 : 0;
		valid[lane] = probed[lane] ? UINT32_MAX : 0;
	}
	table = ir_table(ir, sources);
	*out_valid = ir_binary(ir, IR_AND, ir_table(ir, valid),
			       permute(block, block_active(block), table, reach_of(ir, sources)));
	return ir_binary(ir, IR_AND, permute(block, value, table, reach_of(ir, sources)),
			 *out_valid);
}

struct node *lower_dpp(struct block *block, const struct inst *inst, struct node *word,
		       struct node **out_enabled)
{
	struct wave *wave = &block->copy;
	const u64 exec = begin_probe(wave);
	const u64 enabled = dpp_apply(wave, inst, wave->v[PROBE_SOURCE], wave->v[PROBE_RESULT]);
	struct ir *ir = &block->ir;
	struct node *valid;

	wave_set_mask(wave, REG_EXEC, exec);
	word = permute_as_probed(block, word, &valid);
	*out_enabled = block_lane_bits(block, ir_constant(ir, enabled, ir->width == LANES));
	if (!inst->bound_ctrl)
		*out_enabled = ir_binary(ir, IR_AND, *out_enabled, valid);
	return word;
}

/* The selectors of v_permlane16 must be the same each time. */
static enum lowering lower_fixed(struct block *block, const struct inst *inst)
{
	struct wave *wave = &block->copy;
	struct ir *ir = &block->ir;
	struct inst probe = *inst;
	struct node *result, *valid;
	u64 exec;

	if (inst->id != OP_ds_swizzle_b32 && inst->fetch_inactive && block->activity != ALL_ACTIVE)
		return NEEDS_HANDLER;
	for (int i = 1; i < 3 && inst->id != OP_ds_swizzle_b32; i++) {
		struct node *selectors = block_operand(block, &inst->src[i], false);

		if (!selectors)
			return NEEDS_HANDLER;
		probe.src[i].kind = OPERAND_CONSTANT;
		probe.src[i].constant = wave_scalar(wave, &inst->src[i], false);
		ir_expect(ir, ir_with(ir, IR_EQUAL, selectors, probe.src[i].constant));
	}
	probe.src[0].reg = PROBE_SOURCE;
	probe.dst = PROBE_RESULT;
	exec = begin_probe(wave);
	probe.run(wave, &probe);
	wave_set_mask(wave, REG_EXEC, exec);
	result = permute_as_probed(block, block_vector(block, inst->src[0].reg), &valid);
	if (inst->id != OP_ds_swizzle_b32 && !inst->bound_ctrl)
		result = ir_select(ir, valid, result, block_vector(block, inst->dst));
	block_set_vector(block, inst->dst, result);
	return LOWERED;
}

/* Most shuffles stay within a few chunks, so the reach that has been seen so far is expected. */
static enum lowering lower_bpermute(struct block *block, struct entry *entry)
{
	const struct inst *inst = &entry->inst;
	struct ir *ir = &block->ir;
	const u32 range = bpermute_range(&block->copy);
	struct node *address =
		ir_with(ir, IR_ADD, block_vector(block, inst->src[0].reg), inst->offset);
	struct node *sources =
		ir_binary(ir, IR_OR, ir_with(ir, IR_AND, ir_with(ir, IR_SHR, address, 2), range),
			  ir_with(ir, IR_AND, ir_ramp(ir, 1, LANES), ~range));
	struct node *data =
		ir_binary(ir, IR_AND, block_vector(block, inst->src[1].reg), block_active(block));
	u32 reach = (range + 1) / ir->chunk_lanes, seen[LANES];

	if (sources->op == IR_TABLE) {
		reach = reach_of(ir, sources->table);
	} else if (block->activity == ALL_ACTIVE && sources->varying) {
		struct pattern *pattern = &entry->patterns[ALL_ACTIVE];
		struct node *first = ir_pair(ir, IR_CHUNK_FIRST, sources, NULL, 0);

		for (u32 lane = 0; lane < LANES; lane++)
			seen[lane] =
				(block->copy.v[inst->src[0].reg][lane] + inst->offset) / 4 & range;
		pattern->reach = MAX((u32)pattern->reach, reach_of(ir, seen));
		if (pattern->reach < reach)
			ir_expect_zero(ir,
				       ir_with(ir, IR_AND, ir_binary(ir, IR_XOR, sources, first),
					       -(pattern->reach * ir->chunk_lanes)));
		reach = pattern->reach;
	}
	block_set_vector(block, inst->dst, permute(block, data, sources, reach));
	return LOWERED;
}

static enum lowering lower_one_lane(struct block *block, const struct inst *inst)
{
	struct ir *ir = &block->ir;
	struct node *lane = block_operand(block, &inst->src[1], false), *value;

	if (!lane || (inst->id == OP_v_writelane_b32) == (inst->src[0].kind == OPERAND_VGPR))
		return NEEDS_HANDLER;
	lane = ir_with(ir, IR_AND, lane, ir->width - 1);
	if (inst->id == OP_v_writelane_b32) {
		value = block_operand(block, &inst->src[0], false);
		if (!value || block->activity != ALL_ACTIVE)
			return NEEDS_HANDLER;
		block_set_vector(block, inst->dst,
				 ir_select(ir, ir_binary(ir, IR_EQUAL, ir_ramp(ir, 1, LANES), lane),
					   value, block_vector(block, inst->dst)));
		return LOWERED;
	}
	value = block_vector(block, inst->src[0].reg);
	if (inst->id == OP_v_readfirstlane_b32 && block->activity != NONE_ACTIVE)
		lane = block_active_lane(block, false);
	else if (block->activity != ALL_ACTIVE &&
		 (value->op != IR_VGPR || value->immediate.bits != inst->src[0].reg))
		return NEEDS_NEW_BLOCK;
	block_set_scalar(block, inst->dst, ir_lane(ir, value, lane));
	return LOWERED;
}

enum lowering lower_crosslane(struct block *block, struct entry *entry)
{
	switch (entry->inst.id) {
	case OP_v_readfirstlane_b32:
	case OP_v_readlane_b32:
	case OP_v_writelane_b32:
		return lower_one_lane(block, &entry->inst);
	case OP_ds_swizzle_b32:
	case OP_v_permlane16_b32:
	case OP_v_permlanex16_b32:
		return block->activity == NONE_ACTIVE ? LOWERED : lower_fixed(block, &entry->inst);
	case OP_ds_bpermute_b32:
		return block->activity == NONE_ACTIVE ? LOWERED : lower_bpermute(block, entry);
	default:
		return NEEDS_HANDLER;
	}
}
