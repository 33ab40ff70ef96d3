/* Femur's own kernels, which are compiled from builtin_kernels.cl for each target and embedded. */
#ifndef FEMUR_MODULE_BUILTIN_H
#define FEMUR_MODULE_BUILTIN_H

#include "module/kernel.h"
#include "module/state.h"

FEMUR_API FEMUR_COLD bool femur_builtins_fit(const struct femur_device *device);

/* Tells whether the clang that built Femur could compile the kernels for this device. */
static inline bool femur_has_builtins(const struct femur_device *device)
{
	return likely(device->module->builtins_fit) || femur_builtins_fit(device);
}

/* Loads the kernel and puts it in the device's state. */
FEMUR_COLD enum femur_status femur_builtin_load(struct femur_device *device,
						enum femur_builtin which,
						const struct femur_kernel **out_kernel);

#endif
