/* Runs a wave's code, with the interpreter while it is cold and translated once it is hot. */
#ifndef SOFTGPU_WAVE_CODE_H
#define SOFTGPU_WAVE_CODE_H

#include "translate/site.h"

enum {
	RECENT_SITES = 64
};

/* Each worker has one. A zeroed cache is ready for code_refresh. */
struct code_cache {
	u64 epoch;
	struct decoded_cache *decoded;
	/* NULL until some code is hot. */
	struct translator *translator;
	struct gate gate;
	/* Where waves of this GPU and size have lately begun or resumed in translated code. */
	const struct gpu *gpu;
	u32 width;
	struct recent_site {
		u64 pc;
		struct site *site;
	} recent[RECENT_SITES];
};

/*
 * Must precede the waves of another group. Empties the cache if the instruction caches were
 * invalidated, or if it has grown too large.
 */
void code_refresh(struct code_cache *cache, const struct gpu *gpu, u32 width);

INLINE struct recent_site *code_recent(struct code_cache *cache, u64 pc)
{
	return &cache->recent[pc / sizeof(u32) % RECENT_SITES];
}

/* The rest of code_run. It takes what the gate has returned, or 0, and returns the budget left. */
i64 code_go_on(struct code_cache *cache, struct wave *wave, u64 result, i64 budget);

/*
 * Runs a wave until it leaves WAVE_RUNNING, or for about `limit` instructions. Returns the number
 * of instructions that ran. Most waves only run translated code from one barrier to the next.
 */
INLINE u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit)
{
	const struct recent_site *recent = code_recent(cache, wave->pc);
	i64 budget = limit;
	u64 result = 0;

	if (recent->pc == wave->pc && recent->site && !flag(wave->mode, MODE_SKIPS_VECTORS))
		result = gate_enter(&cache->gate, wave, recent->site, &budget);
	return limit -
	       (wave->state == WAVE_RUNNING ? code_go_on(cache, wave, result, budget) : budget);
}

#endif
