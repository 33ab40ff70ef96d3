/* How much of each GPU's memory is in use, by all processes that share the machine. */
#ifndef FEMUR_SOFTGPU_DRIVER_VRAM_H
#define FEMUR_SOFTGPU_DRIVER_VRAM_H

#ifndef SOFTGPU_DRIVER_VRAM_H
#define SOFTGPU_DRIVER_VRAM_H

#include "softgpu/machine.h"

/* Returns false if the GPU has less than that free. */
bool vram_reserve(const struct gpu *gpu, u64 size);
void vram_release(const struct gpu *gpu, u64 size);
u64 vram_available(const struct gpu *gpu);
/* A child calls this after a fork, so that it does not keep its parent's share in use. */
void vram_abandon(void);

#endif

#endif
