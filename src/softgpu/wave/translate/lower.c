#include "lower.h"

#include "access.h"
#include "alu.h"
#include "permute.h"

enum {
	MAX_INSTRUCTIONS = 256,
	/* Where an instruction needs more nodes than this, its handler is about as fast. */
	MAX_NODES_PER_STEP = 192,
	/* The rest are left for writing the registers back. */
	MAX_BLOCK_NODES = IR_MAX_NODES / 2
};

struct lowerer {
	struct block *block;
	struct decoded_cache *decoded;
	struct outline *outline;
	/* The first instruction that is not in the block yet, or NULL if it cannot be fetched. */
	struct entry *entry;
	/* The address of the instruction since which EXEC is not what it was at first, or 0. */
	u64 exec_change;
};

static bool uses_lanes(const struct inst *inst)
{
	return inst->encoding > ENC_SMEM;
}

/* Strict mode must see every access. */
static bool always_needs_handler(const struct block *block, const struct entry *entry)
{
	const struct inst *inst = &entry->inst;
	const enum opcode_kind kind = inst->opcode->kind;

	if (inst->unsupported || entry->needs_handler)
		return true;
	if (kind == KIND_SCALAR)
		return uses_lanes(inst);
	if (!block->speculates || flag(block->copy.mode, MODE_GPR_INDEXING))
		return true;
	if (kind == KIND_MEMORY)
		return block->copy.tlb->strict || !access_is_plain(inst);
	return kind != KIND_WAVE && (kind != KIND_VECTOR || has(inst, FLOAT_DOT));
}

static enum lowering lower_step(struct block *block, struct entry *entry)
{
	const struct inst *inst = &entry->inst;
	struct ir *ir = &block->ir;

	if (always_needs_handler(block, entry))
		return NEEDS_HANDLER;
	if (uses_lanes(inst) && !block_keeps_exec(block))
		return NEEDS_NEW_BLOCK;
	if (inst->opcode->kind == KIND_SCALAR)
		return lower_scalar(block, entry);
	if (inst->opcode->kind == KIND_MEMORY)
		return lower_access(block, entry);
	ir_expect(ir, ir_with(ir, IR_EQUAL, ir_field(ir, offsetof(struct wave, mode), sizeof(u32)),
			      block->copy.mode));
	return inst->opcode->kind == KIND_VECTOR ? lower_vector(block, entry)
						 : lower_crosslane(block, entry);
}

static struct entry *last_step(struct entry *entry)
{
	while (!entry->weight)
		entry++;
	return entry;
}

/* Either all of an instruction's micro-operations are lowered, or none. */
static enum lowering lower_instruction(struct block *block, struct entry *first)
{
	const struct entry *last = last_step(first);
	const u32 footprints = block->footprint_count;

	block_begin_instruction(block);
	for (struct entry *entry = first; entry <= last; entry++) {
		const u32 nodes = block->ir.node_count;
		enum lowering result = lower_step(block, entry);

		if (result == LOWERED &&
		    (block->ir.overflowed || block->ir.node_count - nodes > MAX_NODES_PER_STEP))
			result = NEEDS_HANDLER;
		if (result == LOWERED)
			continue;
		/* That saves trying again, and lets the instruction share a block with other calls.
		 */
		entry->needs_handler |= result == NEEDS_HANDLER && block->speculates &&
					entry->inst.opcode->kind == KIND_VECTOR &&
					!block->copy.nondefault_mode &&
					block->activity == ALL_ACTIVE;
		block->footprint_count = footprints;
		block_undo_instruction(block);
		return result;
	}
	block->copy.pc = last->end;
	for (const struct entry *entry = first; entry <= last && !has(&entry->inst, STORES);
	     entry++)
		entry->inst.run(&block->copy, &entry->inst);
	return LOWERED;
}

static void advance(struct lowerer *lowerer)
{
	struct entry *last = last_step(lowerer->entry);

	lowerer->outline->weight += last->weight;
	lowerer->outline->next.pc = last->end;
	lowerer->entry = decoded_following(lowerer->decoded, &lowerer->block->copy, last);
}

/* A branch that is known not to be taken does not end the block. */
static enum lowering lower_instructions(struct lowerer *lowerer)
{
	struct block *block = lowerer->block;

	while (lowerer->entry && lowerer->outline->weight < MAX_INSTRUCTIONS &&
	       block->ir.node_count < MAX_BLOCK_NODES &&
	       block->ir.table_count < IR_MAX_TABLES / 2) {
		const enum lowering result = lower_instruction(block, lowerer->entry);

		if (result != LOWERED)
			return result;
		if (block_keeps_exec(block))
			lowerer->exec_change = 0;
		else if (!lowerer->exec_change)
			lowerer->exec_change = lowerer->entry->start;
		advance(lowerer);
		if (block->taken && !ir_is(block->taken, 0))
			break;
		block->taken = NULL;
	}
	return LOWERED;
}

/* A scalar instruction may change the mode, and with it what the next one needs. */
static void add_calls(struct lowerer *lowerer)
{
	struct outline *outline = lowerer->outline;
	const enum opcode_id id = lowerer->entry->inst.id;
	bool is_scalar;

	/* These only set the wave's state, which the block does itself. */
	if (id == OP_s_barrier || id == OP_s_endpgm) {
		lowerer->entry->inst.run(&lowerer->block->copy, &lowerer->entry->inst);
		outline->state = lowerer->block->copy.state;
		advance(lowerer);
		return;
	}
	do {
		is_scalar = lowerer->entry->inst.opcode->kind == KIND_SCALAR;
		for (struct entry *entry = lowerer->entry; entry <= last_step(lowerer->entry);
		     entry++)
			outline->calls[outline->call_count++] = entry;
		advance(lowerer);
		while (!is_scalar && lowerer->entry && lowerer->entry->inst.id == OP_s_nop)
			advance(lowerer);
	} while (!is_scalar && lowerer->entry && outline->call_count <= MAX_CALLS - MAX_MICRO_OPS &&
		 always_needs_handler(lowerer->block, lowerer->entry));
}

void lower_block(struct block *block, struct decoded_cache *decoded, struct liveness *liveness,
		 struct entry *entry, struct outline *outline)
{
	struct lowerer lowerer = { block, decoded, outline, entry, 0 };
	struct live live = { 0 }, before_change = { 0 };
	enum lowering result;

	*outline = (struct outline){ .next.pc = entry->start };
	result = lower_instructions(&lowerer);
	if (block->taken) {
		outline->target.pc = outline->next.pc + block->distance * sizeof(u32);
		liveness_add(liveness, block->original, outline->target.pc, &live);
	}
	if (outline->weight && !(block->taken && block->taken->op == IR_CONSTANT))
		liveness_add(liveness, block->original, outline->next.pc, &live);
	if (lowerer.exec_change)
		liveness_add(liveness, block->original, lowerer.exec_change, &before_change);
	block_write_back(block, lowerer.exec_change ? &before_change : &live, &live.active);
	if (result == NEEDS_HANDLER)
		add_calls(&lowerer);
}
