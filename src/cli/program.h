/* Starts the user's program. */
#ifndef FEMUR_CLI_PROGRAM_H
#define FEMUR_CLI_PROGRAM_H

#include <errno.h>
#include <stdio.h>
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

/* Replaces this process with the program, whose exit status and signals then need no passing on. */
static inline int exec_program(char **argv)
{
	execvp(argv[0], argv);
	return cannot_run(argv[0], errno);
}

#endif
