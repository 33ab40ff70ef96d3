/* A code object that is loaded on one device. All of this may be called from any thread. */
#ifndef FEMUR_MODULE_MODULE_H
#define FEMUR_MODULE_MODULE_H

#include "memory/map.h"
#include "module/bundle.h"
#include "module/kernel.h"

struct femur_module;

extern FEMUR_API struct femur_handles femur_modules;

/* The image outlives the module, so it is used in place. */
FEMUR_API enum femur_status femur_module_load_static(struct femur_device *device,
						     struct femur_bytes image,
						     struct femur_module **out_module);
/* The image's length is not known, and the caller may free it afterwards. */
FEMUR_API enum femur_status femur_module_load_data(struct femur_device *device, const void *image,
						   struct femur_module **out_module);
FEMUR_API enum femur_status femur_module_load_file(struct femur_device *device, const char *path,
						   struct femur_module **out_module);
/* Waits for the device first. The module's kernels and variables end with it. */
FEMUR_API enum femur_status femur_module_unload(struct femur_module *module);

FEMUR_API enum femur_status femur_module_kernel(struct femur_module *module, const char *name,
						struct femur_kernel **out_kernel);
FEMUR_API enum femur_status femur_module_variable(struct femur_module *module, const char *name,
						  struct femur_allocation **out_variable);

/* The same for a variable that has no symbol, and whose address device code gave. */
FEMUR_API enum femur_status femur_module_range(struct femur_module *module, char *base, size_t size,
					       struct femur_allocation **out_variable);

/* What the three loaders share. Unless the image is `lasting`, the module keeps a copy. */
enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      bool lasting, struct femur_module **out_module);

#endif
