/* Starts the user's program. */
#ifndef FEMUR_CLI_PROGRAM_H
#define FEMUR_CLI_PROGRAM_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The command's own exit statuses, which are those of env(1). */
enum {
	EXIT_USAGE = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

static inline int cannot_run(const char *program, int error)
{
	fprintf(stderr, "femur: cannot run \"%s\": %s\n", program, strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Returns the exit status of a command whose result is what it has printed. */
static inline int finish_output(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return EXIT_SUCCESS;
	perror("femur: cannot write to standard output");
	return EXIT_FAILURE;
}

static inline const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : P_tmpdir;
}

/* Creates and maps a file of zeros, for the program to map too. Returns NULL with errno set. */
static inline void *share_with_program(const char *folder, const char *name, size_t size)
{
	char path[PATH_MAX + NAME_MAX];
	void *memory;
	int file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (file < 0)
		return NULL;
	errno = posix_fallocate(file, 0, size);
	memory = errno ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	close(file);
	return memory == MAP_FAILED ? NULL : memory;
}

/* Replaces this process with the program, whose exit status and signals then need no passing on. */
static inline int exec_program(char **argv)
{
	execvp(argv[0], argv);
	return cannot_run(argv[0], errno);
}

#endif
