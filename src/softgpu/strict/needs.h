/* What a dispatch needs, held against what it was given, before it runs. */
#ifndef SOFTGPU_STRICT_NEEDS_H
#define SOFTGPU_STRICT_NEEDS_H

#include "softgpu/wave/launch.h"

u32 needs_waves_per_group(const struct launch *launch);
/* How many groups fit into the LDS and the registers of the launch's compute units. */
u32 needs_resident_groups(const struct launch *launch);

void needs_check(const struct launch *launch, struct tlb *tlb);

/* The GPU's instruction caches have been invalidated. */
void needs_forget_code(const struct gpu *gpu);

#endif
