/* Femur's own kernels, compiled from builtin_kernels.cl for each target and embedded. */
#ifndef FEMUR_MODULE_BUILTIN_H
#define FEMUR_MODULE_BUILTIN_H

#include "module/kernel.h"

enum femur_builtin {
	FEMUR_BUILTIN_COPY,
	FEMUR_BUILTIN_FILL,
	FEMUR_BUILTIN_COPY_BOX,
	FEMUR_BUILTIN_FILL_BOX,
	FEMUR_BUILTIN_VALUE,
	FEMUR_BUILTIN_START_BARRIER,
	FEMUR_BUILTINS,
};

/* Whether the clang that built Femur knew the device. */
FEMUR_API bool femur_builtins_fit(const struct femur_device *device);

/* Loads them at first use. */
enum femur_status femur_builtin_kernel(struct femur_device *device, enum femur_builtin which,
				       const struct femur_kernel **out_kernel);

#endif
