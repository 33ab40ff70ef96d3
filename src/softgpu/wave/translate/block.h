/*
 * A block while it is translated: instructions that run in order, with no vector instruction after
 * a change of EXEC. It tracks the value that each register has so far. A copy of the wave runs the
 * same instructions, without their stores, so that the translator can see what addresses they use.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_BLOCK_H
#define SOFTGPU_WAVE_TRANSLATE_BLOCK_H

#include "liveness.h"
#include "softgpu/wave/decoded.h"
#include "wide.h"

/* What becomes of an instruction. With either of the last two, the block ends before it. */
enum lowering {
	LOWERED,
	NEEDS_HANDLER,
	NEEDS_NEW_BLOCK
};

enum {
	MAX_BLOCK_ACCESSES = 128,
	/* No instruction writes more registers. */
	MAX_CHANGES = 24
};

/* The bytes that each lane of an access touches, counted from its address. */
struct footprint {
	const struct node *address;
	i64 start, end;
	bool in_lds, stores;
	u32 pass;
};

struct block {
	const struct wave *original;
	enum activity activity;
	/* Whether guards are allowed. Without them, only scalar instructions can be translated. */
	bool speculates;
	/* Whether lanes read other lanes, so that no loop may skip a chunk of inactive ones. */
	bool needs_all_chunks;
	/* EXEC at the start. */
	struct node *exec;
	/* If the last instruction branches: a boolean, and the distance in words. */
	struct node *taken;
	i64 distance;
	/* The registers that have been read or written. A vector's inactive lanes mean nothing. */
	struct node *scalars[SCALAR_SCC + 1], *vectors[REG_TEMP + TEMP_REGS];
	/* What the present instruction has changed, in case it turns out to need its handler. */
	u32 change_count, roots_before;
	struct change {
		struct node **where, *old;
	} changes[MAX_CHANGES];
	u32 footprint_count;

	struct footprint footprints[MAX_BLOCK_ACCESSES];
	struct ir ir;
	struct stop stop;
	struct wave copy;
};

void block_begin(struct block *block, const struct wave *wave, u32 chunk_lanes, bool speculates);

/* These two enclose an instruction. Unless it is kept, the block forgets all that it did. */
void block_begin_instruction(struct block *block);
void block_undo_instruction(struct block *block);

/* A scalar has one register, or two if it is wide. SCC is a boolean, in SCALAR_SCC. */
struct node *block_scalar(struct block *block, u32 reg, bool wide);
void block_set_scalar(struct block *block, u32 reg, struct node *value);

/* Returns the value of an SGPR or a constant, or NULL for any other operand. */
struct node *block_operand(struct block *block, const struct operand *operand, bool wide);

/* Also brings the register into the copy of the wave. */
struct node *block_vector(struct block *block, u32 reg);
void block_set_vector(struct block *block, u32 reg, struct node *value);

INLINE struct node *block_mask(struct block *block, u32 reg)
{
	return block_scalar(block, reg, block->ir.width == LANES);
}

INLINE bool block_keeps_exec(struct block *block)
{
	return block_mask(block, REG_EXEC) == block->exec;
}

/* These convert between a lane mask and a boolean. Inactive lanes get 0 in a mask only. */
struct node *block_ballot(struct block *block, struct node *boolean);
struct node *block_lane_bits(struct block *block, struct node *mask);

/* Returns the boolean that tells the active lanes from the others. */
struct node *block_active(struct block *block);

/* Returns the number of the first or the last active lane. There must be one. */
struct node *block_active_lane(struct block *block, bool last);

/* Makes the effects that leave the live registers in the wave. */
void block_write_back(struct block *block, const struct live *vectors,
		      const struct register_set *scalars);

#endif
