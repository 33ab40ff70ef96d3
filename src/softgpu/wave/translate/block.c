#include "block.h"

static u32 scalar_offset_in_wave(u32 reg)
{
	return offsetof(struct wave, s) + reg * sizeof(u32);
}

/* Returns what the register held when the block began. */
static struct node *initial_scalar(struct block *block, u32 reg)
{
	struct ir *ir = &block->ir;

	if (reg == SCALAR_SCC)
		return ir_not(
			ir, ir_with(ir, IR_EQUAL, ir_field(ir, offsetof(struct wave, scc), 1), 0));
	if (reg - REG_EXEC < ir->width / 32 && block->activity != SOME_ACTIVE)
		return ir_word(ir, block->activity == ALL_ACTIVE ? UINT32_MAX : 0);
	return ir_field(ir, scalar_offset_in_wave(reg), sizeof(u32));
}

static struct node *initial_vector(struct block *block, u32 reg)
{
	return ir_pair(&block->ir, IR_VGPR, NULL, NULL, reg);
}

void block_begin(struct block *block, const struct wave *wave, u32 chunk_lanes, bool speculates)
{
	memset(block, 0, offsetof(struct block, footprints));
	block->original = wave;
	block->activity = wave_activity(wave);
	block->speculates = speculates;
	ir_reset(&block->ir, wave->width, chunk_lanes);
	block->exec = block_mask(block, REG_EXEC);
	memcpy(&block->copy, wave, offsetof(struct wave, v));
	block->copy.stop = &block->stop;
}

void block_begin_instruction(struct block *block)
{
	block->change_count = 0;
	block->roots_before = block->ir.root_count;
}

void block_undo_instruction(struct block *block)
{
	while (block->change_count--)
		*block->changes[block->change_count].where =
			block->changes[block->change_count].old;
	block->ir.root_count = block->roots_before;
	block->ir.overflowed = false;
	block->taken = NULL;
}

static void change(struct block *block, struct node **where, struct node *value)
{
	block->changes[block->change_count++] = (struct change){ where, *where };
	*where = value;
}

struct node *block_scalar(struct block *block, u32 reg, bool wide)
{
	struct node *low = block->scalars[reg] ? block->scalars[reg] : initial_scalar(block, reg);

	return wide ? ir_join(&block->ir, low, block_scalar(block, reg + 1, false)) : low;
}

void block_set_scalar(struct block *block, u32 reg, struct node *value)
{
	change(block, &block->scalars[reg], value->wide ? ir_low(&block->ir, value) : value);
	if (value->wide)
		change(block, &block->scalars[reg + 1], ir_high(&block->ir, value));
}

struct node *block_operand(struct block *block, const struct operand *operand, bool wide)
{
	if (operand->kind == OPERAND_SGPR)
		return block_scalar(block, operand->reg, wide);
	if (operand->kind == OPERAND_CONSTANT || operand->kind == OPERAND_NONE)
		return ir_constant(&block->ir, operand->constant, wide);
	return NULL;
}

struct node *block_vector(struct block *block, u32 reg)
{
	if (!block->vectors[reg]) {
		block->vectors[reg] = initial_vector(block, reg);
		memcpy(block->copy.v[reg], block->original->v[reg], sizeof(vreg));
	}
	return block->vectors[reg];
}

void block_set_vector(struct block *block, u32 reg, struct node *value)
{
	change(block, &block->vectors[reg], value);
}

static struct node *mask_of(struct ir *ir, struct node *boolean)
{
	u64 bits = 0;

	if (!boolean->varying)
		return ir->width == LANES ? ir_extend(ir, boolean, true) : boolean;
	if (ir_is_not(boolean))
		return ir_not(ir, mask_of(ir, boolean->in[0]));
	if (boolean->op != IR_TABLE)
		return ir_pair(ir, IR_BALLOT, boolean, NULL, 0);
	for (u32 lane = 0; lane < LANES; lane++)
		bits |= (u64)(boolean->table[lane] & 1) << lane;
	return ir_constant(ir, bits, ir->width == LANES);
}

