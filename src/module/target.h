/* Target IDs, such as gfx90a:xnack- (AMDGPUUsage, "Target ID"). */
#ifndef FEMUR_MODULE_TARGET_H
#define FEMUR_MODULE_TARGET_H

#include <stddef.h>

#include "device/info.h"

/*
 * Extracts the target ID from a name such as hipv4-amdgcn-amd-amdhsa--gfx90a. It is "" if there is
 * none.
 */
void femur_target_extract(const char *name, size_t length, char out_target[FEMUR_TARGET_BYTES]);

/*
 * Returns 0 if code for the target `code` cannot run on `device`, and otherwise more for a closer
 * fit.
 */
FEMUR_API int femur_target_fit(const char *code, const char *device);

#define FEMUR_MAX_TARGET_CHOICES 8

/*
 * Lists the targets whose code the device runs, best first, and counts them. They are its processor
 * with both features, with sramecc only, with xnack only and bare; then the same for a generic one.
 */
size_t femur_target_choices(const char *device,
			    char out_targets[FEMUR_MAX_TARGET_CHOICES][FEMUR_TARGET_BYTES]);

#endif
