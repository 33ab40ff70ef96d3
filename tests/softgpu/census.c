/*
 * "census ARCH FILE..." prints, for llvm-mc, each distinct instruction of the code objects for that
 * architecture, wherever they lie in the files or in their compressed bundles.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "listing.h"

enum {
	SET_BITS = 25
};

/* EF_AMDGPU_MACH, for each family. */
static const u8 machines[] = { 0x3f, 0x4c, 0x4f, 0x36, 0x41, 0x4a, 0x4e };

static enum softgpu_family family;
static unsigned long objects, instructions, distinct;

static bool is_new(const u32 *words, u32 size)
{
	static u64 set[1 << SET_BITS];
	u64 hash = 1, place;

	for (u32 i = 0; i < size / sizeof(u32); i++)
		hash = ((hash ^ hash >> 29) + words[i]) * 0x9e3779b97f4a7c15;
	for (place = hash >> (64 - SET_BITS); set[place] && set[place] != hash;)
		place = (place + 1) % ARRAY_SIZE(set);
	if (set[place])
		return false;
	if (++distinct == ARRAY_SIZE(set)) {
		fprintf(stderr, "too many distinct instructions\n");
		exit(1);
	}
	set[place] = hash;
	return true;
}

static void walk(const u8 *code, u64 size)
{
	struct inst inst[2];

	for (u64 at = 0; at + sizeof(u32) <= size; at += inst->size) {
		u32 words[INST_WORDS] = { 0 };

		memcpy(words, code + at, MIN(sizeof(words), size - at));
		inst_decode(inst, family, words);
		/* Padding between functions. */
		if (!words[0] || (inst->name && strcmp(inst->name, "s_code_end") == 0))
			continue;
		instructions++;
		if (is_new(words, inst->size))
			print_for_llvm(words, inst->size);
	}
}

/* Returns how far to go on. */
static u64 read_object(const u8 *start, u64 size)
{
	Elf64_Ehdr header;

	memcpy(&header, start, sizeof(header));
	if (header.e_machine != EM_AMDGPU || header.e_shoff > size ||
	    header.e_shnum * sizeof(Elf64_Shdr) > size - header.e_shoff)
		return SELFMAG;
	if ((u8)header.e_flags != machines[family])
		return MAX(header.e_shoff, SELFMAG);
	objects++;
	for (u32 i = 0; i < header.e_shnum; i++) {
		Elf64_Shdr section;

		memcpy(&section, start + header.e_shoff + i * sizeof(section), sizeof(section));
		if ((section.sh_flags & SHF_EXECINSTR) &&
		    section.sh_offset + section.sh_size <= size)
			walk(start + section.sh_offset, section.sh_size);
	}
	return MAX(header.e_shoff, SELFMAG);
}

static void read_objects(const u8 *at, const u8 *end)
{
	while ((at = memmem(at, end - at, ELFMAG, SELFMAG)) && end - at > 64)
		at += read_object(at, end - at);
}

/* A compressed bundle is "CCOB", a short header, and one frame of Zstandard. */
static void read_bundles(const u8 *at, const u8 *end)
{
	while ((at = memmem(at, end - at, "CCOB", 4)) && end - at > 64) {
		const u8 *frame = memmem(at, 40, "\x28\xb5\x2f\xfd", 4);
		size_t packed, size;
		u8 *bytes;

		at += 4;
		if (!frame)
			continue;
		packed = ZSTD_findFrameCompressedSize(frame, end - frame);
		size = ZSTD_getFrameContentSize(frame, end - frame);
		bytes = malloc(size);
		if (!bytes || ZSTD_decompress(bytes, size, frame, packed) != size) {
			fprintf(stderr, "a bundle cannot be expanded\n");
			exit(1);
		}
		read_objects(bytes, bytes + size);
		free(bytes);
		at = frame + packed;
	}
}

static void read_file(const char *path)
{
	int file = open(path, O_RDONLY);
	off_t size = lseek(file, 0, SEEK_END);
	u8 *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0), *end = start + size;

	if (start == MAP_FAILED) {
		perror(path);
		exit(1);
	}
	read_objects(start, end);
	read_bundles(start, end);
	munmap(start, size);
	close(file);
}

int main(int argc, char **argv)
{
	family = family_named(argc > 1 ? argv[1] : NULL);
	for (int i = 2; i < argc; i++)
		read_file(argv[i]);
	fprintf(stderr, "%s: %lu code objects, %lu instructions, %lu distinct\n", argv[1], objects,
		instructions, distinct);
	return 0;
}
