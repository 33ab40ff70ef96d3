/* Starts the user's program. */
#ifndef FEMUR_CLI_PROGRAM_H
#define FEMUR_CLI_PROGRAM_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* Replaces this process with the program, whose exit status and signals then need no passing on. */
static inline int exec_program(char **argv)
{
	execvp(argv[0], argv);
	return cannot_run(argv[0], errno);
}

#endif
