/* Starting the user's program. */
#ifndef FEMUR_CLI_PROGRAM_H
#define FEMUR_CLI_PROGRAM_H

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* As in env(1), apart from the program's own. */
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

/* The program takes over the process, so its exit status and its signals are the process's. */
static inline int become(char **words)
{
	execvp(words[0], words);
	return cannot_run(words[0], errno);
}

#endif
