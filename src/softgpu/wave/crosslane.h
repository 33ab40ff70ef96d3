/* The instructions that move data between the lanes of a wave. */
#ifndef SOFTGPU_WAVE_CROSSLANE_H
#define SOFTGPU_WAVE_CROSSLANE_H

#include "wave.h"

/* Computes the instruction's DPP pattern. Returns false if its DPP_CTRL is not valid. */
bool dpp_prepare(struct inst *inst);

/* Applies DPP to the first source's registers. Returns the mask of lanes that may be written. */
u64 dpp_apply(const struct wave *wave, const struct inst *inst, const u32 *from, u32 *to);

#endif
