/* Usage: startup PREFIX PROGRAM [ARG...]. Measures a program at its print_arrival. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

enum {
	RUNS = 11
};

static bool run_once(char **command, double *out_ns, double *out_bytes)
{
	posix_spawn_file_actions_t actions;
	int ends[2], status = 1;
	char line[64] = "", *rest;
	pid_t child;

	if (pipe(ends))
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

	double start = nanoseconds(CLOCK_MONOTONIC);

	if (!posix_spawn(&child, command[0], &actions, NULL, command, environ))
		waitpid(child, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);

	bool arrived = !status && read(ends[0], line, sizeof(line) - 1) > 0;

	close(ends[0]);
	*out_ns = strtod(line, &rest) - start;
	*out_bytes = strtod(rest, NULL);
	return arrived;
}

int main(int argc, char **argv)
{
	double times[RUNS], sizes[RUNS];
	char start[128], memory[128];

	if (argc < 3)
		return EXIT_FAILURE;
	snprintf(start, sizeof(start), "%sStart to first finished kernel", argv[1]);
	snprintf(memory, sizeof(memory), "%sResident memory by then", argv[1]);
	if (!wanted(start) && !wanted(memory))
		return EXIT_SUCCESS;
	for (int i = 0; i < RUNS; i++) {
		if (!run_once(argv + 2, &times[i], &sizes[i])) {
			fprintf(stderr, "startup: the program failed\n");
			return EXIT_FAILURE;
		}
	}
	print_figure(start, "wall", times, RUNS);
	print_figure(memory, "bytes", sizes, RUNS);
	return EXIT_SUCCESS;
}
