/*
 * Kpack archives, in which AMD's builds keep GPU code outside the binary (rocm-systems,
 * shared/kpack). The binary holds only a marker, which names its entries and the archives.
 */
#ifndef FEMUR_MODULE_KPACK_H
#define FEMUR_MODULE_KPACK_H

#include "module/bundle.h"
#include "module/messagepack.h"

#define FEMUR_KPACK_MAX_MARKER_BYTES KIB(64)
#define FEMUR_KPACK_MAX_CONTENTS_BYTES MIB(64)
#define FEMUR_KPACK_MAX_FRAMES (1u << 20)
#define FEMUR_KPACK_MAX_CODE_BYTES (UINT64_C(4) << 30)

/* Both structs point into the bytes that were read, which must outlive them. */
struct femur_kpack_marker {
	msgpack_zone *zone;
	msgpack_object_str name;
	msgpack_object_array paths; /* Each is a string. */
};

struct femur_kpack {
	msgpack_zone *zone;
	struct femur_bytes file;
	msgpack_object contents;
};

/* The caller frees the zone with msgpack_zone_free after either, even after a failure. */
enum femur_status femur_kpack_read_marker(struct femur_bytes bytes, struct femur_kpack_marker *out);
enum femur_status femur_kpack_read(struct femur_bytes file, struct femur_kpack *out);

/*
 * Returns a copy of the code object, which the caller frees. The status is FEMUR_NO_BINARY if the
 * archive has no such entry, and FEMUR_BAD_IMAGE if the entry is damaged or over a limit.
 */
enum femur_status femur_kpack_extract(const struct femur_kpack *archive, const char *key,
				      const char *target, struct femur_bytes *out_code);

#endif
