#include "cli/library_search.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_AT(file, object, offset) \
	(pread(file, &(object), sizeof(object), offset) == (ssize_t)sizeof(object))

/* Finds the segment of that type; of those that are loaded, the one with that address. */
static bool find_segment(int file, const Elf64_Ehdr *header, uint32_t type, uint64_t address,
			 Elf64_Phdr *out)
{
	for (size_t i = 0;
	     i < header->e_phnum && READ_AT(file, *out, header->e_phoff + i * sizeof(*out)); i++) {
		if (out->p_type == type &&
		    (type != PT_LOAD || address - out->p_vaddr < out->p_filesz))
			return true;
	}
	return false;
}

static void read_string(int file, uint64_t offset, char *out, size_t size)
{
	const ssize_t length = pread(file, out, size - 1, offset);

	out[length > 0 ? length : 0] = '\0';
}

static void read_dynamic_section(int file, const Elf64_Ehdr *header, const char *prefix,
				 struct library_facts *out)
{
	Elf64_Dyn entries[256] = { 0 };
	Elf64_Phdr segment;
	uint64_t strings = 0;

	if (!find_segment(file, header, PT_DYNAMIC, 0, &segment) ||
	    pread(file, entries, sizeof(entries) - sizeof(*entries), segment.p_offset) < 0)
		return;
	for (const Elf64_Dyn *entry = entries; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_STRTAB &&
		    find_segment(file, header, PT_LOAD, entry->d_un.d_ptr, &segment))
			strings = entry->d_un.d_ptr - segment.p_vaddr + segment.p_offset;
	}
	for (const Elf64_Dyn *entry = entries; strings && entry->d_tag != DT_NULL; entry++) {
		const uint64_t offset = strings + entry->d_un.d_val;

		if (entry->d_tag == DT_SONAME)
			read_string(file, offset, out->soname, sizeof(out->soname));
		if (entry->d_tag == DT_RPATH)
			read_string(file, offset, out->rpath, sizeof(out->rpath));
		if (entry->d_tag == DT_RUNPATH)
			read_string(file, offset, out->runpath, sizeof(out->runpath));
		if (entry->d_tag != DT_NEEDED || *out->needed)
			continue;
		read_string(file, offset, out->needed, sizeof(out->needed));
		if (strncmp(out->needed, prefix, strlen(prefix)) != 0)
			*out->needed = '\0';
	}
}

bool read_library(const char *path, const char *needed_prefix, struct library_facts *out)
{
	const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf64_Ehdr header;

	*out->soname = *out->needed = *out->rpath = *out->runpath = '\0';
	if (file < 0)
		return false;

	const bool is_elf = READ_AT(file, header, 0) && !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
			    header.e_ident[EI_CLASS] == ELFCLASS64;

	if (is_elf)
		read_dynamic_section(file, &header, needed_prefix, out);
	close(file);
	return is_elf;
}

bool find_for_requester(struct link_map *requester, const char *name, char out_path[PATH_MAX])
{
	Dl_serinfo size, *folders = NULL;
	bool found = false;

	if (dlinfo(requester, RTLD_DI_SERINFOSIZE, &size) || !(folders = malloc(size.dls_size)))
		return false;
	folders->dls_size = size.dls_size;
	folders->dls_cnt = dlinfo(requester, RTLD_DI_SERINFOSIZE, folders) ||
					   dlinfo(requester, RTLD_DI_SERINFO, folders)
				   ? 0
				   : size.dls_cnt;
	for (const Dl_serpath *folder = folders->dls_serpath;
	     !found && folder < folders->dls_serpath + folders->dls_cnt; folder++)
		found = snprintf(out_path, PATH_MAX, "%s/%s", folder->dls_name, name) < PATH_MAX &&
			!access(out_path, R_OK);
	free(folders);
	return found;
}

bool find_in_list(const char *list, const char *owner, const char *name, char out_path[PATH_MAX])
{
	for (int length; list && *list; list += length + (list[length] == ':')) {
		const int token = !strncmp(list, "$ORIGIN", 7)	   ? 7
				  : !strncmp(list, "${ORIGIN}", 9) ? 9
								   : 0;
		const int origin = token ? basename(owner) - owner - 1 : 0;

		length = strcspn(list, ":");
		if (length &&
		    snprintf(out_path, PATH_MAX, "%.*s%.*s/%s", origin, owner, length - token,
			     list + token, name) < PATH_MAX &&
		    !access(out_path, R_OK))
			return true;
	}
	return false;
}

bool is_in_loader_cache(const char *name)
{
	const int file = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
	char *bytes = MAP_FAILED;
	struct stat facts;

	if (file < 0)
		return false;
	if (!fstat(file, &facts))
		bytes = mmap(NULL, facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	close(file);
	if (bytes == MAP_FAILED)
		return false;

	const bool found = memmem(bytes, facts.st_size, name, strlen(name) + 1);

	munmap(bytes, facts.st_size);
	return found;
}
