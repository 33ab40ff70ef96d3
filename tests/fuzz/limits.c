/* Input that claims more than the limits allow is refused, by a process that may map only 1 GiB. */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "module/kpack.h"
#include "module/metadata.h"

#define GIB (UINT64_C(1) << 30)
#define DEEPEST_NESTING 32
/* MessagePack's first bytes. */
#define ARRAY_OF_ONE 0x91
#define LONG_ARRAY "\xdd"
#define LONG_MAP "\xdf"

static int failures;

static void expect(const char *input, enum femur_status status, enum femur_status wanted)
{
	if (status == wanted)
		return;
	printf("%s: status %d, not %d\n", input, status, wanted);
	failures++;
}

static enum femur_status open_bundle(const void *bytes, size_t size)
{
	static const struct femur_device device = { .info.target = "gfx90a" };
	struct femur_bytes code;
	void *buffer;

	return femur_bundle_select((struct femur_bytes){ bytes, size }, &device, &code, &buffer);
}

static enum femur_status expand_to(uint64_t bytes)
{
	const struct {
		char magic[4];
		uint16_t version, method;
		uint64_t packed_bytes, bytes, hash, content;
	} bundle = { "CCOB", 3, 1, sizeof(bundle), bytes };

	return open_bundle(&bundle, sizeof(bundle));
}

static enum femur_status list_entries(uint64_t count)
{
	const struct {
		char magic[24];
		uint64_t count;
	} bundle = { "__CLANG_OFFLOAD_BUNDLE__", count };

	return open_bundle(&bundle, sizeof(bundle));
}

static enum femur_status read_note(const char *note, size_t size)
{
	struct femur_metadata metadata = { 0 };
	enum femur_status status = femur_metadata_add(&metadata, note, size);

	femur_metadata_finish(&metadata);
	return status;
}

static enum femur_status nest(size_t depth)
{
	static char note[MIB(1)];

	memset(note, ARRAY_OF_ONE, depth);
	note[depth] = 0;
	return read_note(note, depth + 1);
}

/* An archive with one frame of one byte. The caller chooses what its count and its entry claim. */
static enum femur_status extract(uint32_t frames, uint64_t code_bytes)
{
	static const char contents[] = "\x85\xaagfx_arches\x91\xa1g"
				       "\xb2"
				       "compression_scheme\xafzstd-per-kernel"
				       "\xabzstd_offset\x10\xa9zstd_size\x09"
				       "\xa3toc\x81\xa1k\x81\xa1g\x81\xadoriginal_size\xcf";
	struct __attribute__((packed)) {
		char magic[4];
		uint32_t version;
		uint64_t contents_offset;
		uint32_t frames, length;
		char frame, contents[sizeof(contents) - 1];
		uint64_t code_bytes;
	} file = { "KPAK", 1, 25, frames, 1, .code_bytes = __builtin_bswap64(code_bytes) };
	struct femur_kpack archive;
	struct femur_bytes code;

	memcpy(file.contents, contents, sizeof(file.contents));
	return femur_kpack_read((struct femur_bytes){ (char *)&file, sizeof(file) }, &archive)
		       ?: femur_kpack_extract(&archive, "k", "g", &code);
}

int main(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	puts("skipped: a sanitizer maps more than the cap");
	return 77;
#endif
	if (setrlimit(RLIMIT_AS, &(struct rlimit){ GIB, GIB }))
		return 1;
	expect("a terabyte", expand_to(1024 * GIB), FEMUR_BAD_IMAGE);
	expect("more than the process may have", expand_to(15 * GIB), FEMUR_NO_MEMORY);
	expect("more than is there", expand_to(GIB / 2), FEMUR_BAD_IMAGE);
	expect("2^40 entries", list_entries(UINT64_C(1) << 40), FEMUR_BAD_IMAGE);
	expect("the largest code in an archive", extract(1 << 20, 4 * GIB), FEMUR_NO_MEMORY);
	expect("one byte more", extract(1 << 20, 4 * GIB + 1), FEMUR_BAD_IMAGE);
	expect("one frame more", extract((1 << 20) + 1, 4 * GIB), FEMUR_BAD_IMAGE);
	expect("a long array", read_note(LONG_ARRAY "\x7f\xff\xff\xff", 5), FEMUR_BAD_IMAGE);
	expect("a long map", read_note(LONG_MAP "\x7f\xff\xff\xff", 5), FEMUR_BAD_IMAGE);
	expect("the deepest nesting", nest(DEEPEST_NESTING), FEMUR_OK);
	expect("one level more", nest(DEEPEST_NESTING + 1), FEMUR_BAD_IMAGE);
	expect("a million levels", nest(1000000), FEMUR_BAD_IMAGE);
	return failures;
}
