/* Loading and unloading code, which includes running its constructors and destructors. */
#ifndef FEMUR_RUNTIME_LOADER_H
#define FEMUR_RUNTIME_LOADER_H

#include "module/module.h"

/* Loads an image that outlives the module, and runs nothing yet. */
FEMUR_API enum femur_status femur_module_load_static(struct femur_device *device,
						     struct femur_bytes image,
						     struct femur_module **out_module);
/* As femur_kpack_find, for a marker that lies in a loaded binary. */
enum femur_status femur_kpack_find_mapped(const void *marker, uint32_t index,
					  const struct femur_device *device,
					  struct femur_bytes *out_code);
/* Runs the constructors of a static module, and makes unloading it run its destructors. */
enum femur_status femur_module_construct(struct femur_module *module);

/*
 * Loads `image`, whose length is not known and which the caller may free afterwards; if that is
 * NULL, it loads the file. A library is a module that also loads itself on other devices on demand.
 */
FEMUR_API enum femur_status femur_module_load(struct femur_device *device, const char *path,
					      const void *image, bool as_library,
					      struct femur_module **out_module);
/* Waits for the device first. */
FEMUR_API enum femur_status femur_module_unload(struct femur_module *module);

/* Returns the library's module on that device, which may have to be loaded first. */
FEMUR_API enum femur_status femur_library_module(struct femur_module *library,
						 struct femur_device *device,
						 struct femur_module **out_module);
FEMUR_API enum femur_status femur_library_kernel(struct femur_module *library,
						 struct femur_device *device, const char *name,
						 struct femur_kernel **out_kernel);

#endif
