/* Handing a code object to ROCr, and taking it back. runtime/loader.h runs its constructors. */
#ifndef FEMUR_MODULE_MODULE_H
#define FEMUR_MODULE_MODULE_H

#include "module/kernels.h"
#include "module/variable.h"

enum femur_image_use {
	FEMUR_IMAGE_STATIC,  /* The image outlives the module, which uses it in place. */
	FEMUR_IMAGE_MODULE,  /* The module keeps a copy of its own code. */
	FEMUR_IMAGE_LIBRARY, /* It keeps the code for other devices too. */
};

extern FEMUR_API struct femur_handles femur_modules;

/* Picks the device's code from the image, and loads it. The module is no valid handle yet. */
enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      enum femur_image_use use, struct femur_module **out_module);
/* None of the module's kernels may be running. Its kernels and variables end with it. */
void femur_module_destroy(struct femur_module *module);

#endif
