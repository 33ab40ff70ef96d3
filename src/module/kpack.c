#include "module/kpack.h"

#include <stdlib.h>
#include <zstd.h>

struct header {
	char magic[4];
	uint32_t version;
	uint64_t contents_offset;
};

static enum femur_status unpack(struct femur_bytes bytes, msgpack_zone **out_zone,
				msgpack_object *out_map)
{
	size_t offset = 0;

	*out_zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
	if (!*out_zone)
		return FEMUR_NO_MEMORY;
	if (msgpack_unpack(bytes.data, bytes.size, &offset, *out_zone, out_map) <=
	    MSGPACK_UNPACK_CONTINUE)
		return FEMUR_BAD_IMAGE;
	return out_map->type == MSGPACK_OBJECT_MAP ? FEMUR_OK : FEMUR_BAD_IMAGE;
}

enum femur_status femur_kpack_read_marker(struct femur_bytes bytes, struct femur_kpack_marker *out)
{
	msgpack_object map;

	bytes.size = MIN(bytes.size, FEMUR_KPACK_MAX_MARKER_BYTES);

	enum femur_status status = unpack(bytes, &out->zone, &map);

	if (status)
		return status;
	out->name = femur_msgpack_text(&map, "kernel_name");
	out->paths = femur_msgpack_array(&map, "kpack_search_paths");
	for (uint32_t i = 0; i < out->paths.size; i++) {
		if (out->paths.ptr[i].type != MSGPACK_OBJECT_STR)
			return FEMUR_BAD_IMAGE;
	}
	return out->name.size && out->paths.size ? FEMUR_OK : FEMUR_BAD_IMAGE;
}

/* The data is NULL unless that part lies inside the whole. */
static struct femur_bytes part_of(struct femur_bytes whole, uint64_t offset, uint64_t size)
{
	if (!whole.data || offset > whole.size || size > whole.size - offset)
		return (struct femur_bytes){ 0 };
	return (struct femur_bytes){ whole.data + offset, size };
}

enum femur_status femur_kpack_read(struct femur_bytes file, struct femur_kpack *out)
{
	struct header header;

	*out = (struct femur_kpack){ .file = file };
	if (file.size < sizeof(header))
		return FEMUR_BAD_IMAGE;
	memcpy(&header, file.data, sizeof(header));

	const struct femur_bytes contents =
		part_of(file, header.contents_offset, file.size - header.contents_offset);

	if (memcmp(header.magic, "KPAK", sizeof(header.magic)) != 0 || header.version != 1 ||
	    !contents.size || contents.size > FEMUR_KPACK_MAX_CONTENTS_BYTES)
		return FEMUR_BAD_IMAGE;
	return unpack(contents, &out->zone, &out->contents);
}

static bool take_length(struct femur_bytes *bytes, uint32_t *out_length)
{
	if (bytes->size < sizeof(*out_length))
		return false;
	memcpy(out_length, bytes->data, sizeof(*out_length));
	*bytes = part_of(*bytes, sizeof(*out_length), bytes->size - sizeof(*out_length));
	return true;
}

/* The compressed part is a count of frames, and then each frame behind its length. */
static struct femur_bytes find_frame(const struct femur_kpack *archive, uint64_t ordinal)
{
	struct femur_bytes rest =
		part_of(archive->file, femur_msgpack_number(&archive->contents, "zstd_offset"),
			femur_msgpack_number(&archive->contents, "zstd_size"));
	uint32_t count, length;

	if (!take_length(&rest, &count) || count > FEMUR_KPACK_MAX_FRAMES || ordinal >= count)
		return (struct femur_bytes){ 0 };
	while (take_length(&rest, &length)) {
		if (!ordinal--)
			return part_of(rest, 0, length);
		rest = part_of(rest, length, rest.size - length);
	}
	return (struct femur_bytes){ 0 };
}

static struct femur_bytes find_blob(const struct femur_kpack *archive, uint64_t ordinal)
{
	const msgpack_object_array blobs = femur_msgpack_array(&archive->contents, "blobs");

	if (ordinal >= blobs.size)
		return (struct femur_bytes){ 0 };
	return part_of(archive->file, femur_msgpack_number(&blobs.ptr[ordinal], "offset"),
		       femur_msgpack_number(&blobs.ptr[ordinal], "size"));
}

static bool lists(const struct femur_kpack *archive, const char *target)
{
	const msgpack_object_array targets = femur_msgpack_array(&archive->contents, "gfx_arches");

	for (uint32_t i = 0; i < targets.size; i++) {
		if (targets.ptr[i].type == MSGPACK_OBJECT_STR &&
		    femur_msgpack_equals(targets.ptr[i].via.str, target))
			return true;
	}
	return false;
}

enum femur_status femur_kpack_extract(const struct femur_kpack *archive, const char *key,
				      const char *target, struct femur_bytes *out_code)
{
	const msgpack_object *toc = femur_msgpack_member(&archive->contents, "toc");
	const msgpack_object *entry =
		lists(archive, target)
			? femur_msgpack_member(femur_msgpack_member(toc, key), target)
			: NULL;

	if (!entry)
		return FEMUR_NO_BINARY;

	const msgpack_object_str scheme =
		femur_msgpack_text(&archive->contents, "compression_scheme");
	const bool compressed = femur_msgpack_equals(scheme, "zstd-per-kernel");
	const struct femur_bytes stored = (compressed ? find_frame : find_blob)(
		archive, femur_msgpack_number(entry, "ordinal"));
	const uint64_t size =
		compressed ? femur_msgpack_number(entry, "original_size") : stored.size;

	if ((!compressed && !femur_msgpack_equals(scheme, "none")) || !stored.size || !size ||
	    size > FEMUR_KPACK_MAX_CODE_BYTES)
		return FEMUR_BAD_IMAGE;

	char *code = malloc(size);

	if (!code)
		return FEMUR_NO_MEMORY;
	if (!compressed) {
		memcpy(code, stored.data, size);
	} else if (ZSTD_decompress(code, size, stored.data, stored.size) != size) {
		free(code);
		return FEMUR_BAD_IMAGE;
	}
	*out_code = (struct femur_bytes){ code, size };
	return FEMUR_OK;
}
