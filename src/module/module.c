#include "module/module.h"

#include <stdlib.h>
#include <string.h>

#include "device/spots.h"
#include "module/loaded.h"
#include "module/target.h"
#include "module/watched.h"
#include "trace/checked.h"

FEMUR_DEFINE_HANDLES(femur_modules, struct femur_module);

enum femur_status (*femur_module_run)(const struct femur_kernel *kernel);
bool (*femur_module_make_room)(struct femur_device *device);

/* Also cleans up a half-built module. After a fault, ROCr may still be at work on that. */
static void destroy(struct femur_module *module)
{
	if (module->executable.handle && femur_device_fault(module->device))
		return;
	femur_module_end_variables(module);
	FEMUR_TELL_CHECKER(unload, module->executable.handle);
	if (module->executable.handle)
		femur_hsa.executable_destroy(module->executable);
	if (module->reader.handle)
		femur_hsa.code_object_reader_destroy(module->reader);
	if (module->object) {
		femur_module_end_kernels(module);
		femur_code_object_finish(module->object);
	}
	free(module->object);
	free((char *)module->copy.data);
	femur_handles_give(&femur_modules, module);
}

static enum femur_status refused(const struct femur_module *module, hsa_status_t status)
{
	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		return femur_hsa_failed(status, "loading a code object");
	if (status == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS)
		return femur_no_binary(module->device, "another GPU");
	return femur_fail_aloud(FEMUR_BAD_IMAGE, "ROCr refuses a version %d code object%s: %s",
				module->object->version,
				module->object->version >= 6
					? " (before ROCm 6.2, build with -mcode-object-version=5)"
					: "",
				femur_hsa_describe(status));
}

static enum femur_status hand_to_rocr(struct femur_module *module, const char *code)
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
		status = femur_watched_freeze(device, module->executable, &result);
	if (!status && result == HSA_STATUS_SUCCESS)
		FEMUR_TELL_CHECKER(load, module->executable.handle);
	return status || result == HSA_STATUS_SUCCESS ? status : refused(module, result);
}

/* `bundle` is NULL, or the one that holds the code and is to be kept whole. */
static bool keep_copy(struct femur_module *module, const char *bundle, struct femur_bytes *code)
{
	size_t bundle_size = bundle ? femur_bundle_size(bundle) : 0;
	struct femur_bytes kept =
		bundle_size ? (struct femur_bytes){ bundle, bundle_size }
			    : (struct femur_bytes){ code->data, module->object->size };
	char *copy = malloc(kept.size);

	if (!copy)
		return false;
	module->copy = (struct femur_bytes){ memcpy(copy, kept.data, kept.size), kept.size };
	code->data = copy + (code->data - kept.data);
	return true;
}

static enum femur_status load(struct femur_module *module, struct femur_bytes code, bool lasting,
			      const char *bundle)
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
	if (!lasting && !keep_copy(module, bundle, &code))
		return FEMUR_NO_MEMORY;
	femur_log("device %d: loading %zu bytes of version %d code for %s", device->ordinal,
		  module->object->size, module->object->version, target);
	status = femur_device_fault(device);
	return status ? status : hand_to_rocr(module, code.data);
}

static enum femur_status run_if_there(struct femur_module *module, const char *name)
{
	struct femur_kernel *kernel;

	if (!femur_metadata_find(&module->object->metadata, name))
		return FEMUR_OK;

	enum femur_status status = femur_module_kernel(module, name, &kernel);

	return status ? status : femur_module_run(kernel);
}

/* The compiler makes one kernel of each kind (LLVM, AMDGPUCtorDtorLowering.cpp). */
enum femur_status femur_module_construct(struct femur_module *module)
{
	enum femur_status status = run_if_there(module, "amdgcn.device.init");

	module->constructed = !status;
	return status;
}

static enum femur_status create(struct femur_device *device, struct femur_bytes image,
				enum femur_image_use use, struct femur_module **out_module)
{
	struct femur_module *module = femur_handles_take(&femur_modules);
	struct femur_bytes code;
	void *expanded;

	if (!module)
		return FEMUR_NO_MEMORY;
	module->device = device;
	module->library = use == FEMUR_IMAGE_LIBRARY ? module : NULL;
	pthread_mutex_init(&module->lock, NULL);

