#include "disguise.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "softgpu/debug/wire.h"

#define FRAME_SECTION ".debug_frame"

enum {
	/* DWARF's number for s33, the frame pointer (AMDGPUUsage, "Register Identifier"). */
	AMDGPU_FRAME_POINTER = 65,
	/* Clang 15 gives LDS the first of these numbers for address spaces, and AMDGPUUsage the
	 * other. */
	OLD_LDS_SPACE = 2,
	LDS_SPACE = 3,
	/* This ends an expression that is in an address space: DW_OP_lit<N>, swap and xderef. */
	SPACE_SUFFIX_BYTES = 3
};

/* Replaces an expression with one that says that the variable's place is unknown. */
static void forget_location(Dwarf_Die *variable, const Dwarf_Block *block)
{
	Dwarf_Attribute attribute;
	Dwarf_Word size = 0;
	Dwarf_Die type;

	if (dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type))
		dwarf_aggregate_size(&type, &size);
	block->data[0] = DW_OP_piece;
	for (size_t i = 1; i < block->length; i++, size >>= 7)
		block->data[i] = (size & 0x7f) | (i + 1 < block->length) << 7;
}

/*
 * gdb has no address spaces, and flat addresses need none. The address that clang gives a variable
 * in LDS, if it gives any, is always 0.
 */
static void rewrite_location(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	u8 *suffix;

	if (dwarf_formblock(dwarf_attr(die, DW_AT_location, &attribute), &block) ||
	    block.length <= SPACE_SUFFIX_BYTES)
		return;
	suffix = block.data + block.length - SPACE_SUFFIX_BYTES;
	if (suffix[1] != DW_OP_swap || suffix[2] != DW_OP_xderef)
		return;
	if (suffix[0] == DW_OP_lit0 + OLD_LDS_SPACE || suffix[0] == DW_OP_lit0 + LDS_SPACE)
		forget_location(die, &block);
	else
		memset(suffix, DW_OP_nop, SPACE_SUFFIX_BYTES);
}

/* The blocks that libdw returns lie in the image, which is changed in place. */
static void rewrite_entries(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	Dwarf_Die child;

	if (!dwarf_formblock(dwarf_attr(die, DW_AT_frame_base, &attribute), &block) &&
	    block.length == 2 && block.data[0] == DW_OP_regx &&
	    block.data[1] == AMDGPU_FRAME_POINTER) {
		/* In a condition, gdb would cut a DW_OP_regx to the size of the variable. */
		block.data[0] = DW_OP_breg0 + RISCV_FRAME_POINTER;
		block.data[1] = 0;
	}
	rewrite_location(die);
	for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child))
		rewrite_entries(&child);
}

static void rewrite_dwarf(Elf *elf)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		rewrite_entries(&die);
	dwarf_end(dwarf);
}

/* The one common entry of the frame section: every frame is a struct debug_call. */
static void write_common_entry(FILE *out)
{
	_Static_assert(sizeof(struct debug_call) == 16, "the rules below have its layout");
	static const struct {
		u32 length, id;
		u8 version, augmentation, code_factor, data_factor, return_register;
		u8 frame_address[3], return_address[2], frame_pointer[2], padding[4];
	} entry = {
		.length = sizeof(entry) - sizeof(u32),
		.id = DW_CIE_ID_32,
		.version = 1,
		.code_factor = 1,
		.data_factor = -8 & 0x7f,
		.return_register = RISCV_RETURN_ADDRESS,
		.frame_address = { DW_CFA_def_cfa, RISCV_STACK_POINTER, 16 },
		.return_address = { DW_CFA_offset | RISCV_RETURN_ADDRESS, 2 },
		.frame_pointer = { DW_CFA_offset | RISCV_FRAME_POINTER, 1 },
	};

	fwrite(&entry, sizeof(entry), 1, out);
}

static void write_function_entry(FILE *out, const Elf64_Sym *symbol, bool is_kernel)
{
	const struct {
		u32 length, common_entry;
		u64 start, size;
		u8 rules[8];
	} entry = { sizeof(entry) - sizeof(u32),
		    0,
		    symbol->st_value,
		    symbol->st_size,
		    { is_kernel ? DW_CFA_undefined : DW_CFA_same_value,
		      is_kernel ? RISCV_RETURN_ADDRESS : 0 } };

	fwrite(&entry, sizeof(entry), 1, out);
}

/* A kernel has a descriptor, which is named after it. Linkers put the two close together. */
static bool is_kernel(Elf *elf, const Elf64_Shdr *table, const Elf64_Sym *symbols, size_t index)
{
	const size_t count = table->sh_size / sizeof(*symbols);
	const char *name = elf_strptr(elf, table->sh_link, symbols[index].st_name) ?: "";
	const size_t length = strlen(name);

	if (ELF64_ST_BIND(symbols[index].st_info) == STB_LOCAL)
		return false;
	for (size_t i = 1; i < count; i++) {
		const char *other =
			elf_strptr(elf, table->sh_link, symbols[(index + i) % count].st_name);

		if (other && !strncmp(other, name, length) && !strcmp(other + length, ".kd"))
			return true;
	}
	return false;
}

