/* Moving data between lanes. */
#ifndef SOFTGPU_WAVE_CROSSLANE_H
#define SOFTGPU_WAVE_CROSSLANE_H

#include "wave.h"

/* Works out the instruction's shuffle. False means that its control is not a known one. */
bool dpp_prepare(struct inst *inst);

/* Rearranges the first source's rows. Returns the lanes that may be written. */
u64 dpp_apply(const struct wave *wave, const struct inst *inst, const u32 *from, u32 *to);

#endif
