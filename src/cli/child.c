#include "cli/child.h"

#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/compiler.h"

#define PAUSE_NS 200000000

int child_run(char **argv, bool (*meanwhile)(void), int *out_status)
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

	int error = posix_spawnp(&program, argv[0], NULL, &attributes, argv, environ);

	posix_spawnattr_destroy(&attributes);
	while (!error && !waitpid(program, out_status, WNOHANG)) {
		const struct timespec pause = { 0, meanwhile && meanwhile() ? 0 : PAUSE_NS };

		if (sigtimedwait(&signals, &sent, &pause) > 0 && sent.si_signo != SIGCHLD &&
		    sent.si_code != SI_KERNEL)
			kill(program, sent.si_signo);
	}
	return error;
}

int child_exit_like(int status)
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
