/* Each input is read as a kpack archive and as a marker. */
#include "module/kpack.h"

#include "target.h"

/* The sanitizer objects if the bytes reach outside their memory. */
static void touch(const char *data, size_t size)
{
	if (size)
		(void)*(const volatile char *)&data[size - 1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct femur_bytes bytes = { (const char *)data, size };
	struct femur_kpack_marker marker;
	struct femur_kpack archive;
	struct femur_bytes code;

	if (!femur_kpack_read(bytes, &archive) &&
	    !femur_kpack_extract(&archive, "app#1", "gfx90a", &code)) {
		touch(code.data, code.size);
		free((char *)code.data);
	}
	msgpack_zone_free(archive.zone);
	if (!femur_kpack_read_marker(bytes, &marker)) {
		touch(marker.name.ptr, marker.name.size);
		for (uint32_t i = 0; i < marker.paths.size; i++)
			touch(marker.paths.ptr[i].via.str.ptr, marker.paths.ptr[i].via.str.size);
	}
	msgpack_zone_free(marker.zone);
	return 0;
}
