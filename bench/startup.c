/* Usage: startup ROW PROGRAM [ARG...]. Times a program from its start to its print_arrival. */
#include <spawn.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

enum {
	RUNS = 15
};

/* Negative if the program failed. */
static double time_once(char **command)
{
	posix_spawn_file_actions_t actions;
	int ends[2], status = 1;
	char line[64] = "";
	pid_t child;

	if (pipe(ends))
		return -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

	double start = nanoseconds(CLOCK_MONOTONIC);

	if (!posix_spawn(&child, command[0], &actions, NULL, command, environ))
		waitpid(child, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);

	bool arrived = !status && read(ends[0], line, sizeof(line) - 1) > 0;

	close(ends[0]);
	return arrived ? strtod(line, NULL) - start : -1;
}

int main(int argc, char **argv)
{
	double samples[RUNS];

	for (int i = 0; i < RUNS; i++) {
		samples[i] = argc > 2 ? time_once(argv + 2) : -1;
		if (samples[i] < 0) {
			fprintf(stderr, "startup: the program failed\n");
			return EXIT_FAILURE;
		}
	}
	print_row(argv[1], samples, RUNS);
	return EXIT_SUCCESS;
}
