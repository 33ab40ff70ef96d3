/* `femur trace`: runs the program with a file for its records, and converts them as they come. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/child.h"
#include "cli/program.h"
#include "cli/trace/output.h"
#include "cli/trace/summary.h"
#include "cli/trace/timeline.h"

static int complain(const char *problem, const char *path)
{
	fprintf(stderr, "femur: %s \"%s\": %s\n", problem, path, strerror(errno));
	return EXIT_USAGE;
}

static void consume(const struct event *event)
{
	timeline_add(event);
	summary_add(event);
}

static bool convert_some(void)
{
	const bool more = reader_read(consume);

	timeline_flush();
	return more;
}

/* The first argument is the path of the output. The program's command line follows. */
int main(int argc, char **argv)
{
	char name[PATH_MAX], path[PATH_MAX];
	struct output output;
	int status = 0;

	if (argc < 3)
		return EXIT_USAGE;
	if (!output_open(&output, argv[1]))
		return complain("cannot write", argv[1]);
	snprintf(name, sizeof(name), "%s/femur-trace-XXXXXX", temporary_folder());

	const int records = mkostemp(name, O_CLOEXEC);

	if (records < 0 || !reader_start(records) || !realpath(name, path) ||
	    setenv(FEMUR_TRACE_VARIABLE, path, 1)) {
		output_discard(&output);
		return complain("cannot keep records in", name);
	}
	timeline_start(output.file);

	int error = child_run(argv + 2, convert_some, &status);

	unlink(path);
	while (!error && convert_some())
		continue;
	if (!error)
		summary_print(stderr);
	if (error || !timeline_finish()) {
		output_discard(&output);
		return error ? cannot_run(argv[2], error) : complain("cannot write", argv[1]);
	}
	if (!output_commit(&output))
		return complain("cannot write", argv[1]);
	return child_exit_like(status);
}
