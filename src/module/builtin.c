#include "module/builtin.h"

#include "device/machine.h"
#include "module/module.h"
#include "module/target.h"

/* builtin_images.inc has a line IMAGE(identifier, "target", "file") for each target. */
#define IMAGE(id, target, file) \
	__asm__(".pushsection .rodata\n.balign 8\n" #id ": .incbin \"" file "\"\n" #id \
		"_end:\n.popsection"); \
	extern const char id[] __attribute__((visibility("hidden"))); \
	extern const char id##_end[] __attribute__((visibility("hidden")));
#include "module/builtin_images.inc"
#undef IMAGE

static const struct image {
	const char *target, *start, *end;
} images[] = {
#define IMAGE(id, target, file) { target, id, id##_end },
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

static enum femur_status load(struct femur_device *device)
{
	const struct image *best = NULL;
	int best_fit = 0;

	for (const struct image *image = images; image < images + COUNT_OF(images); image++) {
		int fit = femur_target_fit(image->target, device->info.target);

		if (fit > best_fit) {
			best = image;
			best_fit = fit;
		}
	}
	if (!best)
		return femur_fail_aloud(FEMUR_UNSUPPORTED,
					"Femur was built by a clang that does not know %s, so it "
					"cannot copy or fill memory on device %d",
					device->info.target, device->ordinal);
	return femur_module_load_static(
		device, (struct femur_bytes){ best->start, best->end - best->start },
		&modules[device->ordinal]);
}

static FEMUR_COLD enum femur_status prepare(struct femur_device *device, enum femur_builtin which)
{
	struct femur_kernel *kernel = NULL;

	pthread_mutex_lock(&lock);

	enum femur_status status = modules[device->ordinal] ? FEMUR_OK : load(device);

	if (!status)
		status = femur_module_kernel(modules[device->ordinal], names[which], &kernel);
	if (!status)
		kernels[device->ordinal][which] = kernel;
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
