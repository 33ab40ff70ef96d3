#include "module/module.h"

#include <stdlib.h>
#include <string.h>

#include "device/queues.h"
#include "module/code_object.h"
#include "module/target.h"

struct variable {
	struct femur_allocation allocation;
	struct variable *next;
};

struct femur_module {
	struct femur_handle handle;
	struct femur_device *device;
	hsa_executable_t executable;
	/* Debuggers read the image through ROCr, so it and its reader last as long as the module.
	 */
	hsa_code_object_reader_t reader;
	void *copy;
	struct femur_code_object *object;
	pthread_mutex_t lock; /* For the look-ups, which make kernels and variables. */
	struct variable *variables;
};

FEMUR_DEFINE_HANDLES(femur_modules, struct femur_module);
FEMUR_DEFINE_HANDLES(femur_kernels, struct femur_kernel);

static void destroy_kernel(struct femur_kernel *kernel)
{
	if (!kernel)
		return;
	femur_handle_revoke(&kernel->handle);
	free(kernel->steps);
	free(kernel->name);
	femur_handles_give(&femur_kernels, kernel);
}

/* Also cleans up a half-built module. */
static void destroy(struct femur_module *module)
{
	while (module->variables) {
		struct variable *variable = module->variables;

		module->variables = variable->next;
		femur_map_remove(variable->allocation.base, FEMUR_OWNER_MODULE);
		free(variable);
	}
	if (module->executable.handle)
		femur_hsa.executable_destroy(module->executable);
	if (module->reader.handle)
		femur_hsa.code_object_reader_destroy(module->reader);
	if (module->object) {
		for (size_t i = 0; i < module->object->metadata.count; i++)
			destroy_kernel(module->object->metadata.entries[i].kernel);
		femur_metadata_finish(&module->object->metadata);
	}
	free(module->object);
	free(module->copy);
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

/* This runs a blocking copy on a queue of ROCr's own, so no queue of ours may be locked. */
static enum femur_status hand_to_rocr(struct femur_module *module, const char *code)
{
	const struct femur_device *device = module->device;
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
		result = femur_hsa.executable_freeze(module->executable, NULL);
	return result == HSA_STATUS_SUCCESS ? FEMUR_OK : refused(module, result);
}

static enum femur_status load(struct femur_module *module, struct femur_bytes code, bool lasting)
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
	if (!lasting) {
		module->copy = malloc(module->object->size);
		if (!module->copy)
			return FEMUR_NO_MEMORY;
		code.data = memcpy(module->copy, code.data, module->object->size);
	}
	femur_log("device %d: loading %zu bytes of version %d code for %s", device->ordinal,
		  module->object->size, module->object->version, target);
	/* ROCr's loader would wait for a dead GPU without end. */
	status = femur_device_fault(device);
	return status ? status : hand_to_rocr(module, code.data);
}

enum femur_status femur_module_create(struct femur_device *device, struct femur_bytes image,
				      bool lasting, struct femur_module **out_module)
{
	struct femur_module *module = femur_handles_take(&femur_modules);
	struct femur_bytes code;
	void *expanded;

	if (!module)
		return FEMUR_NO_MEMORY;
	module->device = device;
	pthread_mutex_init(&module->lock, NULL);

	enum femur_status status = femur_bundle_select(image, device, &code, &expanded);

	if (!status)
		status = load(module, code, lasting && !expanded);
	free(expanded);
	if (status) {
		destroy(module);
		return status;
	}
	femur_handle_publish(&module->handle);
	*out_module = module;
	return FEMUR_OK;
}

enum femur_status femur_module_unload(struct femur_module *module)
{
	if (!femur_handle_revoke(&module->handle))
		return FEMUR_BAD_HANDLE;

	enum femur_status status = femur_device_wait(module->device);

	/* If we cannot know that its kernels have ended, their code has to stay. */
	if (!status)
		destroy(module);
	return status;
}

static enum femur_status find_symbol(const struct femur_module *module, const char *name,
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

static enum femur_status create_kernel(struct femur_module *module,
				       struct femur_metadata_entry *entry)
{
	struct femur_kernel *kernel = femur_handles_take(&femur_kernels);
	hsa_executable_symbol_t symbol;
	char *symbol_name;

	if (!kernel)
		return FEMUR_NO_MEMORY;

	enum femur_status status = femur_metadata_describe(entry, kernel, &symbol_name);

	if (!status)
		status = find_symbol(module, symbol_name, HSA_SYMBOL_KIND_KERNEL, &symbol);
	if (!status)
		status = FEMUR_HSA(executable_symbol_get_info, symbol,
				   HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel->descriptor);
	free(symbol_name);
	if (status) {
		destroy_kernel(kernel);
		return status;
	}
	kernel->device = module->device;
	if (!kernel->max_block_threads ||
	    kernel->max_block_threads > module->device->info.max_block_threads)
		kernel->max_block_threads = module->device->info.max_block_threads;
	femur_handle_publish(&kernel->handle);
	entry->kernel = kernel;
	return FEMUR_OK;
}

enum femur_status femur_module_kernel(struct femur_module *module, const char *name,
				      struct femur_kernel **out_kernel)
{
	struct femur_metadata_entry *entry = femur_metadata_find(&module->object->metadata, name);

	if (!entry)
		return femur_fail(FEMUR_NO_SYMBOL, "the module has no kernel called %s", name);
	pthread_mutex_lock(&module->lock);

	enum femur_status status = entry->kernel ? FEMUR_OK : create_kernel(module, entry);

	if (!status)
		*out_kernel = entry->kernel;
	pthread_mutex_unlock(&module->lock);
	return status;
}

/* Variables enter the address map, so that copies know them for device memory. */
static enum femur_status add_variable(struct femur_module *module, char *base, size_t size,
				      struct femur_allocation **out_variable)
{
	struct variable *variable = malloc(sizeof(*variable));

	if (!variable)
		return FEMUR_NO_MEMORY;
	*variable = (struct variable){
		.allocation = { .base = base,
				.size = size,
				.device = module->device,
				.owner = FEMUR_OWNER_MODULE,
				.mapped = UINT64_C(1) << module->device->ordinal },
		.next = module->variables,
	};

	enum femur_status status = femur_map_insert(&variable->allocation);

	if (status) {
		free(variable);
		return status;
	}
	module->variables = variable;
	*out_variable = &variable->allocation;
	return FEMUR_OK;
}

enum femur_status femur_module_range(struct femur_module *module, char *base, size_t size,
				     struct femur_allocation **out_variable)
{
	pthread_mutex_lock(&module->lock);
	*out_variable = femur_map_find(base);

	enum femur_status status =
		*out_variable ? FEMUR_OK : add_variable(module, base, size, out_variable);

	pthread_mutex_unlock(&module->lock);
	return status;
}

enum femur_status femur_module_variable(struct femur_module *module, const char *name,
					struct femur_allocation **out_variable)
{
	hsa_executable_symbol_t symbol;
	char *base = NULL;
	uint32_t size = 0;
	enum femur_status status = find_symbol(module, name, HSA_SYMBOL_KIND_VARIABLE, &symbol);

	if (!status)
		status = FEMUR_HSA(executable_symbol_get_info, symbol,
				   HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, &base);
	if (!status)
		status = FEMUR_HSA(executable_symbol_get_info, symbol,
				   HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, &size);
	if (status)
		return status;
	if (!size)
		return femur_fail(FEMUR_NO_SYMBOL, "the variable %s has no bytes", name);
	return femur_module_range(module, base, size, out_variable);
}
