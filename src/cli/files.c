#include "cli/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DYNAMIC_LOADER "/lib64/ld-linux-x86-64.so.2"

bool locate_program(const char *name, char out_path[PATH_MAX])
{
	const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
	char path[2 * PATH_MAX];

	while (folders && *folders) {
		int length = strcspn(folders, ":");

		snprintf(path, sizeof(path), "%.*s/%s", length, folders, name);
		if (!access(path, X_OK) && realpath(path, out_path))
			return true;
		folders += length + (folders[length] == ':');
	}
	return realpath(name, out_path);
}

/* The system's dynamic loader lists the libraries, as it does for ldd(1). */
void visit_libraries(const char *program, library_visitor *visit, void *context)
{
	posix_spawn_file_actions_t actions;
	FILE *listing = tmpfile();
	char line[2 * PATH_MAX];
	pid_t loader;

	if (!listing)
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(listing), STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (!setenv("LD_TRACE_LOADED_OBJECTS", "1", 1) &&
	    !posix_spawn(&loader, DYNAMIC_LOADER, &actions, NULL,
			 (char *[]){ (char *)DYNAMIC_LOADER, (char *)program, NULL }, environ))
		waitpid(loader, NULL, 0);
	unsetenv("LD_TRACE_LOADED_OBJECTS");
	posix_spawn_file_actions_destroy(&actions);
	rewind(listing);
	/* A line is "NAME => not found", "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
	while (fgets(line, sizeof(line), listing)) {
		char *name = line + strspn(line, "\t"), *arrow = strstr(name, " => ");
		char *file = arrow ? arrow + strlen(" => ") : name, *end = strrchr(file, '(');

		if (arrow)
			*arrow = '\0';
		if (end && end > file)
			end[-1] = '\0';
		visit(basename(name), end ? file : NULL, context);
	}
	fclose(listing);
}

Elf *elf_file_open(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (file < 0)
		return NULL;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);

	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD)) {
		elf_end(elf);
		elf = NULL;
	}
	close(file);
	return elf;
}

Elf_Data *elf_file_find(Elf *elf, const char *name, GElf_Shdr *out_header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, out_header) &&
		    !strcmp(elf_strptr(elf, names, out_header->sh_name) ?: "", name))
			return elf_getdata(section, NULL);
	}
	return NULL;
}