/* A function that is in both tables of symbols gets two equal entries, and gdb keeps one. */
static void write_frames(FILE *out, Elf *elf)
{
	write_common_entry(out);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *table = elf64_getshdr(section);
		const Elf_Data *data = elf_getdata(section, NULL);
		const Elf64_Sym *symbols = data ? data->d_buf : NULL;

		if (!symbols || (table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM))
			continue;
		for (size_t i = 0; i < data->d_size / sizeof(*symbols); i++) {
			if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
				write_function_entry(out, &symbols[i],
						     is_kernel(elf, table, symbols, i));
		}
	}
}

static long align(FILE *out)
{
	while (ftell(out) % sizeof(u64) && fputc(0, out) != EOF)
		;
	return ftell(out);
}

/*
 * Appends a frame section, the sections' names with one more for it, and the sections' headers.
 * The compiler's own frame section has no rules, and loses its name.
 */
static void append_sections(FILE *out, Elf *elf, const Elf_Data *names, Elf64_Ehdr *header)
{
	Elf64_Shdr frames = { .sh_name = names->d_size,
			      .sh_type = SHT_PROGBITS,
			      .sh_offset = align(out),
			      .sh_addralign = sizeof(u64) };

	write_frames(out, elf);
	frames.sh_size = ftell(out) - frames.sh_offset;
	fwrite(names->d_buf, 1, names->d_size, out);
	fwrite(FRAME_SECTION, 1, sizeof(FRAME_SECTION), out);
	header->e_shoff = align(out);
	for (size_t i = 0; i < header->e_shnum; i++) {
		Elf64_Shdr section = *elf64_getshdr(elf_getscn(elf, i));

		if (!strcmp(elf_strptr(elf, header->e_shstrndx, section.sh_name) ?: "",
			    FRAME_SECTION))
			section.sh_name = 0;
		if (i == header->e_shstrndx) {
			section.sh_offset = frames.sh_offset + frames.sh_size;
			section.sh_size += sizeof(FRAME_SECTION);
		}
		fwrite(&section, sizeof(section), 1, out);
	}
	fwrite(&frames, sizeof(frames), 1, out);
	header->e_shnum++;
}

static struct code_layout layout_of(Elf *elf)
{
	const Elf64_Phdr *segments = elf64_getphdr(elf);
	struct code_layout layout = { .first_segment = UINT64_MAX };

	for (size_t i = 0; segments && i < elf64_getehdr(elf)->e_phnum; i++) {
		if (segments[i].p_type != PT_LOAD)
			continue;
		layout.first_segment = MIN(layout.first_segment, segments[i].p_vaddr);
		if (segments[i].p_flags & PF_X) {
			layout.text_start = segments[i].p_vaddr;
			layout.text_end = segments[i].p_vaddr + segments[i].p_memsz;
		}
	}
	return layout;
}

static const char *write_copy(Elf *elf, const char *path)
{
	Elf64_Ehdr header = *elf64_getehdr(elf);
	const Elf_Data *names = elf_getdata(elf_getscn(elf, header.e_shstrndx), NULL);
	size_t size;
	const char *image = elf_rawfile(elf, &size);
	FILE *out;

	if (!names || !image)
		return elf_errmsg(-1);
	out = fopen(path, "we");
	if (!out)
		return strerror(errno);
	rewrite_dwarf(elf);
	fwrite(image, 1, size, out);
	append_sections(out, elf, names, &header);
	header.e_machine = EM_RISCV;
	header.e_flags = header.e_ident[EI_OSABI] = header.e_ident[EI_ABIVERSION] = 0;
	fseek(out, 0, SEEK_SET);
	fwrite(&header, sizeof(header), 1, out);
	return ferror(out) | fclose(out) ? strerror(errno) : NULL;
}

bool disguise_program(const char *path)
{
	static const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = EM_RISCV,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(header),
	};
	FILE *out = fopen(path, "we");

	if (out)
		fwrite(&header, sizeof(header), 1, out);
	return out && !fclose(out);
}

const char *disguise_code(const char *from, const char *to, struct code_layout *out)
{
	const int file = open(from, O_RDONLY | O_CLOEXEC);
	const char *problem;
	Elf *elf;

	if (file < 0)
		return strerror(errno);
	elf_version(EV_CURRENT);
	elf = elf_begin(file, ELF_C_READ_MMAP_PRIVATE, NULL);
	problem = elf64_getehdr(elf) ? write_copy(elf, to) : elf_errmsg(-1);
	if (!problem)
		*out = layout_of(elf);
	elf_end(elf);
	close(file);
	return problem;
}
