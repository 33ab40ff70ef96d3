#include "module/module.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module/blocking_call.h"
#include "module/target.h"
#include "tool/tool.h"

FEMUR_DEFINE_HANDLES(femur_modules, struct femur_module);

/*
 * This also cleans up a half-built module. After a GPU fault it leaks the module, which ROCr may
 * still be using.
 */
void femur_module_destroy(struct femur_module *module)
{
	if (module->executable.handle && femur_device_fault(module->device))
		return;
	femur_module_destroy_variables(module);
	FEMUR_NOTIFY(code_unload, module->executable.handle);
	if (module->executable.handle)
		femur_hsa.executable_destroy(module->executable);
	if (module->reader.handle)
		femur_hsa.code_object_reader_destroy(module->reader);
	if (module->object) {
		femur_module_destroy_kernels(module);
		femur_code_object_finish(module->object);
	}
	free(module->object);
	free(module->copy);
	femur_handles_free(&femur_modules, module);
}

static enum femur_status load_failure(const struct femur_module *module, hsa_status_t status)
{
	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		return femur_hsa_failed(status, "loading a code object");
	if (status == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS)
		return femur_no_binary(module->device, module->object->processor ?: "another GPU");
	return femur_fail_and_warn(
		FEMUR_BAD_IMAGE, "ROCr refuses a version %d code object%s: %s",
		module->object->version,
		module->object->version >= 6
			? " (before ROCm 6.2, build with -mcode-object-version=5)"
			: "",
		femur_hsa_describe(status));
}

static enum femur_status create_executable(struct femur_module *module, const char *code)
{
	struct femur_device *device = module->device;
	enum femur_status status = FEMUR_HSA(code_object_reader_create_from_memory, code,
					     module->object->size, &module->reader);

	if (!status)
		status = FEMUR_HSA(executable_create_alt,
				   device->info.full_profile ? HSA_PROFILE_FULL : HSA_PROFILE_BASE,
				   HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
				   &module->executable);
	if (status)
		return status;

	hsa_status_t result = femur_hsa.executable_load_agent_code_object(
		module->executable, device->agent, module->reader, NULL, NULL);

	if (result == HSA_STATUS_SUCCESS)
		status = femur_blocking_freeze(device, module->executable, &result);
	if (!status && result == HSA_STATUS_SUCCESS)
		FEMUR_NOTIFY(code_load, module->executable.handle);
	return status || result == HSA_STATUS_SUCCESS ? status : load_failure(module, result);
}

/*
 * Copies the code object, or the whole of `bundle` unless that is NULL, and points `code` into the
 * copy.
 */
static bool keep_copy(struct femur_module *module, const char *bundle, struct femur_bytes *code)
{
	size_t bundle_size = bundle ? femur_bundle_size(bundle) : 0;
	struct femur_bytes kept =
		bundle_size ? (struct femur_bytes){ bundle, bundle_size }
			    : (struct femur_bytes){ code->data, module->object->size };

	module->copy = malloc(kept.size);
	if (!module->copy)
		return false;
	memcpy(module->copy, kept.data, kept.size);
	code->data = module->copy + (code->data - kept.data);
	return true;
}

/* A decompressed image becomes the copy. Only a library needs the code of other GPUs in it. */
static void keep_expanded(struct femur_module *module, char *expanded, struct femur_bytes *code)
{
	module->copy = expanded;
	if (module->library)
		return;
	memmove(expanded, code->data, code->size);
	code->data = module->copy = realloc(expanded, MAX(code->size, 1)) ?: expanded;
}

struct femur_bytes femur_library_image(const struct femur_module *library)
{
	return (struct femur_bytes){ library->copy,
				     femur_bundle_size(library->copy) ?: library->object->size };
}

/* The files have the names that AMD's runtime gives them. */
static void dump(const char *code, size_t size)
{
	static atomic_uint count;
	char name[32];

	snprintf(name, sizeof(name), "_code_object%04u.o", count++);

	FILE *file = fopen(name, "we");
	const bool written = file && fwrite(code, size, 1, file);

	if (!file || fclose(file) || !written)
		femur_warn("cannot write %s: %s", name, strerror(errno));
}

static enum femur_status load(struct femur_module *module, struct femur_bytes code,
			      bool outlives_module, const char *bundle)
{
	struct femur_device *device = module->device;

	module->object = malloc(sizeof(*module->object));
	if (!module->object)
		return FEMUR_NO_MEMORY;

	enum femur_status status = femur_code_object_read(code, module->object);
	const char *target = module->object->metadata.target;

	if (status)
		return status;
	if (*target && !femur_target_fit(target, device->info.target))
		return femur_no_binary(device, target);
	if (!outlives_module && !keep_copy(module, bundle, &code))
		return FEMUR_NO_MEMORY;
	femur_log("device %d: loading %zu bytes of version %d code for %s", device->ordinal,
		  module->object->size, module->object->version,
		  *target ? target : module->object->processor ?: "an unnamed GPU");
	if (femur_settings.dump_code)
		dump(code.data, module->object->size);
	status = femur_device_fault(device);
	return status ? status : create_executable(module, code.data);
}

enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      enum femur_image_use use, struct femur_module **out_module)
{
	struct femur_module *module = femur_handles_allocate(&femur_modules);
	struct femur_bytes code;
	void *expanded;

	if (!module)
		return FEMUR_NO_MEMORY;
	module->device = device;
	module->library = use == FEMUR_IMAGE_LIBRARY ? module : NULL;
	module->lock.rank = FEMUR_RANK_MODULE;

	enum femur_status status = femur_bundle_select(image, device, &code, &expanded);

	if (!status && expanded)
		keep_expanded(module, expanded, &code);
	if (!status)
		status = load(module, code, use == FEMUR_IMAGE_STATIC || expanded,
			      module->library ? image.data : NULL);
	if (!status && use != FEMUR_IMAGE_STATIC)
		status = femur_module_create_variables(module, module);
	if (status)
		femur_module_destroy(module);
	else
		*out_module = module;
	return status;
}
