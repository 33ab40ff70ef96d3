#include "selftest/image.h"

#include "module/embedded.h"

#define IMAGE FEMUR_EMBED
#include "selftest/kernels_images.inc"
#undef IMAGE

static const struct femur_embedded images[] = {
#define IMAGE FEMUR_EMBEDDED
#include "selftest/kernels_images.inc"
#undef IMAGE
};

struct femur_bytes selftest_image(const char *target)
{
	const struct femur_embedded *image =
		femur_embedded_choose(images, COUNT_OF(images), target);

	return image ? femur_embedded_expand(image) : (struct femur_bytes){ 0 };
}
