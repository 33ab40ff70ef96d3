/* The inside of a module, for the files of this folder. */
#ifndef FEMUR_MODULE_LOADED_H
#define FEMUR_MODULE_LOADED_H

#include "module/code_object.h"
#include "module/module.h"

enum femur_image_use {
	FEMUR_IMAGE_STATIC,  /* It outlives the module, and is used in place. */
	FEMUR_IMAGE_MODULE,  /* The module keeps a copy of its own code. */
	FEMUR_IMAGE_LIBRARY, /* It keeps the code of other devices too. */
};

struct femur_module {
	struct femur_handle handle;
	struct femur_device *device;
	hsa_executable_t executable;
	/* Debuggers read the image through ROCr, so it and its reader last as long as we do. */
	hsa_code_object_reader_t reader;
	struct femur_bytes copy;
	struct femur_code_object *object;
	pthread_mutex_t lock; /* For the look-ups, which make kernels, variables and siblings. */
	struct femur_variable *variables;
	bool constructed;
	/* Of a library: the module that was loaded first, and a list of those on other devices. */
	struct femur_module *library, *next_sibling;
};

enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      enum femur_image_use use, struct femur_module **out_module);

enum femur_status femur_module_symbol(const struct femur_module *module, const char *name,
				      hsa_symbol_kind_t wanted,
				      hsa_executable_symbol_t *out_symbol);

/* Gives its managed variables memory: that of `first`, or new memory if that is the module. */
enum femur_status femur_module_start_variables(struct femur_module *module,
					       struct femur_module *first);
void femur_module_end_variables(struct femur_module *module);
void femur_module_end_kernels(struct femur_module *module);

#endif
