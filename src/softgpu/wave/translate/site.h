/* An instruction at which translated blocks begin, one for each state of EXEC. */
#ifndef SOFTGPU_WAVE_TRANSLATE_SITE_H
#define SOFTGPU_WAVE_TRANSLATE_SITE_H

#include "softgpu/wave/decoded.h"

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

/* Translated code returns the site at which the wave goes on, or NULL if the wave's pc says where.
 */
typedef u64 gate_function(struct wave *wave, u8 *data, const void *code, i64 *budget);

/* This is added to the site if a guard of its block has failed. */
enum {
	GUARD_FAILED = 1
};

#endif
