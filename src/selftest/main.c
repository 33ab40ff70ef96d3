/*
 * `femur selftest`. This process never opens the GPU. Each check runs in a child, so one that
 * faults or hangs costs only itself, and can be tried again under FEMUR_SAFE.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/machine.h"
#include "cli/program.h"
#include "runtime/start.h"
#include "selftest/checks.h"
#include "util/env.h"

#define SECONDS_IN_ALL 57
#define SECONDS_FOR_ONE 12
#define POLL_MICROSECONDS 2000
#define EXIT_SKIPPED 77

enum outcome {
	PASSED,
	SKIPPED,
	FAILED,
	NOT_RUN,
	OUTCOMES
};

static const struct check {
	const char *(*run)(struct fixture *fixture);
	const char *name, *description;
} checks[] = {
#define X(function, name, description) { function, name, description },
	CHECKS(X)
#undef X
};

static double deadline;

static int show_machine(void)
{
	bool started = !femur_try_to_start();
	json_t *machine = describe_machine();

	print_machine(machine);
	json_decref(machine);
	return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_on_each_device(const struct check *check)
{
	int count = 0, skipped = 0;
	struct fixture fixture;

	if (check->run == host_arguments || check->run == device_arguments)
		setenv("HIP_FORCE_DEV_KERNARG", check->run == device_arguments ? "1" : "0", 1);
	CALL(hipGetDeviceCount(&count));
	for (int device = 0; device < count; device++) {
		fixture_start(&fixture, device);

		const char *skip_reason = check->run(&fixture);

		if (skip_reason)
			printf("not on device %d: %s\n", device, skip_reason);
		else
			fixture_finish(&fixture);
		skipped += skip_reason != NULL;
	}
	return skipped == count ? EXIT_SKIPPED : EXIT_SUCCESS;
}

/*
 * Waits for a check's process, and kills it at its deadline. A child that is stuck in the driver
 * may never end, so there is no wait after the kill.
 */
static enum outcome await(pid_t child, FILE *errors)
{
	const double start = fixture_seconds(), end = MIN(start + SECONDS_FOR_ONE, deadline);
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		if (fixture_seconds() > end) {
			kill(child, SIGKILL);
			dprintf(fileno(errors), "it did not end within %.0f seconds\n",
				end - start);
			return end < deadline ? FAILED : NOT_RUN;
		}
		usleep(POLL_MICROSECONDS);
	}
	if (WIFSIGNALED(status))
		dprintf(fileno(errors), "it ended by a signal: %s\n", strsignal(WTERMSIG(status)));
	return !status ? PASSED : WEXITSTATUS(status) == EXIT_SKIPPED ? SKIPPED : FAILED;
}

/*
 * Runs a check in a child process, or describes the machine if `check` is NULL. The child's stdout
 * and stderr go to the two files.
 */
static enum outcome try(const struct check *check, bool safe, FILE *notes, FILE *errors)
{
	if (fixture_seconds() >= deadline)
		return NOT_RUN;
	fflush(stdout);

	pid_t child = fork();

	if (child < 0) {
		dprintf(fileno(errors), "no process can be started: %m\n");
		return NOT_RUN;
	}
	if (child)
		return await(child, errors);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(fileno(notes), STDOUT_FILENO);
	dup2(fileno(errors), STDERR_FILENO);
	if (safe)
		setenv("FEMUR_SAFE", "1", 1);
	exit(check ? run_on_each_device(check) : show_machine());
}

static FILE *new_file(void)
{
	FILE *file = fdopen(memfd_create("output", MFD_CLOEXEC), "r");

	if (!file) {
		perror("femur: no room for a check's output");
		exit(EXIT_USAGE);
	}
	return file;
}

static void quote(FILE *file)
{
	char line[1024];

	rewind(file);
	while (fgets(line, sizeof(line), file))
		printf("%25s%s", "", line);
}

static void try_safely(const struct check *check)
{
	static const char *const verdicts[OUTCOMES] = {
		[PASSED] = "passes, which points to one of Femur's fences or arguments",
		[SKIPPED] = "does not apply",
		[FAILED] = "fails too",
		[NOT_RUN] = "was not tried, for lack of time",
	};
	FILE *unread = new_file();
	enum outcome outcome = try(check, true, unread, unread);

	printf("%25sWith FEMUR_SAFE=1 it %s.\n", "", verdicts[outcome]);
	fclose(unread);
}

static enum outcome report(const struct check *check)
{
	static const char *const words[OUTCOMES] = { "ok", "skipped", "FAILED", "not run" };
	FILE *notes = new_file(), *errors = new_file();
	enum outcome outcome = try(check, false, notes, errors);

	printf("%-8s %-15s %s\n", words[outcome], check->name, check->description);
	quote(notes);
	if (outcome >= FAILED)
		quote(errors);
	if (outcome == FAILED && !femur_env_flag("FEMUR_SAFE", false))
		try_safely(check);
	fclose(notes);
	fclose(errors);
	return outcome;
}

static bool choose(const char *name, bool *chosen)
{
	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		if (!strcasecmp(name, checks[i].name))
			return chosen[i] = true;
	}
	fprintf(stderr, "femur: there is no check \"%s\"; there are:", name);
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		fprintf(stderr, " %s", checks[i].name);
	fputc('\n', stderr);
	return false;
}

/*
 * The first argument is the launcher's setting, which is not used here. The names of checks follow.
 */
int main(int argc, char **argv)
{
	const double start = fixture_seconds();
	bool chosen[COUNT_OF(checks)] = { 0 };
	int counts[OUTCOMES] = { 0 };

	for (int i = 2; i < argc; i++) {
		for (char *name = strtok(argv[i], ", "); name; name = strtok(NULL, ", ")) {
			if (!choose(name, chosen))
				return EXIT_USAGE;
		}
	}
	deadline = start + SECONDS_IN_ALL;
	signal(SIGCHLD, SIG_DFL);
	if (try(NULL, false, stdout, stderr) != PASSED) {
		puts("\nNo device can be used; femur doctor says why.");
		return EXIT_FAILURE;
	}
	putchar('\n');
	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		if (chosen[i] || !memchr(chosen, true, sizeof(chosen)))
			counts[report(&checks[i])]++;
	}
	printf("\n%d passed, %d skipped, %d failed and %d not run, in %.1f seconds.\n",
	       counts[PASSED], counts[SKIPPED], counts[FAILED], counts[NOT_RUN],
	       fixture_seconds() - start);
	return finish_output() || counts[FAILED] || counts[NOT_RUN];
}
