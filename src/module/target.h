/* Target IDs, such as gfx90a:xnack- (AMDGPUUsage, "Target ID"). */
#ifndef FEMUR_MODULE_TARGET_H
#define FEMUR_MODULE_TARGET_H

#include <stddef.h>

#include "device/info.h"

/* Takes the target ID out of a longer name, such as hipv4-amdgcn-amd-amdhsa--gfx90a; or "". */
void femur_target_extract(const char *name, size_t length, char out_target[FEMUR_TARGET_BYTES]);

/* 0 if code for `code` cannot run on `device`. Otherwise, higher for a closer fit. */
FEMUR_API int femur_target_fit(const char *code, const char *device);

#endif
