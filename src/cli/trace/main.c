/* `femur trace`: runs the program with a file for its records, and converts them when it ends. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/child.h"
#include "cli/program.h"
#include "cli/trace/timeline.h"
#include "tool/trace.h"
#include "util/clock.h"

static int complain(const char *problem, const char *path)
{
	fprintf(stderr, "femur: %s \"%s\": %s\n", problem, path, strerror(errno));
	return EXIT_USAGE;
}

/*
 * Empties the output file. This is done last, so that an older trace stays until there is a new
 * one.
 */
static bool empty(FILE *file)
{
	struct stat file_info;

	return !fstat(fileno(file), &file_info) &&
	       (!S_ISREG(file_info.st_mode) || !ftruncate(fileno(file), 0));
}

/* The first argument is the path of the output. The program's command line follows. */
int main(int argc, char **argv)
{
	const uint64_t origin = femur_now_ns();
	char name[PATH_MAX], path[PATH_MAX];
	int status = 0;

	if (argc < 3)
		return EXIT_USAGE;

	FILE *out = fopen(argv[1], "ae");

	if (!out)
		return complain("cannot write", argv[1]);
	snprintf(name, sizeof(name), "%s/femur-trace-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);

	FILE *records = fdopen(mkostemp(name, O_CLOEXEC), "r");

	if (!records || !realpath(name, path) || setenv(FEMUR_TRACE_VARIABLE, path, 1))
		return complain("cannot keep records in", name);

	int error = child_run(argv + 2, &status);

	unlink(path);
	if (error)
		return cannot_run(argv[2], error);
	if (!empty(out) || !write_timeline(records, origin, out) || fclose(out))
		return complain("cannot write", argv[1]);
	return child_exit_like(status);
}
