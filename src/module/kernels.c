#include "module/kernels.h"

#include <stdlib.h>

#include "queue/fault.h"
#include "queue/kernarg.h"

/* This is the default of LLVM's -amdgpu-assume-external-call-stack-size. */
#define ASSUMED_STACK_BYTES 16384

FEMUR_DEFINE_HANDLES(femur_kernels, struct femur_kernel);

static void destroy_kernel(struct femur_kernel *kernel)
{
	if (!kernel)
		return;
	femur_handle_revoke(&kernel->handle);
	femur_name_kernel(kernel->descriptor, NULL);
	free(kernel->steps);
	free(kernel->name);
	femur_handles_free(&femur_kernels, kernel);
}

void femur_module_destroy_kernels(struct femur_module *module)
{
	for (size_t i = 0; i < module->object->metadata.count; i++)
		destroy_kernel(module->object->metadata.entries[i].kernel);
}

static void set_fast_limits(struct femur_kernel *kernel)
{
	const struct femur_device_info *info = &kernel->device->info;
	const bool special = kernel->printf_offset || kernel->needs_hostcall ||
			     kernel->needs_heap || kernel->kernarg_alignment > FEMUR_KERNARG_STEP ||
			     kernel->lds_bytes > info->lds_bytes;

	kernel->fast_max_threads =
		special ? 0 : MIN(kernel->max_block_threads, 1 << FEMUR_FAST_THREAD_BITS);
	for (size_t i = 0; i < COUNT_OF(info->max_block); i++)
		kernel->fast_max_threads = MIN(kernel->fast_max_threads, info->max_block[i]);
	kernel->fast_max_shared_bytes = femur_kernel_max_dynamic_lds(kernel);
	kernel->only_words = kernel->kernarg_bytes == kernel->explicit_bytes;
	for (uint32_t i = 0; i < kernel->argument_count; i++)
		kernel->only_words &= kernel->steps[i].size == 4 || kernel->steps[i].size == 8;
}

static enum femur_status create_kernel(struct femur_module *module,
				       struct femur_metadata_entry *entry)
{
	struct femur_kernel *kernel = femur_handles_allocate(&femur_kernels);
	hsa_executable_symbol_t symbol;
	char *symbol_name;

	if (!kernel)
		return FEMUR_NO_MEMORY;

	enum femur_status status = femur_metadata_describe(entry, kernel, &symbol_name);

	if (!status)
		status = femur_module_symbol(module, symbol_name, HSA_SYMBOL_KIND_KERNEL, &symbol);
	if (!status)
		status = FEMUR_HSA(executable_symbol_get_info, symbol,
				   HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel->descriptor);
	free(symbol_name);
	if (status) {
		destroy_kernel(kernel);
		return status;
	}
	kernel->device = module->device;
	kernel->module = module;
	/*
	 * In code objects before version 5, newer compilers do not mark a stack as dynamic. They
	 * reserve the assumed size instead.
	 */
	if (module->object->version < 5 && kernel->private_bytes >= ASSUMED_STACK_BYTES)
		kernel->dynamic_stack = true;
	kernel->max_shared_bytes = femur_kernel_max_dynamic_lds(kernel);
	if (!kernel->max_block_threads ||
	    kernel->max_block_threads > module->device->info.max_block_threads)
		kernel->max_block_threads = module->device->info.max_block_threads;
	set_fast_limits(kernel);
	femur_name_kernel(kernel->descriptor, kernel->name);
	femur_handle_publish(&kernel->handle);
	entry->kernel = kernel;
	return FEMUR_OK;
}

static enum femur_status get_kernel(struct femur_module *module, struct femur_metadata_entry *entry,
				    struct femur_kernel **out_kernel)
{
	femur_mutex_lock(&module->lock);

	enum femur_status status = entry->kernel ? FEMUR_OK : create_kernel(module, entry);

	if (!status)
		*out_kernel = entry->kernel;
	femur_mutex_unlock(&module->lock);
	return status;
}

enum femur_status femur_module_kernel(struct femur_module *module, const char *name,
				      struct femur_kernel **out_kernel)
{
	struct femur_metadata_entry *entry = femur_metadata_find(&module->object->metadata, name);

	return entry ? get_kernel(module, entry, out_kernel)
		     : femur_fail(FEMUR_NO_SYMBOL, "the module has no kernel called %s", name);
}

size_t femur_module_kernel_count(const struct femur_module *module)
{
	return module->object->metadata.count;
}

enum femur_status femur_module_kernel_at(struct femur_module *module, size_t index,
					 struct femur_kernel **out_kernel)
{
	return get_kernel(module, &module->object->metadata.entries[index], out_kernel);
}
