/* Checks, before a dispatch runs, that its packet provides the resources that its kernel needs. */
#ifndef SOFTGPU_STRICT_RESOURCES_H
#define SOFTGPU_STRICT_RESOURCES_H

#include "softgpu/wave/launch.h"

u32 resources_waves_per_group(const struct launch *launch);
/*
 * Returns how many workgroups fit at once into the LDS and registers of the launch's compute units.
 */
u32 resources_resident_groups(const struct launch *launch);

/* Checks the sizes of LDS and stack, residency, the arguments, and that the code is not stale. */
void resources_check(const struct launch *launch, struct tlb *tlb);

/* Records that the GPU's instruction caches have been invalidated. */
void resources_invalidate_code(const struct gpu *gpu);

#endif
