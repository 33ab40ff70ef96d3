#include "hip/module/function.h"

hipError_t hip_find_kernel_slowly(const void *function, struct femur_device *device,
				  struct femur_kernel **out_kernel)
{
	*out_kernel = femur_handles_find(&femur_kernels, (void *)function);
	if (!*out_kernel)
		return hip_translate_as(femur_registry_kernel(function, device, out_kernel),
					FEMUR_NO_SYMBOL, hipErrorInvalidDeviceFunction);

	const struct femur_kernel *kernel = *out_kernel;
	struct femur_module *library = kernel->module->library;

	if (kernel->device == device)
		return hipSuccess;
	if (library)
		return hip_translate(
			femur_library_kernel(library, device, kernel->name, out_kernel));
	return femur_fail(hipErrorInvalidDevice, "%s is loaded on device %d, not on %d",
			  kernel->name, kernel->device->ordinal, device->ordinal);
}

bool hip_read_extra(void *const *extra, struct femur_launch *launch)
{
	const size_t *size = NULL;

	for (; *extra != HIP_LAUNCH_PARAM_END && *extra; extra += 2) {
		if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER)
			launch->data = extra[1];
		else if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE)
			size = extra[1];
		else
			return false;
	}
	launch->data_bytes = size && launch->data ? *size : 0;
	return !launch->arguments && (size || !launch->data);
}
