/* What the parts of the code generator share: the fixed registers, and where each value is. */
#ifndef SOFTGPU_WAVE_TRANSLATE_EMITTER_H
#define SOFTGPU_WAVE_TRANSLATE_EMITTER_H

#include "arena.h"
#include "schedule.h"
#include "x86.h"

/* These survive calls. RAX, RCX and RDX are scratch, and loops use the rest. */
#define WAVE_POINTER RBX
#define DATA_POINTER RBP
/* The first lane of the present chunk, and the lanes between which the loops run. */
#define LANE R12
#define FIRST_LANE R14
#define END_LANE R15
/* How many more instructions the wave may run. */
#define BUDGET R13

#define IN_WAVE(member) \
	x86_memory(WAVE_POINTER, offsetof(struct wave, member), sizeof(((struct wave *)0)->member))

/* An IR_TRANSLATE whose range may not be the last one's. The code for that follows the block. */
struct miss {
	const struct node *node;
	u32 slot, jumps[3], resume;
};

struct emitter {
	struct assembler as;
	const struct ir *ir;
	const struct schedule *schedule;
	struct arena *arena;
	struct tlb *tlb;
	/* Whether loops run from FIRST_LANE to END_LANE, and not over the whole wave. */
	bool skips_chunks;
	/* The offset of the code to which a failing guard jumps. */
	u32 failure;
	/* The counter of the block's runs. */
	struct x86_operand runs;
	u32 frame_size;
	/* A uniform value that is in RAX, and whether it is nowhere else. */
	const struct node *in_rax;
	bool unsaved;
	u32 miss_count;
	struct miss misses[IR_MAX_NODES / 4];
	/* The memory that has each value or, for a varying one, its present chunk. */
	struct x86_operand places[IR_MAX_NODES];
};

INLINE u32 bytes_of_node(const struct node *node)
{
	return node->wide ? sizeof(u64) : sizeof(u32);
}

/* Returns memory in the frame, aligned to its size or to a cache line. */
INLINE struct x86_operand frame_slot(struct emitter *emitter, u32 bytes)
{
	const u32 alignment = MIN(bytes, 64);

	emitter->frame_size = DIV_ROUND_UP(emitter->frame_size, alignment) * alignment + bytes;
	return x86_memory(DATA_POINTER, emitter->frame_size - bytes, MIN(bytes, 64));
}

#endif
