/* `femur trace`: runs the program with a file for its records, and converts them when it ends. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/child.h"
#include "cli/program.h"
#include "cli/trace/output.h"
#include "cli/trace/timeline.h"
#include "tool/trace.h"
#include "util/clock.h"

static int complain(const char *problem, const char *path)
{
	fprintf(stderr, "femur: %s \"%s\": %s\n", problem, path, strerror(errno));
	return EXIT_USAGE;
}

/* The first argument is the path of the output. The program's command line follows. */
int main(int argc, char **argv)
{
	const uint64_t origin = femur_now_ns();
	char name[PATH_MAX], path[PATH_MAX];
	struct output output;
	int status = 0;

	if (argc < 3)
		return EXIT_USAGE;
	if (!output_open(&output, argv[1]))
		return complain("cannot write", argv[1]);
	snprintf(name, sizeof(name), "%s/femur-trace-XXXXXX", temporary_folder());

	FILE *records = fdopen(mkostemp(name, O_CLOEXEC), "r");

	if (!records || !realpath(name, path) || setenv(FEMUR_TRACE_VARIABLE, path, 1)) {
		output_discard(&output);
		return complain("cannot keep records in", name);
	}

	int error = child_run(argv + 2, &status);

	unlink(path);
	if (error || !write_timeline(records, origin, output.file)) {
		output_discard(&output);
		return error ? cannot_run(argv[2], error) : complain("cannot write", argv[1]);
	}
	if (!output_commit(&output))
		return complain("cannot write", argv[1]);
	return child_exit_like(status);
}
