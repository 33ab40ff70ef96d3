/*
 * Finds out how a memory instruction's addresses lie, and makes the guards that check this and the
 * bounds once for the whole wave. Accesses that differ only by a constant share their guards.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_ADDRESS_H
#define SOFTGPU_WAVE_TRANSLATE_ADDRESS_H

#include "block.h"

/* Where the lanes of an access find their bytes in the host's memory. */
struct location {
	/* An address node or, if all lanes have the same address, a uniform pointer. */
	struct node *address;
	/* The offset of each element. Only a pair of LDS elements has two. */
	i32 offsets[2];
	/* The distance between one lane's dwords: 4, but more in scratch memory. */
	u32 dword_step;
	/* Whether a lane's bytes must move in one access, since other threads may be using them. */
	bool is_shared;
	/* If inactive lanes must be left out, the boolean of the active ones, or else NULL. */
	struct node *active;
};

/* Returns false if the instruction needs its handler. */
bool locate(struct block *block, struct entry *entry, struct location *out);

#endif
