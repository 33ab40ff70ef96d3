/* An instruction at which translated blocks begin, one for each state of EXEC. */
#ifndef SOFTGPU_WAVE_TRANSLATE_SITE_H
#define SOFTGPU_WAVE_TRANSLATE_SITE_H

#include "softgpu/wave/wave.h"

struct site {
	/* Blocks jump through these. Where there is no block yet, they lead back to the
	 * interpreter. */
	const void *code[ACTIVITY_COUNT];
	struct entry *entry;
	/* How often each block has begun, how often a guard of it has failed, and how often it was
	 * made. */
	u32 runs[ACTIVITY_COUNT];
	u32 failures[ACTIVITY_COUNT];
	u8 translations[ACTIVITY_COUNT];
};

/*
 * Runs translated code from one of a site's blocks on, and takes the instructions off the budget.
 * Returns the site at which the wave goes on, or 0 if the wave's pc says where.
 */
typedef u64 gate_function(struct wave *wave, u8 *data, struct site *site, i64 *budget,
			  const void *code);

struct gate {
	gate_function *function;
	u8 *data;
};

INLINE u64 gate_enter(const struct gate *gate, struct wave *wave, struct site *site, i64 *budget)
{
	return gate->function(wave, gate->data, site, budget, site->code[wave_activity(wave)]);
}

/* This is added to the site if a guard of its block has failed. */
enum {
	GUARD_FAILED = 1
};

INLINE struct site *site_in(u64 result)
{
	return (struct site *)(result & ~GUARD_FAILED);
}

#endif
