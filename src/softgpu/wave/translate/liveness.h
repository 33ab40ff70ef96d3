/*
 * Finds the registers that a wave may still read, so that translated code neither computes nor
 * stores the others. It follows every path from an address to the kernel's end.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_LIVENESS_H
#define SOFTGPU_WAVE_TRANSLATE_LIVENESS_H

#include "softgpu/wave/wave.h"
#include "usage.h"

struct live {
	/* What may be read of the scalars and the active lanes, and what of the inactive lanes. */
	struct register_set active, inactive;
};

enum {
	LIVENESS_BUCKETS = 4096
};

/* What has been found so far. A zeroed one is empty. */
struct liveness {
	struct span *buckets[LIVENESS_BUCKETS];
	u32 span_count;
};

/* Adds what is live at the address to `live`. The wave gives the GPU and the wave size. */
void liveness_add(struct liveness *liveness, const struct wave *wave, u64 pc, struct live *live);

void liveness_clear(struct liveness *liveness);

#endif
