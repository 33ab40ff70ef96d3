/* Generates a whole block: its entry, its values, its calls of handlers, and its exits. */
#ifndef SOFTGPU_WAVE_TRANSLATE_EMIT_H
#define SOFTGPU_WAVE_TRANSLATE_EMIT_H

#include "block.h"
#include "emitter.h"
#include "site.h"

enum {
	MAX_CALLS = 64
};

/* Where a wave can go after a block. The site is NULL if nothing can be fetched there. */
struct successor {
	struct site *site;
	u64 pc;
};

/* What a block consists of, besides its values. */
struct outline {
	struct site *site;
	/* The number of instructions. */
	u32 weight;
	/* The entries whose handlers run once the registers have been written. */
	u32 call_count;
	const struct entry *calls[MAX_CALLS];
	/* The state in which the last instruction leaves the wave. */
	enum wave_state state;
	/* The next instruction and the target of the branch. */
	struct successor next, target;
};

/*
 * Generates the gate_function through which C calls blocks, and returns the offset of the code
 * through which they return. That must be stored at the start of the arena's data.
 */
u32 emit_gate(struct assembler *as);

/* The emitter must have its assembler, arena and schedule. Returns the offset of the block's entry.
 */
u32 emit_block(struct emitter *emitter, struct block *block, const struct outline *outline);

#endif
