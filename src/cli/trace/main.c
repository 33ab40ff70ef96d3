/* `femur trace`: runs the program with a file for its records, and converts them when it ends. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cli/program.h"
#include "cli/trace/timeline.h"
#include "trace/record.h"

static int complain(const char *problem, const char *path)
{
	fprintf(stderr, "femur: %s \"%s\": %s\n", problem, path, strerror(errno));
	return EXIT_USAGE;
}

/*
 * Outlives the program, whatever ends that. A signal from a terminal has reached the program too;
 * one from a process is passed on. Returns 0, or why the program could not be started.
 */
static int run(char **words, int *out_status)
{
	static const int awaited[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
	};
	posix_spawnattr_t attributes;
	sigset_t signals, before;
	siginfo_t sent;
	pid_t program;

	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(awaited); i++)
		sigaddset(&signals, awaited[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &before);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

	int error = posix_spawnp(&program, words[0], NULL, &attributes, words, environ);

	posix_spawnattr_destroy(&attributes);
	while (!error && !waitpid(program, out_status, WNOHANG)) {
		if (sigwaitinfo(&signals, &sent) > 0 && sent.si_signo != SIGCHLD &&
		    sent.si_code != SI_KERNEL)
			kill(program, sent.si_signo);
	}
	return error;
}

static int end_like(int status)
{
	sigset_t signals;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	return raise(WTERMSIG(status));
}

/* An older trace stays until there is a new one. */
static bool empty(FILE *file)
{
	struct stat facts;

	return !fstat(fileno(file), &facts) &&
	       (!S_ISREG(facts.st_mode) || !ftruncate(fileno(file), 0));
}

/* The launcher gives the output's path, and then the program's words. */
int main(int count, char **words)
{
	const uint64_t origin = femur_trace_now();
	char name[PATH_MAX], path[PATH_MAX];
	int status = 0;

	if (count < 3)
		return EXIT_USAGE;

	FILE *out = fopen(words[1], "ae");

	if (!out)
		return complain("cannot write", words[1]);
	snprintf(name, sizeof(name), "%s/femur-trace-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);

	FILE *records = fdopen(mkostemp(name, O_CLOEXEC), "r");

	if (!records || !realpath(name, path) || setenv(FEMUR_TRACE_VARIABLE, path, 1))
		return complain("cannot keep records in", name);

	int error = run(words + 2, &status);

	unlink(path);
	if (error)
		return cannot_run(words[2], error);
	if (!empty(out) || !write_timeline(records, origin, out) || fclose(out))
		return complain("cannot write", words[1]);
	return end_like(status);
}
