/* Loading a code object into ROCr, and unloading it. runtime/loader.h runs its constructors. */
#ifndef FEMUR_MODULE_MODULE_H
#define FEMUR_MODULE_MODULE_H

#include "module/kernels.h"
#include "module/variable.h"

enum femur_image_use {
	FEMUR_IMAGE_STATIC,  /* The image outlives the module, which uses it in place. */
	FEMUR_IMAGE_MODULE,  /* The module keeps a copy of its own code. */
	FEMUR_IMAGE_LIBRARY, /* The module keeps a copy of the code for all devices. */
};

extern FEMUR_API struct femur_handles femur_modules;

/*
 * Picks the device's code from the image, and loads it. The caller publishes the module's handle.
 */
enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      enum femur_image_use use, struct femur_module **out_module);
/* Destroys the module with its kernels and variables. None of the kernels may be running. */
void femur_module_destroy(struct femur_module *module);
/* Returns the image that a library was made from, for loading it on another device. */
struct femur_bytes femur_library_image(const struct femur_module *library);

#endif