	enum femur_status status = femur_bundle_select(image, device, &code, &expanded);
	const char *bundle = expanded ? expanded : image.data;

	if (!status)
		status = load(module, code, use == FEMUR_IMAGE_STATIC && !expanded,
			      module->library ? bundle : NULL);
	free(expanded);
	if (!status && use != FEMUR_IMAGE_STATIC)
		status = femur_module_start_variables(module, module)
				 ?: femur_module_construct(module);
	if (status) {
		destroy(module);
		return status;
	}
	femur_handle_publish(&module->handle);
	*out_module = module;
	return FEMUR_OK;
}

enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      enum femur_image_use use, struct femur_module **out_module)
{
	enum femur_status status = create(device, image, use, out_module);

	if (status == FEMUR_NO_MEMORY && femur_module_make_room && femur_module_make_room(device))
		status = create(device, image, use, out_module);
	return status;
}

enum femur_status femur_module_unload(struct femur_module *module)
{
	if (!module)
		return FEMUR_BAD_HANDLE;
	/* A wait may need memory. Without it, the caller keeps the module and can try again. */
	for (const struct femur_module *part = module; part; part = part->next_sibling) {
		if (femur_device_wait(part->device) == FEMUR_NO_MEMORY)
			return FEMUR_NO_MEMORY;
	}
	if (!femur_handle_revoke(&module->handle))
		return FEMUR_BAD_HANDLE;

	enum femur_status status =
		module->next_sibling ? femur_module_unload(module->next_sibling) : FEMUR_OK;

	if (!status)
		status = femur_device_wait(module->device);
	if (!status && module->constructed)
		status = run_if_there(module, "amdgcn.device.fini");
	/* If we cannot know that its kernels have ended, their code has to stay. */
	if (!status)
		destroy(module);
	return status;
}

struct femur_module *femur_module_library(const struct femur_module *module)
{
	return module->library;
}

/* Caller holds the library's lock. */
static enum femur_status add_sibling(struct femur_module *library, struct femur_device *device,
				     struct femur_module **out_module)
{
	enum femur_status status =
		femur_module_create(device, library->copy, FEMUR_IMAGE_STATIC, out_module);

	if (status)
		return status;
	status = femur_module_start_variables(*out_module, library)
			 ?: femur_module_construct(*out_module);
	if (status) {
		femur_handle_revoke(&(*out_module)->handle);
		destroy(*out_module);
		return status;
	}
	(*out_module)->library = library;
	(*out_module)->next_sibling = library->next_sibling;
	library->next_sibling = *out_module;
	return FEMUR_OK;
}

enum femur_status femur_library_kernel(struct femur_module *library, struct femur_device *device,
				       const char *name, struct femur_kernel **out_kernel)
{
	struct femur_module *module = library;

	pthread_mutex_lock(&library->lock);
	while (module && module->device != device)
		module = module->next_sibling;

	enum femur_status status = module ? FEMUR_OK : add_sibling(library, device, &module);

	pthread_mutex_unlock(&library->lock);
	return status ? status : femur_module_kernel(module, name, out_kernel);
}

enum femur_status femur_module_symbol(const struct femur_module *module, const char *name,
				      hsa_symbol_kind_t wanted, hsa_executable_symbol_t *out_symbol)
{
	hsa_symbol_kind_t kind;

	if (femur_hsa.executable_get_symbol_by_name(module->executable, name,
						    &module->device->agent,
						    out_symbol) != HSA_STATUS_SUCCESS ||
	    FEMUR_HSA(executable_symbol_get_info, *out_symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE,
		      &kind) ||
	    kind != wanted)
		return femur_fail(FEMUR_NO_SYMBOL, "the module has no %s called %s",
				  wanted == HSA_SYMBOL_KIND_KERNEL ? "kernel" : "variable", name);
	return FEMUR_OK;
}

size_t femur_module_constant_bytes(const struct femur_module *module)
{
	return module->object->constant_bytes;
}

struct femur_bytes femur_module_format(const struct femur_module *module, uint64_t hash)
{
	return femur_metadata_format(&module->object->metadata, hash);
}
