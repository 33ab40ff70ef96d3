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
 * Calls `visit` with the code for each AMD GPU. The image is a bundle, a compressed bundle, or a
 * bare code object, whose target is given as "". Other bytes may follow the image. If *out_buffer
 * is not NULL, the code lies in that buffer, which the caller frees.
 */
FEMUR_API enum femur_status femur_bundle_walk(struct femur_bytes image, femur_bundle_visitor *visit,
					      void *data, void **out_buffer);
/*
 * Finds the image's code object that fits `device` best. *out_buffer is as for femur_bundle_walk.
 */
enum femur_status femur_bundle_select(struct femur_bytes image, const struct femur_device *device,
				      struct femur_bytes *out_code, void **out_buffer);
/*
 * Returns the size of a bundle that femur_bundle_select has accepted, or 0 for a bare code object.
 */
size_t femur_bundle_size(const char *bundle);

/*
 * Says on stderr that the device can run none of the binary's `targets`. Returns FEMUR_NO_BINARY.
 */
FEMUR_API enum femur_status femur_no_binary(const struct femur_device *device, const char *targets);

#endif
