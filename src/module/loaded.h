/* A code object that is loaded on one device. module.h has the operations on it. */
#ifndef FEMUR_MODULE_LOADED_H
#define FEMUR_MODULE_LOADED_H

#include "module/code_object.h"
#include "util/handles.h"

struct femur_module {
	struct femur_handle handle;
	struct femur_device *device;
	hsa_executable_t executable;
	/* Debuggers read the image through ROCr, so it and its reader last as long as the module.
	 */
	hsa_code_object_reader_t reader;
	struct femur_bytes *copy; /* NULL for a static image. The bytes follow it in memory. */
	struct femur_code_object *object;
	struct femur_mutex lock; /* Guards the look-ups, which create kernels and variables. */
	struct femur_variable *variables;
	bool constructed; /* Its constructors have run, so its destructors must. */
	/* In a library: the module that was loaded first, and a list of those on other devices. */
	struct femur_module *library, *_Atomic next_sibling;
};

enum femur_status femur_module_symbol(const struct femur_module *module, const char *name,
				      hsa_symbol_kind_t wanted,
				      hsa_executable_symbol_t *out_symbol);

#endif
