/* The cache of decoded instructions. Each worker has its own, so fetching takes no lock. */
#ifndef SOFTGPU_WAVE_CODE_H
#define SOFTGPU_WAVE_CODE_H

#include "wave.h"

enum {
	CODE_BUCKETS = 1024
};

/* A zeroed cache is empty and ready for use. */
struct code_cache {
	u64 epoch;
	struct code_page *buckets[CODE_BUCKETS];
	/* The newest first. */
	struct code_chunk *chunks;
	u32 chunk_count;
};

/* Empties the cache if the instruction caches were invalidated, or if it has grown too large. */
void code_refresh(struct code_cache *cache);

/*
 * Runs a wave until it leaves WAVE_RUNNING, or for about `limit` instructions. Returns the number
 * of instructions that ran.
 */
u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit);

#endif
