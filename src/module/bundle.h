/* Offload bundles, which hold one code object for each target (clang's "Offload Bundler"). */
#ifndef FEMUR_MODULE_BUNDLE_H
#define FEMUR_MODULE_BUNDLE_H

#include "device/device.h"

#define FEMUR_MAX_BUNDLE_ENTRIES 4096
#define FEMUR_MAX_EXPANDED_BYTES ((uint64_t)16 << 30)

struct femur_bytes {
	const char *data;
	size_t size;
};

typedef void femur_bundle_visitor(const char *target, struct femur_bytes code, void *data);

/*
 * Visits the code for each AMD GPU. The image is a bundle, a compressed bundle or a bare code
 * object, whose target is "", and may be followed by other bytes. If *out_buffer is not NULL, the
 * code lies in that buffer, which the caller frees.
 */
FEMUR_API enum femur_status femur_bundle_walk(struct femur_bytes image, femur_bundle_visitor *visit,
					      void *data, void **out_buffer);
/* Finds the code object among those that fits `device` best. */
enum femur_status femur_bundle_select(struct femur_bytes image, const struct femur_device *device,
				      struct femur_bytes *out_code, void **out_buffer);
/* Of an image or buffer that femur_bundle_select has passed. 0 for a bare code object. */
size_t femur_bundle_size(const char *bundle);

/* Says on stderr that the code is for `held`, which the device cannot run. */
FEMUR_API enum femur_status femur_no_binary(const struct femur_device *device, const char *held);

#endif
