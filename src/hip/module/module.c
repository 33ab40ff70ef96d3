/* Code objects that the program loads itself. */
#include "hip/module/module.h"

#include "hip/legacy/texture_reference.h"
#include "runtime/registry.h"

static struct femur_module *find(hipModule_t handle)
{
	return femur_handles_find(&femur_modules, handle);
}

/* Loads the file at `path` or the image in memory, whichever is not NULL. */
static hipError_t load(hipModule_t *handle, const char *path, const void *image)
{
	struct femur_module *module;

	if (!handle || (!image && (!path || !*path)))
		return hipErrorInvalidValue;

	enum femur_status status = femur_module_load(hip_device(), path, image, false, &module);

	return status ? hip_translate(status) : STORE_OUT(handle, (hipModule_t)module);
}

hipError_t hipModuleLoad(hipModule_t *module, const char *path)
{
	return AS_DRIVER_CALL(load(module, path, NULL));
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
	return AS_DRIVER_CALL(load(module, NULL, image));
}

/* The options are ignored: they are for a compiler, and code objects are compiled already. */
hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned int num_options,
			       hipJitOption *options, void **values)
{
	(void)num_options, (void)options, (void)values;
	return hipModuleLoadData(module, image);
}

hipError_t hip_unload_module(struct femur_module *module)
{
	if (femur_shutting_down())
		return hipSuccess;
	for (struct femur_module *part = module; part; part = part->next_sibling)
		hip_forget_references(part);
	return hip_translate(femur_module_unload(module));
}

static hipError_t unload(hipModule_t handle)
{
	if (!find(handle))
		return handle ? hipErrorNotFound : hipErrorInvalidHandle;
	if (find(handle)->library)
		return femur_fail(hipErrorIllegalState, "the module belongs to a library");
	return hip_unload_module(find(handle));
}

hipError_t hipModuleUnload(hipModule_t module)
{
	return WITH_GPU(unload(module));
}

static hipError_t get_function(hipFunction_t *function, struct femur_module *module,
			       const char *name)
{
	struct femur_kernel *kernel;

	if (!function || !name || !*name)
		return hipErrorInvalidValue;
	if (!module)
		return hipErrorInvalidHandle;

	enum femur_status status = femur_module_kernel(module, name, &kernel);

	return status ? hip_translate(status) : STORE_OUT(function, (hipFunction_t)kernel);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
	return AS_DRIVER_CALL(get_function(function, find(module), name));
}

static hipError_t count_functions(unsigned int *count, const struct femur_module *module)
{
	return module ? STORE_OUT(count, femur_module_kernel_count(module)) : hipErrorInvalidHandle;
}

hipError_t hipModuleGetFunctionCount(unsigned int *count, hipModule_t module)
{
	return WITH_GPU(count_functions(count, find(module)));
}

static hipError_t list_functions(hipFunction_t *functions, size_t count,
				 struct femur_module *module)
{
	enum femur_status status = FEMUR_OK;

	if (!functions || !module)
		return functions ? hipErrorInvalidHandle : hipErrorInvalidValue;
	for (size_t i = 0; !status && i < MIN(count, femur_module_kernel_count(module)); i++)
		status = femur_module_kernel_at(module, i, (struct femur_kernel **)&functions[i]);
	return hip_translate(status);
}

hipError_t hipModuleEnumerateFunctions(hipFunction_t *functions, unsigned int num_functions,
				       hipModule_t module)
{
	return WITH_GPU(list_functions(functions, num_functions, find(module)));
}

hipError_t hip_get_variable(void **address, size_t *size, struct femur_module *module,
			    const char *name, bool only_managed)
{
	struct femur_allocation *variable;

	if ((!address && !size) || !name || !*name)
		return hipErrorInvalidValue;
	if (!module)
		return hipErrorInvalidHandle;

	enum femur_status status = femur_module_variable(module, name, &variable);

	if (!status && only_managed && variable->kind != FEMUR_MEMORY_MANAGED)
		status = femur_fail(FEMUR_NO_SYMBOL, "the variable %s is not managed", name);
	if (!status && address)
		*address = variable->base;
	if (!status && size)
		*size = variable->size;
	return hip_translate(status);
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *ptr, size_t *size, hipModule_t module,
			      const char *name)
{
	return AS_DRIVER_CALL(hip_get_variable(ptr, size, find(module), name, false));
}
