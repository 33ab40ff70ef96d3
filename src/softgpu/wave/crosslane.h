/* Moving data between lanes. */
#ifndef SOFTGPU_WAVE_CROSSLANE_H
#define SOFTGPU_WAVE_CROSSLANE_H

#include "wave.h"

bool dpp_is_known(u32 control);

/* Rearranges a source as the instruction's DPP fields say. Returns the lanes that may be written.
 */
u64 dpp_apply(const struct inst *inst, u64 exec, const u32 *from, u32 *to);

#endif
