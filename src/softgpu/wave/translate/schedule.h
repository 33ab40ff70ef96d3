/*
 * Puts a block's nodes in order. Runs of uniform nodes alternate with loops over the chunks. A new
 * loop begins only where a node needs all lanes of an earlier one, as a guard does. The main loop
 * comes after the last guard, and writes the registers. Stores may need loops of their own after
 * it.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_SCHEDULE_H
#define SOFTGPU_WAVE_TRANSLATE_SCHEDULE_H

#include "ir.h"

struct plan {
	/* This may be too high, but is 0 only for a node that is not needed. */
	u16 uses;
	/* The number of loops that must come before it. */
	u16 level;
	/* For a varying node, the loop that computes it, plus 1. */
	u16 loop;
	/* For a value, the id of an IR_SET_VGPR that writes it. For that, the id of the next one.
	 */
	u16 write;
	/* Whether the main loop depends on it. */
	bool early;
	/* Whether all its lanes are saved for later, and whether that is before the main loop. */
	bool kept, kept_early;
	bool overwritten;
};

struct schedule {
	u32 section_count, step_count;
	/* Where each section ends in `steps`. The odd ones are loops. */
	u16 ends[IR_MAX_NODES];
	/* Constants, vector registers, addresses, writes of fields and mere views of a value are
	 * not steps. */
	struct node *steps[IR_MAX_NODES];
	struct plan plans[IR_MAX_NODES];
};

/* `taken` is the condition of the block's branch, or NULL. */
void schedule_block(struct schedule *schedule, struct ir *ir, struct node *taken);

/* Returns the uniform comparison that a condition is or negates, which each user then repeats. */
INLINE struct node *comparison_in(struct node *condition)
{
	struct node *inner = ir_is_not(condition) ? condition->in[0] : condition;

	return ir_is_comparison(inner) && !inner->varying ? inner : NULL;
}

/* Returns whether the node reads that operand from memory, where all of its lanes must be. */
INLINE bool reads_from_memory(const struct node *node, int operand)
{
	return operand == 0 ? node->op == IR_LANE || node->op == IR_PERMUTE : ir_is_address(node);
}

#endif
