#include "module/bundle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "module/target.h"
#include "tool/tool.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

enum {
	METHOD_ZLIB,
	METHOD_ZSTD
};

static bool skip(struct femur_bytes *bytes, uint64_t count)
{
	if (count > bytes->size)
		return false;
	bytes->data += count;
	bytes->size -= count;
	return true;
}

static bool skip_magic(struct femur_bytes *bytes, const char *magic)
{
	size_t length = strlen(magic);

	return bytes->size >= length && !memcmp(bytes->data, magic, length) && skip(bytes, length);
}

/* Reads a little-endian number of `width` bytes. */
static bool take(struct femur_bytes *bytes, size_t width, uint64_t *out_value)
{
	*out_value = 0;
	if (width <= bytes->size)
		memcpy(out_value, bytes->data, width);
	return skip(bytes, width);
}

static enum femur_status truncated(void)
{
	return femur_fail_and_warn(FEMUR_BAD_IMAGE, "an offload bundle is cut short or damaged");
}

enum femur_status femur_no_binary(const struct femur_device *device, const char *targets)
{
	femur_tool_refuse_code("the program has code for %s, and none for the GPU, a %s", targets,
			       device->info.target);
	return femur_fail_and_warn(FEMUR_NO_BINARY,
				   "the binary has code for %s, but device %d needs %s; "
				   "rebuild with --offload-arch=%.*s",
				   targets, device->ordinal, device->info.target,
				   (int)strcspn(device->info.target, ":"), device->info.target);
}

struct entry {
	uint64_t offset, size, name_length;
};

/* Reads an entry of the bundle's index. Afterwards, its name lies just before `index->data`. */
static bool take_entry(struct femur_bytes *index, struct entry *out)
{
	return take(index, 8, &out->offset) && take(index, 8, &out->size) &&
	       take(index, 8, &out->name_length) && skip(index, out->name_length);
}

/* `index` is what follows the magic in `bundle`. */
static enum femur_status visit_entries(struct femur_bytes bundle, struct femur_bytes index,
				       femur_bundle_visitor *visit, void *data)
{
	uint64_t count;

	if (!take(&index, 8, &count))
		return truncated();
	if (count > FEMUR_MAX_BUNDLE_ENTRIES)
		return femur_fail_and_warn(FEMUR_BAD_IMAGE,
					   "an offload bundle claims %zu entries; the limit is %d",
					   (size_t)count, FEMUR_MAX_BUNDLE_ENTRIES);
	for (uint64_t i = 0; i < count; i++) {
		char target[FEMUR_TARGET_BYTES];
		struct entry entry;

		if (!take_entry(&index, &entry) || entry.offset > bundle.size ||
		    entry.size > bundle.size - entry.offset)
			return truncated();
		femur_target_extract(index.data - entry.name_length, entry.name_length, target);
		if (*target)
			visit(target,
			      (struct femur_bytes){ bundle.data + entry.offset, entry.size }, data);
	}
	return FEMUR_OK;
}

static bool expand(uint64_t method, struct femur_bytes packed, void *buffer, size_t size)
{
	if (method == METHOD_ZLIB) {
		uLongf length = size;

		return uncompress(buffer, &length, (const Bytef *)packed.data, packed.size) ==
			       Z_OK &&
		       length == size;
	}

	size_t frame = ZSTD_findFrameCompressedSize(packed.data, packed.size);

	return !ZSTD_isError(frame) && ZSTD_decompress(buffer, size, packed.data, frame) == size;
}

/* `header` is what follows the magic. Version 1 has no total size; 3 widens both sizes. */
static enum femur_status decompress(struct femur_bytes header, struct femur_bytes *out_bundle,
				    void **out_buffer)
{
	uint64_t version, method, size, unused;

	if (!take(&header, 2, &version) || !take(&header, 2, &method))
		return truncated();
	if (version < 1 || version > 3 || method > METHOD_ZSTD)
		return femur_fail_and_warn(FEMUR_BAD_IMAGE,
					   "a compressed bundle has version %d and method %d; "
					   "known are versions 1 to 3, with zlib (0) or zstd (1)",
					   (int)version, (int)method);

	size_t width = version == 3 ? 8 : 4;

	if (!take(&header, version == 1 ? 0 : width, &unused) || !take(&header, width, &size) ||
	    !take(&header, 8, &unused) || !size)
		return truncated();
	if (size > FEMUR_MAX_EXPANDED_BYTES)
		return femur_fail_and_warn(
			FEMUR_BAD_IMAGE,
			"a compressed bundle claims %zu bytes; the limit is 16 GiB", (size_t)size);
	*out_buffer = malloc(size);
	if (!*out_buffer)
		return FEMUR_NO_MEMORY;
	*out_bundle = (struct femur_bytes){ *out_buffer, size };
	return expand(method, header, *out_buffer, size) ? FEMUR_OK : truncated();
}

enum femur_status femur_bundle_walk(struct femur_bytes image, femur_bundle_visitor *visit,
				    void *data, void **out_buffer)
{
	struct femur_bytes rest = image;

	*out_buffer = NULL;

	enum femur_status status = skip_magic(&rest, COMPRESSED_MAGIC)
					   ? decompress(rest, &image, out_buffer)
					   : FEMUR_OK;

	if (status)
		return status;
	rest = image;
	if (skip_magic(&rest, BUNDLE_MAGIC))
		return visit_entries(image, rest, visit, data);
	visit("", image, data);
	return FEMUR_OK;
}

struct choice {
	const char *wanted;
	struct femur_bytes code;
	int fit;
	char targets[1024];
};

static void keep_best_fit(const char *target, struct femur_bytes code, void *data)
{
	struct choice *choice = data;
	size_t used = strlen(choice->targets);
	/* The target of a bare code object is not known until its metadata is read. */
	int fit = *target ? femur_target_fit(target, choice->wanted) : 1;

	snprintf(choice->targets + used, sizeof(choice->targets) - used, "%s%s", used ? ", " : "",
		 target);
	if (fit > choice->fit) {
		choice->fit = fit;
		choice->code = code;
	}
}

enum femur_status femur_bundle_select(struct femur_bytes image, const struct femur_device *device,
				      struct femur_bytes *out_code, void **out_buffer)
{
	struct choice choice = { .wanted = device->info.target };
	enum femur_status status = femur_bundle_walk(image, keep_best_fit, &choice, out_buffer);

	if (!status && !choice.fit)
		status = femur_no_binary(device, *choice.targets ? choice.targets : "no AMD GPU");
	if (status) {
		free(*out_buffer);
		*out_buffer = NULL;
	}
	*out_code = choice.code;
	return status;
}

size_t femur_bundle_size(const char *bundle)
{
	struct femur_bytes index = { bundle, SIZE_MAX };
	uint64_t count, size = 0;
	struct entry entry;

	if (!skip_magic(&index, BUNDLE_MAGIC) || !take(&index, 8, &count))
		return 0;
	while (count-- && take_entry(&index, &entry))
		size = MAX(size, entry.offset + entry.size);
	return MAX(size, (size_t)(index.data - bundle));
}
