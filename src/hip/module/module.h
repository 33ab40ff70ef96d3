/* What libraries share with modules. */
#ifndef FEMUR_HIP_MODULE_MODULE_H
#define FEMUR_HIP_MODULE_MODULE_H

#include "hip/entry.h"
#include "module/loaded.h"

hipError_t hip_unload_module(struct femur_module *module);
/* With `only_managed`, any other variable is not found. `module` may be NULL. */
hipError_t hip_get_variable(void **address, size_t *size, struct femur_module *module,
			    const char *name, bool only_managed);

#endif
