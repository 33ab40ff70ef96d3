/* A module's kernels. Each is created when it is first asked for, on any thread. */
#ifndef FEMUR_MODULE_KERNELS_H
#define FEMUR_MODULE_KERNELS_H

#include "module/kernel.h"
#include "module/loaded.h"

FEMUR_API enum femur_status femur_module_kernel(struct femur_module *module, const char *name,
						struct femur_kernel **out_kernel);
FEMUR_API size_t femur_module_kernel_count(const struct femur_module *module);
/* `index` must be below that count. */
FEMUR_API enum femur_status femur_module_kernel_at(struct femur_module *module, size_t index,
						   struct femur_kernel **out_kernel);
void femur_module_destroy_kernels(struct femur_module *module);

#endif
