#include "cli/architecture.h"

#include <string.h>
#include <zstd.h>

#include "cli/files.h"
#include "module/processor.h"
#include "softgpu/profile.h"
#include "util/compiler.h"

/* HIP's bundles and OpenMP's images both name their targets within this many bytes of the start. */
enum {
	HEAD_BYTES = 16 << 10
};

static bool names(const char *head, size_t size, const char *target)
{
	size_t length = target ? strlen(target) : 0;

	return length && memmem(head, size, target, length);
}

/* Returns a bit for each of softgpu_profiles whose name appears near the start of the GPU code. */
static unsigned int targets_in(const char *data, size_t size)
{
	const char *frame = memmem(data, MIN(size, 64), "\x28\xb5\x2f\xfd", 4);
	static char expanded[HEAD_BYTES];
	unsigned int found = 0;

	if (frame && !strncmp(data, "CCOB", 4)) {
		ZSTD_inBuffer in = { frame, size - (frame - data), 0 };
		ZSTD_outBuffer out = { expanded, sizeof(expanded), 0 };
		ZSTD_DCtx *context = ZSTD_createDCtx();

		/* Clang compresses with a window as long as the bundle. */
		if (context &&
		    !ZSTD_isError(ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, 31)))
			ZSTD_decompressStream(context, &out, &in);
		ZSTD_freeDCtx(context);
		data = expanded;
		size = out.pos;
	}
	size = MIN(size, HEAD_BYTES);
	for (size_t i = 0; i < softgpu_profile_count; i++) {
		if (names(data, size, softgpu_profiles[i].name) ||
		    names(data, size, softgpu_profiles[i].generic))
			found |= 1u << i;
	}
	return found;
}

/* Returns the same for GCC's code, which is an ELF file for HSA among the program's data. */
static unsigned int targets_from_gcc(Elf *elf)
{
	static const char magic[] = {
		0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 64
	};
	GElf_Shdr section;
	const Elf_Data *data = elf_file_find(elf, ".gnu.offload_funcs", &section)
				       ? elf_file_find(elf, ".data", &section)
				       : NULL;
	const char *code = data && data->d_buf && data->d_size > sizeof(Elf64_Ehdr)
				   ? memmem(data->d_buf, data->d_size - sizeof(Elf64_Ehdr), magic,
					    sizeof(magic))
				   : NULL;
	Elf64_Ehdr header = { 0 };

	if (code)
		memcpy(&header, code, sizeof(header));

	const char *name = femur_processor_name(header.e_flags);

	return name ? targets_in(name, strlen(name)) : 0;
}

/* Returns the same for a file, and says whether it is a program that the dynamic loader starts. */
static unsigned int targets_of(const char *path, bool *out_dynamic)
{
	static const char *const sections[] = { ".hip_fatbin", ".llvm.offloading" };
	Elf *elf = elf_file_open(path);
	unsigned int found = elf ? targets_from_gcc(elf) : 0;
	GElf_Shdr header;

	for (size_t i = 0; elf && i < COUNT_OF(sections); i++) {
		const Elf_Data *data = elf_file_find(elf, sections[i], &header);

		if (data && data->d_buf)
			found |= targets_in(data->d_buf, data->d_size);
	}
	*out_dynamic = elf && elf_file_find(elf, ".interp", &header);
	elf_end(elf);
	return found;
}

/*
 * Keeps only the targets that this library also has. If it has none of them, the earlier files
 * decide.
 */
static void narrow_down(const char *name, const char *path, void *context)
{
	unsigned int *targets = context, more = path ? targets_of(path, &(bool){ false }) : 0;

	(void)name;
	if (!*targets || (*targets & more))
		*targets = *targets ? *targets & more : more;
}

const char *architecture_for(const char *program)
{
	char path[PATH_MAX];
	unsigned int targets;
	bool dynamic;

	if (!locate_program(program, path))
		return NULL;
	targets = targets_of(path, &dynamic);
	/* If the program has exactly one target, its libraries cannot change the choice. */
	if (dynamic && __builtin_popcount(targets) != 1)
		visit_libraries(path, narrow_down, &targets);
	return targets ? softgpu_profiles[__builtin_ctz(targets)].name : NULL;
}
