/* A code object that is loaded on one device. module.h has the operations on it. */
#ifndef FEMUR_MODULE_LOADED_H
#define FEMUR_MODULE_LOADED_H

#include "module/code_object.h"
#include "util/handles.h"

struct femur_module {
	struct femur_handle handle;
	struct femur_device *device;
	hsa_executable_t executable;
	/*
	 * Debuggers read the image through ROCr, so the image and its reader live as long as the
	 * module.
	 */
	hsa_code_object_reader_t reader;
	char *copy; /* A copy of the image, or NULL for a static image that is not compressed. */
	struct femur_code_object *object;
	struct femur_mutex lock; /* It guards the creation of kernels and variables at first use. */
	struct femur_variable *variables;
	bool constructed; /* Its constructors have run, so its destructors must. */
	/*
	 * A library has one module for each device. `library` points to the one that was loaded
	 * first, and `next_sibling` links that one to the others.
	 */
	struct femur_module *library, *_Atomic next_sibling;
};

enum femur_status femur_module_symbol(const struct femur_module *module, const char *name,
				      hsa_symbol_kind_t wanted,
				      hsa_executable_symbol_t *out_symbol);

#endif
