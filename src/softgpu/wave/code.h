/* Runs a wave's code, with the interpreter while it is cold and translated once it is hot. */
#ifndef SOFTGPU_WAVE_CODE_H
#define SOFTGPU_WAVE_CODE_H

#include "wave.h"

/* Each worker has one. A zeroed cache is ready for code_refresh. */
struct code_cache {
	u64 epoch;
	struct decoded_cache *decoded;
	/* Where the last wave began, which is mostly where the next one does. NULL if it is not
	 * known. */
	struct entry *recent;
	/* NULL until some code is hot. */
	struct translator *translator;
};

/*
 * Must precede the waves of another group. Empties the cache if the instruction caches were
 * invalidated, or if it has grown too large.
 */
void code_refresh(struct code_cache *cache);

/*
 * Runs a wave until it leaves WAVE_RUNNING, or for about `limit` instructions. Returns the number
 * of instructions that ran.
 */
u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit);

#endif
