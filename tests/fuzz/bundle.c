/* Bundles, plain and compressed. */
#include "module/bundle.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct femur_device device = { .info.target = "gfx90a:sramecc+:xnack-" };
	const struct femur_bytes image = { (const char *)data, size };
	struct femur_bytes code;
	void *buffer;

	if (femur_bundle_select(image, &device, &code, &buffer))
		return 0;
	/* The sanitizer objects if either reaches outside. */
	if (code.size)
		(void)*(const volatile char *)&code.data[code.size - 1];
	if (!buffer && size >= sizeof("__CLANG_OFFLOAD_BUNDLE__") &&
	    femur_bundle_size(image.data) > size)
		abort();
	free(buffer);
	return 0;
}
