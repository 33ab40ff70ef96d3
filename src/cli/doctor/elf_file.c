#include "cli/doctor/elf_file.h"

#define VERSION_INDEX_MASK 0x7fff

struct femur_bytes elf_file_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_file_find(elf, name, &header);

	return data ? (struct femur_bytes){ data->d_buf, data->d_size } : (struct femur_bytes){ 0 };
}

/* Returns the name of the version with this index that the file defines, or NULL. */
static const char *defined_version(Elf *elf, unsigned index)
{
	GElf_Shdr header;
	Elf_Data *definitions = elf_file_find(elf, ".gnu.version_d", &header);
	GElf_Verdef version = { .vd_next = 1 };
	GElf_Verdaux name;

	for (size_t at = 0; definitions && version.vd_next && at < INT32_MAX &&
			    gelf_getverdef(definitions, at, &version);
	     at += version.vd_next) {
		if (version.vd_ndx == index &&
		    gelf_getverdaux(definitions, at + version.vd_aux, &name))
			return elf_strptr(elf, header.sh_link, name.vda_name);
	}
	return NULL;
}

/* Returns the library that must provide the version with this index and the version's name, or
 * NULL. */
static json_t *needed_version(Elf *elf, unsigned index)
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
				return json_pack("[ss]",
						 elf_strptr(elf, header.sh_link, need.vn_file),
						 elf_strptr(elf, header.sh_link, version.vna_name));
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

		if (defined != (symbol.st_shndx != SHN_UNDEF) ||
		    !gelf_getversym(versions, i, &version))
			continue;
		version &= VERSION_INDEX_MASK;
		if (defined)
			json_object_set_new(list, name, json_string(defined_version(elf, version)));
		else if (GELF_ST_BIND(symbol.st_info) != STB_WEAK)
			json_object_set_new(list, name, needed_version(elf, version));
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
