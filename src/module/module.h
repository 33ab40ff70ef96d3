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
/*
 * Loads `image`, whose length is not known and which the caller may free afterwards; or with none,
 * the file. A library is a module that also loads itself on other devices, as they need it.
 */
FEMUR_API enum femur_status femur_module_load(struct femur_device *device, const char *path,
					      const void *image, bool as_library,
					      struct femur_module **out_module);
/* Runs the code's constructors, and has the unloading run its destructors. */
enum femur_status femur_module_construct(struct femur_module *module);
/* The layer of streams sets this. It runs one thread of a kernel, and waits. */
extern enum femur_status (*femur_module_run)(const struct femur_kernel *kernel);
/* So does that of graphs. It releases what the core keeps, and says whether there was any. */
extern bool (*femur_module_make_room)(struct femur_device *device);
/* Waits for the device first. The module's kernels and variables end with it. */
FEMUR_API enum femur_status femur_module_unload(struct femur_module *module);

FEMUR_API enum femur_status femur_module_kernel(struct femur_module *module, const char *name,
						struct femur_kernel **out_kernel);
FEMUR_API size_t femur_module_kernel_count(const struct femur_module *module);
/* `index` is below the count. */
FEMUR_API enum femur_status femur_module_kernel_at(struct femur_module *module, size_t index,
						   struct femur_kernel **out_kernel);

/* The library that the module is, or is a part of; or NULL. */
FEMUR_API struct femur_module *femur_module_library(const struct femur_module *module);
FEMUR_API enum femur_status femur_library_kernel(struct femur_module *library,
						 struct femur_device *device, const char *name,
						 struct femur_kernel **out_kernel);

FEMUR_API enum femur_status femur_module_variable(struct femur_module *module, const char *name,
						  struct femur_allocation **out_variable);
/* The same for a variable that has no symbol, and whose address device code gave. */
FEMUR_API enum femur_status femur_module_range(struct femur_module *module, char *base, size_t size,
					       struct femur_allocation **out_variable);
/* Tells the code of a static image where one of its managed variables lives: at *memory. */
enum femur_status femur_module_bind(struct femur_module *module, const char *name,
				    char *const *memory);

FEMUR_API size_t femur_module_constant_bytes(const struct femur_module *module);
/* The format that a buffered printf gives by its hash. Its data is NULL if there is none. */
struct femur_bytes femur_module_format(const struct femur_module *module, uint64_t hash);

#endif
