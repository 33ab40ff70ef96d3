/* ROCr has loaded the image, so its headers are sound. They need not be aligned. */
#include "variables.h"

#include <elf.h>
#include <string.h>

#include "region.h"

static Elf64_Shdr section_at(const struct loaded_code *code, u32 index)
{
	const u8 *image = code->image;
	Elf64_Shdr section = { 0 };
	Elf64_Ehdr header;

	memcpy(&header, image, sizeof(header));
	if (index == SHN_XINDEX)
		index = header.e_shstrndx;
	if (index < header.e_shnum &&
	    header.e_shoff + (index + 1) * sizeof(section) <= code->image_size)
		memcpy(&section, image + header.e_shoff + index * sizeof(section), sizeof(section));
	return section.sh_type == SHT_NOBITS ||
			       (section.sh_offset <= code->image_size &&
				section.sh_size <= code->image_size - section.sh_offset)
		       ? section
		       : (Elf64_Shdr){ 0 };
}

static const char *string_at(const struct loaded_code *code, u32 table, u32 offset)
{
	const Elf64_Shdr strings = section_at(code, table);
	const char *text = (const char *)code->image + strings.sh_offset + offset;

	return strings.sh_type == SHT_STRTAB && offset < strings.sh_size &&
			       memchr(text, 0, strings.sh_size - offset)
		       ? text
		       : "";
}

/* Returns the full table of symbols, or else that of the exported ones. */
static Elf64_Shdr find_symbols(const struct loaded_code *code)
{
	Elf64_Shdr best = { 0 }, section;

	for (u32 i = 1; (section = section_at(code, i)).sh_type != SHT_NULL; i++) {
		if (section.sh_type == SHT_SYMTAB ||
		    (section.sh_type == SHT_DYNSYM && !best.sh_type))
			best = section;
	}
	return best;
}

/* Kernel descriptors and clang's byte that names the compilation unit are no variables. */
static bool is_variable(const Elf64_Sym *symbol, const char *name)
{
	const size_t length = strlen(name);

	return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size &&
	       symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
	       strncmp(name, "__hip_cuid", strlen("__hip_cuid")) != 0 &&
	       (length < 3 || strcmp(name + length - 3, ".kd") != 0);
}

/*
 * Only in .data and .bss does everything have a symbol, and only in the full table. Elsewhere, what
 * follows a variable may be a string or another constant without a name.
 */
void variables_add(const struct loaded_code *code)
{
	const Elf64_Shdr table = find_symbols(code);

	region_free_range(code->base, code->size, true);
	for (u64 at = 0; at + sizeof(Elf64_Sym) <= table.sh_size; at += sizeof(Elf64_Sym)) {
		const char *name, *section;
		Elf64_Sym symbol;

		memcpy(&symbol, (const u8 *)code->image + table.sh_offset + at, sizeof(symbol));
		name = string_at(code, table.sh_link, symbol.st_name);
		if (!is_variable(&symbol, name) || symbol.st_size > code->size ||
		    symbol.st_value + code->delta - code->base > code->size - symbol.st_size)
			continue;
		section = string_at(code, SHN_XINDEX, section_at(code, symbol.st_shndx).sh_name);
		region_insert(region_create(
			symbol.st_value + code->delta, symbol.st_size, FEMUR_TOOL_VARIABLE, name,
			table.sh_type == SHT_SYMTAB &&
				(!strcmp(section, ".data") || !strcmp(section, ".bss"))));
	}
}

void variables_remove(const struct loaded_code *code)
{
	region_free_range(code->base, code->size, false);
}
