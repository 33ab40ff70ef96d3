#include "module/code_object.h"

#include <gelf.h>
#include <stdio.h>
#include <string.h>

#include "module/processor.h"

/* These values are from LLVM's AMDGPUUsage, "ELF Code Object". */
#define OSABI_AMDGPU_HSA 64
#define NOTE_OWNER "AMDGPU"
#define NOTE_METADATA 32
#define OLDEST_VERSION 3
#define NEWEST_VERSION 6
#define VERSION_OF_ABI(abi) ((abi) + 2)

struct reader {
	Elf *elf;
	const Elf64_Ehdr *header;
	size_t available;
	struct femur_code_object *object;
	bool has_symbols;
};

static enum femur_status damaged(const char *part)
{
	return femur_fail_and_warn(FEMUR_BAD_IMAGE,
				   "a code object is cut short or damaged, in its %s", part);
}

/* Extends the code object's size to cover a range. Returns false if the range leaves the image. */
static bool cover_range(struct reader *reader, uint64_t offset, uint64_t size)
{
	if (offset > reader->available || size > reader->available - offset)
		return false;
	reader->object->size = MAX(reader->object->size, offset + size);
	return true;
}

static bool ends_with(const char *name, const char *suffix)
{
	size_t length = strlen(name);

	return length > strlen(suffix) && !strcmp(name + length - strlen(suffix), suffix);
}

static enum femur_status add_variable(struct reader *reader, const GElf_Sym *symbol,
				      const char *name)
{
	struct femur_code_object *object = reader->object;
	GElf_Shdr section;

	/* Kernel descriptors are constants too, but not the program's. */
	if (gelf_getshdr(elf_getscn(reader->elf, symbol->st_shndx), &section) &&
	    !(section.sh_flags & SHF_WRITE) && !ends_with(name, ".kd"))
		object->constant_bytes += symbol->st_size;
	if (!ends_with(name, FEMUR_MANAGED_SUFFIX))
		return FEMUR_OK;

	char *stem = strndup(name, strlen(name) - strlen(FEMUR_MANAGED_SUFFIX));

	if (stem && FEMUR_PUSH(object->managed, stem))
		return FEMUR_OK;
	free(stem);
	return FEMUR_NO_MEMORY;
}

static enum femur_status check_symbols(struct reader *reader, Elf_Scn *section,
				       const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	if (!data || header->sh_entsize != sizeof(Elf64_Sym))
		return damaged("symbols");
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(reader->elf, header->sh_link, symbol.st_name);

		if (!name ||
		    (symbol.st_shndx >= reader->header->e_shnum && symbol.st_shndx < SHN_LORESERVE))
			return damaged("symbols");
		if (header->sh_type == SHT_DYNSYM && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
		    add_variable(reader, &symbol, name))
			return FEMUR_NO_MEMORY;
	}
	reader->has_symbols = true;
	return FEMUR_OK;
}

static enum femur_status read_notes(struct reader *reader, Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	enum femur_status status = data ? FEMUR_OK : damaged("notes");
	size_t offset = 0, name, content;
	GElf_Nhdr note;

	while (!status && (offset = gelf_getnote(data, offset, &note, &name, &content))) {
		const char *base = data->d_buf;

		if (note.n_type == NOTE_METADATA && note.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(base + name, NOTE_OWNER, sizeof(NOTE_OWNER)))
			status = femur_metadata_add(&reader->object->metadata, base + content,
						    note.n_descsz);
	}
	return status;
}

static enum femur_status read_section(struct reader *reader, size_t index)
{
	Elf_Scn *section = elf_getscn(reader->elf, index);
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NULL ||
	    header.sh_link >= reader->header->e_shnum ||
	    !elf_strptr(reader->elf, reader->header->e_shstrndx, header.sh_name) ||
	    (header.sh_type != SHT_NOBITS &&
	     !cover_range(reader, header.sh_offset, header.sh_size)))
		return damaged("sections");
	if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
		return check_symbols(reader, section, &header);
	return header.sh_type == SHT_NOTE ? read_notes(reader, section) : FEMUR_OK;
}

static enum femur_status read_elf(struct reader *reader)
{
	const Elf64_Ehdr *header = reader->header;
	enum femur_status status = FEMUR_OK;

	if (header->e_machine != EM_AMDGPU || header->e_type != ET_DYN ||
	    header->e_ident[EI_OSABI] != OSABI_AMDGPU_HSA ||
	    header->e_ident[EI_DATA] != ELFDATA2LSB)
		return femur_fail_and_warn(FEMUR_BAD_IMAGE,
					   "this ELF file is no linked code object for an AMD GPU");

	int version = reader->object->version = VERSION_OF_ABI(header->e_ident[EI_ABIVERSION]);

	reader->object->processor = femur_processor_name(header->e_flags);
	if (version < OLDEST_VERSION || version > NEWEST_VERSION)
		return femur_fail_and_warn(FEMUR_BAD_IMAGE,
					   "a code object has version %d; known are %d to %d",
					   version, OLDEST_VERSION, NEWEST_VERSION);
	if (header->e_phentsize != sizeof(Elf64_Phdr) ||
	    header->e_shentsize != sizeof(Elf64_Shdr) ||
	    !cover_range(reader, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)) ||
	    !cover_range(reader, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
		return damaged("headers");
	for (int i = 0; i < header->e_phnum; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(reader->elf, i, &segment) || segment.p_filesz > segment.p_memsz ||
		    !cover_range(reader, segment.p_offset, segment.p_filesz))
			return damaged("segments");
	}
	for (size_t i = 1; i < header->e_shnum && !status; i++)
		status = read_section(reader, i);
	return status || reader->has_symbols ? status : damaged("symbols");
}

enum femur_status femur_code_object_read(struct femur_bytes code,
					 struct femur_code_object *out_object)
{
	struct reader reader = { .available = code.size, .object = out_object };
	enum femur_status status;
	GElf_Ehdr header;

	*out_object = (struct femur_code_object){ 0 };
	elf_version(EV_CURRENT);
	/* libelf only reads the image; its prototype just lacks the const. */
	reader.elf = elf_memory((char *)code.data, code.size);
	/* The header is copied, because the image need not be aligned. */
	reader.header = gelf_getehdr(reader.elf, &header);
	if (reader.header && gelf_getclass(reader.elf) == ELFCLASS64)
		status = read_elf(&reader);
	else
		status = femur_fail_and_warn(FEMUR_BAD_IMAGE,
					     "this is neither a code object nor an offload bundle, "
					     "or it is cut short");
	elf_end(reader.elf);
	return status;
}

void femur_code_object_finish(struct femur_code_object *object)
{
	for (size_t i = 0; i < object->managed.count; i++)
		free(object->managed.items[i]);
	free(object->managed.items);
	femur_metadata_finish(&object->metadata);
}

int femur_code_object_version(struct femur_bytes code)
{
	return code.size > EI_ABIVERSION ? VERSION_OF_ABI(code.data[EI_ABIVERSION]) : 0;
}

bool femur_code_object_target(struct femur_bytes code, char out_target[FEMUR_TARGET_BYTES])
{
	struct femur_code_object object;

	if (code.size <= EI_OSABI || memcmp(code.data, ELFMAG, SELFMAG) != 0 ||
	    code.data[EI_OSABI] != OSABI_AMDGPU_HSA)
		return false;

	bool readable = !femur_code_object_read(code, &object);

	snprintf(out_target, FEMUR_TARGET_BYTES, "%s",
		 *object.metadata.target ? object.metadata.target : object.processor ?: "");
	femur_code_object_finish(&object);
	return readable;
}
