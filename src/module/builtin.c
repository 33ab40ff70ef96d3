#include "module/builtin.h"

#include <stdlib.h>

#include "device/machine.h"
#include "module/embedded.h"
#include "module/loaded.h"

#define IMAGE FEMUR_EMBED
#include "module/builtin_images.inc"
#undef IMAGE

static const struct femur_embedded images[] = {
#define IMAGE FEMUR_EMBEDDED
#include "module/builtin_images.inc"
#undef IMAGE
};

static const char *const names[FEMUR_BUILTINS] = {
	"femur_copy",	  "femur_fill",	 "femur_copy_box",
	"femur_fill_box", "femur_value", "femur_start_barrier",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct femur_module *modules[FEMUR_MAX_DEVICES];
static struct femur_kernel *_Atomic kernels[FEMUR_MAX_DEVICES][FEMUR_BUILTINS];

bool femur_builtins_fit(const struct femur_device *device)
{
	return femur_embedded_choose(images, COUNT_OF(images), device->info.target);
}

static enum femur_status load(struct femur_device *device)
{
	const struct femur_embedded *image =
		femur_embedded_choose(images, COUNT_OF(images), device->info.target);

	if (!image)
		return femur_fail_aloud(FEMUR_UNSUPPORTED,
					"Femur was built by a clang that does not know %s, so it "
					"cannot copy or fill memory on device %d",
					device->info.target, device->ordinal);

	struct femur_bytes code = femur_embedded_expand(image);
	enum femur_status status = code.data ? femur_module_create(device, code, FEMUR_IMAGE_MODULE,
								   &modules[device->ordinal])
					     : FEMUR_NO_MEMORY;

	free((char *)code.data);
	return status;
}

static FEMUR_COLD enum femur_status prepare(struct femur_device *device, enum femur_builtin which)
{
	struct femur_kernel *kernel = NULL;

	pthread_mutex_lock(&lock);

	enum femur_status status = modules[device->ordinal] ? FEMUR_OK : load(device);

	if (!status)
		status = femur_module_kernel(modules[device->ordinal], names[which], &kernel);
	if (!status && !kernels[device->ordinal][which]) {
		/* A trace shows the copy or the fill instead. */
		kernel->takes_steps = false;
		femur_kernel_settle(kernel);
		kernels[device->ordinal][which] = kernel;
	}
	pthread_mutex_unlock(&lock);
	return status;
}

enum femur_status femur_builtin_kernel(struct femur_device *device, enum femur_builtin which,
				       const struct femur_kernel **out_kernel)
{
	enum femur_status status =
		kernels[device->ordinal][which] ? FEMUR_OK : prepare(device, which);

	*out_kernel = kernels[device->ordinal][which];
	return status;
}
