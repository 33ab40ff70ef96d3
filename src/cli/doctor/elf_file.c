#include "cli/doctor/elf_file.h"

#define VERSION_INDEX_MASK 0x7fff

struct femur_bytes elf_file_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_file_find(elf, name, &header);

	return data ? (struct femur_bytes){ data->d_buf, data->d_size } : (struct femur_bytes){ 0 };
}

/* Returns the name of the library that must provide the symbol version with this index, or NULL. */
static const char *library_of(Elf *elf, unsigned index)
{
	GElf_Shdr header;
	Elf_Data *needs = elf_file_find(elf, ".gnu.version_r", &header);
	GElf_Verneed need = { .vn_next = 1 };

	for (size_t at = 0;
	     needs && need.vn_next && at < INT32_MAX && gelf_getverneed(needs, at, &need);
	     at += need.vn_next) {
		GElf_Vernaux version = { .vna_next = 1 };

		for (size_t next = at + need.vn_aux;
		     version.vna_next && next < INT32_MAX && gelf_getvernaux(needs, next, &version);
		     next += version.vna_next) {
			if (version.vna_other == index)
				return elf_strptr(elf, header.sh_link, need.vn_file);
		}
	}
	return NULL;
}

static json_t *list_symbols(Elf *elf, bool defined)
{
	GElf_Shdr header, unused;
	Elf_Data *symbols = elf_file_find(elf, ".dynsym", &header);
	Elf_Data *versions = elf_file_find(elf, ".gnu.version", &unused);
	json_t *list = json_object();
	GElf_Sym symbol;

	for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		GElf_Versym version;

		if (defined != (symbol.st_shndx != SHN_UNDEF))
			continue;
		if (defined)
			json_object_set_new(list, name, json_true());
		else if (GELF_ST_BIND(symbol.st_info) != STB_WEAK &&
			 gelf_getversym(versions, i, &version))
			json_object_set_new(
				list, name,
				json_string(library_of(elf, version & VERSION_INDEX_MASK)));
	}
	return list;
}

json_t *elf_file_exports(Elf *elf)
{
	return list_symbols(elf, true);
}

json_t *elf_file_imports(Elf *elf)
{
	return list_symbols(elf, false);
}