struct node *block_ballot(struct block *block, struct node *boolean)
{
	return ir_binary(&block->ir, IR_AND, mask_of(&block->ir, boolean), block->exec);
}

static struct node *bits_of(struct ir *ir, struct node *mask)
{
	u32 bits[LANES];
	struct node *table;

	if (mask->op != IR_CONSTANT)
		return ir_pair(ir, IR_LANE_BITS, mask, NULL, 0);
	for (u32 lane = 0; lane < LANES; lane++)
		bits[lane] = -flag(mask->immediate.bits, lane);
	table = ir_table(ir, bits);
	table->boolean = true;
	return table;
}

struct node *block_lane_bits(struct block *block, struct node *mask)
{
	struct ir *ir = &block->ir;
	struct node *first;

	if (mask == block->exec)
		return ir_word(ir, UINT32_MAX);
	if (mask->boolean)
		return mask;
	if (mask->op == IR_BALLOT || (mask->op == IR_SIGN_EXTEND && mask->in[0]->boolean))
		return mask->in[0];
	if (mask->op < IR_AND || mask->op > IR_AND_NOT ||
	    (!mask->from_ballot && mask->in[1] != block->exec))
		return bits_of(ir, mask);
	first = block_lane_bits(block, mask->in[0]);
	return ir_binary(ir, mask->op, first, block_lane_bits(block, mask->in[1]));
}

struct node *block_active(struct block *block)
{
	return bits_of(&block->ir, block->exec);
}

struct node *block_active_lane(struct block *block, bool last)
{
	struct ir *ir = &block->ir;
	struct node *exec = block->exec->wide ? block->exec : ir_extend(ir, block->exec, false);

	if (block->activity == ALL_ACTIVE)
		return ir_word(ir, last ? ir->width - 1 : 0);
	return last ? ir_with(ir, IR_XOR, ir_pair(ir, IR_LEADING_ZEROS, exec, NULL, 0), 63)
		    : ir_pair(ir, IR_TRAILING_ZEROS, exec, NULL, 0);
}

/* Instructions use M0, EXEC and FLAT_SCRATCH without naming them, so those are always live. */
static bool must_write(struct block *block, const struct register_set *live, u32 reg)
{
	const bool implicit = (reg >= REG_M0 && reg < REG_NULL) || reg - REG_FLAT_SCRATCH < 2;

	return block->scalars[reg] && (implicit || set_has(live, FIRST_SCALAR_BIT + reg)) &&
	       block->scalars[reg] != initial_scalar(block, reg);
}

static void set_field(struct ir *ir, u32 offset, u32 bytes, struct node *value)
{
	ir_node(ir, IR_SET_FIELD, value, NULL, NULL,
		(union ir_immediate){ .offset = offset, .bytes = bytes });
}

/* A pair is stored at once, or else the host would stall when it next loads the pair. */
static void write_back_scalars(struct block *block, const struct register_set *live)
{
	struct ir *ir = &block->ir;

	for (u32 reg = 0; reg < SCALAR_SCC; reg++) {
		bool wide;

		if (!must_write(block, live, reg))
			continue;
		wide = reg % 2 == 0 && must_write(block, live, reg + 1);
		set_field(ir, scalar_offset_in_wave(reg), sizeof(u32) << wide,
			  block_scalar(block, reg, wide));
		reg += wide;
	}
	if (must_write(block, live, SCALAR_SCC))
		set_field(ir, offsetof(struct wave, scc), 1,
			  ir_with(ir, IR_AND, block->scalars[SCALAR_SCC], 1));
}

void block_write_back(struct block *block, const struct live *vectors,
		      const struct register_set *scalars)
{
	for (u32 reg = 0; reg < ARRAY_SIZE(block->vectors); reg++) {
		struct node *value = block->vectors[reg], *old;

		if (!value || !set_has(&vectors->active, reg))
			continue;
		old = initial_vector(block, reg);
		if (set_has(&vectors->inactive, reg))
			value = ir_select(&block->ir, block_active(block), value, old);
		if (value != old)
			ir_pair(&block->ir, IR_SET_VGPR, value, NULL, reg)->replaced = old;
	}
	write_back_scalars(block, scalars);
}
