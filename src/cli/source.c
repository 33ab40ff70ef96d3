#include "cli/source.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/compiler.h"

/* From the C++ library (the Itanium C++ ABI, "Demangler API"). */
char *demangle(const char *name, char *buffer, size_t *length,
	       int *status) __asm__("__cxa_demangle");

struct line {
	const char *file;
	int number;
	/* True if the line and all of its inlined callers are in the system's headers. */
	bool in_system_header;
};

struct file {
	char *path;
	Elf *elf;
	Dwarf *dwarf;
	struct file *next;
};

static const struct file *open_file(const char *path)
{
	static const struct file none;
	static struct file *files;
	struct file *file = files;
	int descriptor;

	while (file && strcmp(file->path, path) != 0)
		file = file->next;
	if (file)
		return file;
	file = calloc(1, sizeof(*file));
	if (!file || !(file->path = strdup(path))) {
		free(file);
		return &none;
	}
	elf_version(EV_CURRENT);
	descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor >= 0) {
		file->elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
		close(descriptor);
	}
	file->next = files;
	return files = file;
}

static bool is_system_header(const char *file)
{
	static const char *const folders[] = { "/usr/include/", "/usr/lib/", "/usr/bin/../",
					       "/opt/rocm" };

	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		if (!strncmp(file, folders[i], strlen(folders[i])))
			return true;
	}
	return false;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

/*
 * Replaces a line in a system header with the line of the innermost inlined call that is in the
 * user's code.
 */
static void find_user_caller(Dwarf_Die *scope, Dwarf_Files *files, uint64_t address,
			     struct line *line)
{
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end && line->in_system_header;
	     end = dwarf_siblingof(&die, &die)) {
		const char *file;

		if (dwarf_tag(&die) != DW_TAG_namespace && dwarf_haspc(&die, address) <= 0)
			continue;
		find_user_caller(&die, files, address, line);
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine || !line->in_system_header)
			continue;
		file = dwarf_filesrc(files, number_in(&die, DW_AT_call_file), NULL, NULL);
		if (file && !is_system_header(file))
			*line = (struct line){ file, (int)number_in(&die, DW_AT_call_line), false };
	}
}

/* Code that was merged from several lines has the line 0, and takes the nearest line before it. */
static bool find_in_unit(Dwarf_Die *unit, uint64_t address, struct line *line)
{
	Dwarf_Files *files;
	Dwarf_Line *row;
	Dwarf_Addr start;

	while ((row = dwarf_getsrc_die(unit, address)) && !dwarf_lineno(row, &line->number) &&
	       !line->number && !dwarf_lineaddr(row, &start))
		address = start - 1;
	if (!row || !(line->file = dwarf_linesrc(row, NULL, NULL)))
		return false;
	line->in_system_header = is_system_header(line->file);
	if (!dwarf_getsrcfiles(unit, &files, NULL))
		find_user_caller(unit, files, address, line);
	return true;
}

/* Clang writes no index of addresses, so this searches each compilation unit. */
static bool find_line(const char *path, uint64_t address, struct line *out_line)
{
	Dwarf *dwarf = open_file(path)->dwarf;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		if (dwarf_haspc(&die, address) > 0)
			return find_in_unit(&die, address, out_line);
	}
	return false;
}

/* A kernel is known by its descriptor, whose name ends in ".kd". */
char *source_readable_name(const char *symbol)
{
	size_t length = strlen(symbol);
	char *name, *demangled;

	if (length > 3 && !strcmp(symbol + length - 3, ".kd"))
		length -= 3;
	name = strndup(symbol, length);
	demangled = name && !strncmp(name, "_Z", 2) ? demangle(name, NULL, NULL, NULL) : NULL;
	if (!demangled)
		return name;
	free(name);
	return demangled;
}

char *source_find_symbol(const char *path, uint64_t address, uint64_t *out_offset)
{
	Elf *elf = open_file(path)->elf;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *symbols;
		GElf_Shdr header;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		symbols = elf_getdata(section, NULL);
		for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			*out_offset = address - symbol.st_value;
			if (name && *out_offset < symbol.st_size)
				return source_readable_name(name);
		}
	}
	return NULL;
}

struct frame source_read_frame(const char *text)
{
	char *end;
	uint64_t address = strtoull(text, &end, 16);

	return (struct frame){ address, end + (*end == ' ') };
}

/* Returns whether the file is a runtime or the C library, whose frames a report never names. */
static bool is_runtime_library(const char *path)
{
	static const char *const names[] = { "/libfemur", "/libamdhip64", "/libomptarget",
					     "/libomp.",  "/libc.so",	  "/libhsa-runtime" };
	const char *name = strrchr(path, '/');

	for (size_t i = 0; name && i < COUNT_OF(names); i++) {
		if (!strncmp(name, names[i], strlen(names[i])))
			return true;
	}
	return false;
}

static void print_without_line(FILE *out, const struct frame *frame)
{
	uint64_t offset;
	char *symbol = source_find_symbol(frame->path, frame->address, &offset);

	if (symbol)
		fprintf(out, "%s+%#" PRIx64, symbol, offset);
	else
		fprintf(out, "%s+%#" PRIx64, frame->path, frame->address);
	free(symbol);
}

void source_print_place(FILE *out, const struct frame *frames, size_t count)
{
	const struct frame *best = NULL;
	struct line line;

	for (const struct frame *frame = frames; frame < frames + count; frame++) {
		if (is_runtime_library(frame->path))
			continue;
		if (find_line(frame->path, frame->address, &line) && !line.in_system_header) {
			best = frame;
			break;
		}
		best = best ?: frame;
	}
	if (!best)
		fputs("a place in the runtime", out);
	else if (find_line(best->path, best->address, &line))
		fprintf(out, "%s:%d", line.file, line.number);
	else
		print_without_line(out, best);
}
