/* Decoded code. Each engine has a cache of its own, so fetching takes no lock. */
#ifndef SOFTGPU_WAVE_CODE_H
#define SOFTGPU_WAVE_CODE_H

#include "wave.h"

enum {
	CODE_BUCKETS = 1024
};

/* Ready for use when zeroed. */
struct code_cache {
	u64 epoch;
	struct code_page *buckets[CODE_BUCKETS];
	/* The newest first. */
	struct code_chunk *chunks;
	u32 chunk_count;
};

/* Forgets what it has decoded, if code has been loaded or unmapped since, or if that is much. */
void code_refresh(struct code_cache *cache);

/* Runs a wave while it is WAVE_RUNNING, to about a number of instructions. Returns their count. */
u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit);

#endif
