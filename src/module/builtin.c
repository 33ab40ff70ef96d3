#include "module/builtin.h"

#include <stdlib.h>

#include "module/embedded.h"
#include "module/module.h"

#define IMAGE FEMUR_EMBED
#include "module/builtin_images.inc"
#undef IMAGE

static const struct femur_embedded images[] = {
#define IMAGE FEMUR_EMBEDDED
#include "module/builtin_images.inc"
#undef IMAGE
};

static const char *const names[FEMUR_BUILTINS] = {
	"femur_copy",  "femur_fill",  "femur_copy_box",	     "femur_fill_box",
	"femur_value", "femur_watch", "femur_start_barrier",
};

bool femur_builtins_fit(const struct femur_device *device)
{
	device->module->builtins_fit =
		femur_embedded_choose(images, COUNT_OF(images), device->info.target) != NULL;
	return device->module->builtins_fit;
}

static enum femur_status load(struct femur_device *device)
{
	const struct femur_embedded *image =
		femur_embedded_choose(images, COUNT_OF(images), device->info.target);

	if (!image)
		return femur_fail_and_warn(
			FEMUR_UNSUPPORTED,
			"Femur was built by a clang that does not know %s, so it "
			"lacks its own kernels on device %d",
			device->info.target, device->ordinal);

	struct femur_bytes code = femur_embedded_expand(image);
	enum femur_status status = code.data ? femur_module_create(device, code, FEMUR_IMAGE_MODULE,
								   &device->module->builtin_module)
					     : FEMUR_NO_MEMORY;

	free((char *)code.data);
	return status;
}

enum femur_status femur_builtin_load(struct femur_device *device, enum femur_builtin which,
				     const struct femur_kernel **out_kernel)
{
	struct femur_module_state *state = device->module;
	struct femur_kernel *kernel;

	femur_mutex_lock(&state->lock);

	enum femur_status status = state->builtin_module ? FEMUR_OK : load(device);

	if (!status && !state->builtins[which] &&
	    !(status = femur_module_kernel(state->builtin_module, names[which], &kernel))) {
		kernel->builtin = true;
		state->builtins[which] = kernel;
	}
	*out_kernel = state->builtins[which];
	femur_mutex_unlock(&state->lock);
	return status;
}
