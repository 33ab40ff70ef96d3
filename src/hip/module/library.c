/* Libraries: modules whose kernels run on any device. A kernel's handle is also a function's. */
#include "hip/module/function.h"
#include "hip/module/module.h"
#include "runtime/loader.h"

static struct femur_module *find(hipLibrary_t handle)
{
	struct femur_module *module = femur_handles_find(&femur_modules, handle);

	return module && module->library == module ? module : NULL;
}

static hipError_t load(hipLibrary_t *handle, const char *path, const void *image)
{
	struct femur_module *library;

	if (!handle || (!image && !path))
		return hipErrorInvalidValue;

	enum femur_status status = femur_module_load(hip_device(), path, image, true, &library);

	return status ? hip_translate_as(status, FEMUR_NO_FILE, hipErrorInvalidValue)
		      : STORE_OUT(handle, (hipLibrary_t)library);
}

/* The options are ignored: they are for a compiler, or only permit the runtime to save memory. */
hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *code, hipJitOption *jit_options,
			      void **jit_values, unsigned int num_jit_options,
			      hipLibraryOption *library_options, void **library_values,
			      unsigned int num_library_options)
{
	(void)jit_options, (void)jit_values, (void)num_jit_options;
	(void)library_options, (void)library_values, (void)num_library_options;
	return AS_DRIVER_CALL(load(library, NULL, code));
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path,
				  hipJitOption *jit_options, void **jit_values,
				  unsigned int num_jit_options, hipLibraryOption *library_options,
				  void **library_values, unsigned int num_library_options)
{
	(void)jit_options, (void)jit_values, (void)num_jit_options;
	(void)library_options, (void)library_values, (void)num_library_options;
	return AS_DRIVER_CALL(load(library, path, NULL));
}

hipError_t hipLibraryUnload(hipLibrary_t library)
{
	return WITH_GPU(find(library) ? hip_unload_module(find(library)) : hipErrorInvalidValue);
}

static hipError_t find_module(struct femur_module **module, struct femur_module *library)
{
	if (!module || !library)
		return module ? hipErrorInvalidHandle : hipErrorInvalidValue;
	return hip_translate(femur_library_module(library, hip_device(), module));
}

hipError_t hipLibraryGetModule(hipModule_t *module, hipLibrary_t library)
{
	return AS_DRIVER_CALL(find_module((struct femur_module **)module, find(library)));
}

static hipError_t get_variable(void **address, size_t *size, struct femur_module *library,
			       const char *name, bool only_managed)
{
	struct femur_module *module;

	return find_module(&module, library)
		       ?: hip_get_variable(address, size, module, name, only_managed);
}

hipError_t hipLibraryGetGlobal(void **ptr, size_t *size, hipLibrary_t library, const char *name)
{
	return AS_DRIVER_CALL(get_variable(ptr, size, find(library), name, false));
}

hipError_t hipLibraryGetManaged(void **ptr, size_t *size, hipLibrary_t library, const char *name)
{
	return AS_DRIVER_CALL(get_variable(ptr, size, find(library), name, true));
}

static hipError_t get_kernel(hipKernel_t *handle, struct femur_module *library, const char *name)
{
	struct femur_kernel *kernel;

	if (!handle || !library || !name)
		return hipErrorInvalidValue;

	enum femur_status status = femur_library_kernel(library, hip_device(), name, &kernel);

	return status ? hip_translate(status) : STORE_OUT(handle, (hipKernel_t)kernel);
}

hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t library, const char *name)
{
	return AS_DRIVER_CALL(get_kernel(kernel, find(library), name));
}

hipError_t hipLibraryGetKernelCount(unsigned int *count, hipLibrary_t library)
{
	return WITH_GPU(find(library) ? STORE_OUT(count, femur_module_kernel_count(find(library)))
				      : hipErrorInvalidValue);
}

static hipError_t list_kernels(hipKernel_t *handles, size_t count, struct femur_module *library)
{
	hipError_t error = handles && library ? hipSuccess : hipErrorInvalidValue;

	for (size_t i = 0; !error && i < MIN(count, femur_module_kernel_count(library)); i++) {
		struct femur_kernel *kernel;

		error = hip_translate(femur_module_kernel_at(library, i, &kernel));
		if (!error)
			error = get_kernel(&handles[i], library, kernel->name);
	}
	return error;
}

hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned int num_kernels,
				      hipLibrary_t library)
{
	return WITH_GPU(list_kernels(kernels, num_kernels, find(library)));
}

static hipError_t get_library(hipLibrary_t *handle, const struct femur_kernel *kernel)
{
	if (!kernel || !handle)
		return hipErrorInvalidValue;
	*handle = (hipLibrary_t)kernel->module->library;
	return *handle ? hipSuccess : hipErrorInvalidHandle;
}

hipError_t hipKernelGetLibrary(hipLibrary_t *library, hipKernel_t kernel)
{
	return WITH_GPU(get_library(library, femur_handles_find(&femur_kernels, kernel)));
}

hipError_t hipKernelGetFunction(hipFunction_t *function, hipKernel_t kernel)
{
	struct femur_kernel *found;

	return WITH_GPU(function && kernel
				? hip_loaded_kernel((hipFunction_t)kernel, hip_device(), &found)
					  ?: STORE_OUT(function, (hipFunction_t)found)
				: hipErrorInvalidValue);
}

static hipError_t get_parameter(const struct femur_kernel *kernel, size_t index, size_t *offset,
				size_t *size)
{
	if (!kernel || !offset || index >= kernel->argument_count)
		return hipErrorInvalidValue;
	*offset = kernel->steps[index].to;
	if (size)
		*size = kernel->steps[index].size;
	return hipSuccess;
}

hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index, size_t *offset, size_t *size)
{
	return WITH_GPU(
		get_parameter(femur_handles_find(&femur_kernels, kernel), index, offset, size));
}

hipError_t hipKernelGetName(const char **name, hipKernel_t kernel)
{
	const char *found = hipKernelNameRef((hipFunction_t)kernel);

	return WITH_GPU(found ? STORE_OUT(name, found) : hipErrorInvalidValue);
}
