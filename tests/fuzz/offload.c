/* What an OpenMP program registers: a size byte, a table of entries, and an image. */
#include "omp/llvm/binaries.h"
#include "target.h"

struct femur_machine femur_machine;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct femur_device device = { .info.target = "gfx90a:sramecc+:xnack-" };

	if (!size || *data >= size)
		return 0;

	char *entries = memcpy(malloc(*data), data + 1, *data);
	const struct image_description image = { (const char *)data + 1 + *data,
						 (const char *)data + size };
	const struct binary_description description = { 1, &image, entries, entries + *data };

	__tgt_register_lib(&description);
	offload_has_code_for(&device, true);
	__tgt_unregister_lib(&description);
	free(entries);
	return 0;
}
