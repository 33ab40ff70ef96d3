/* The instructions that move data between the lanes of a wave. */
#ifndef SOFTGPU_WAVE_CROSSLANE_H
#define SOFTGPU_WAVE_CROSSLANE_H

#include "wave.h"

/* The bits of a lane's number that a permute can choose. RDNA 2 and 3 keep to a half of a wave64.
 */
INLINE u32 bpermute_range(const struct wave *wave)
{
	return is_rdna(wave->family) && wave->family != FAMILY_RDNA4 ? 31 : wave->width - 1;
}

/* Computes the instruction's DPP pattern. Returns false if its DPP_CTRL is not valid. */
bool dpp_prepare(struct inst *inst);

/* Applies DPP to the first source's registers. Returns the mask of lanes that may be written. */
u64 dpp_apply(const struct wave *wave, const struct inst *inst, const u32 *from, u32 *to);

#endif
