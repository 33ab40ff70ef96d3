#include "run.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "breakpoints.h"
#include "code.h"
#include "gpu.h"
#include "packet.h"

enum {
	POLL_MS = 20,
	/* If no wave answers an interrupt after this many polls, none is running. */
	INTERRUPT_POLLS = 15,
	/* A program that is told to end gets this many polls to do so. */
	KILL_POLLS = 100
};

/* gdb's own numbers for signals. Those that it shares with Linux go by their usual names. */
enum {
	GDB_NO_SIGNAL = 0,
	GDB_SIGBUS = 10,
	GDB_UNKNOWN_SIGNAL = 143
};

static pid_t program;

/* In a process group of its own, the program gets neither the terminal's input nor its signals. */
bool run_start(char **argv)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	int error;

	run_kill();
	control->interrupt = true;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	error = posix_spawn(&program, argv[0], &files, &attributes, argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	if (error)
		program = 0;
	return !error;
}

bool run_is_alive(void)
{
	return program;
}

/* Returns whether the program has ended. If so, its processes that still use the GPU end too. */
static bool reap(int options, int *out_status)
{
	siginfo_t ended = { 0 };

	if (waitid(P_PID, program, &ended, WEXITED | WNOWAIT | options) || !ended.si_pid)
		return false;
	kill(-program, SIGKILL);
	waitpid(program, out_status, 0);
	program = 0;
	gpu_release();
	code_forget_all();
	breakpoint_remove_all();
	return true;
}

/* SIGTERM comes first, since `femur check` then removes its files. */
void run_kill(void)
{
	if (!program)
		return;
	kill(-program, SIGTERM);
	for (int i = 0; i < KILL_POLLS; i++) {
		if (reap(WNOHANG, NULL))
			return;
		poll(NULL, 0, POLL_MS);
	}
	kill(-program, SIGKILL);
	reap(0, NULL);
}

static int gdb_signal(int number)
{
	if (number == SIGBUS)
		return GDB_SIGBUS;
	return number <= SIGTERM && number != SIGUSR1 && number != SIGUSR2 ? number
									   : GDB_UNKNOWN_SIGNAL;
}

static u32 reply_stop(FILE *reply, int signal, u32 wave, const char *cause)
{
	control->interrupt = true;
	fprintf(reply, "T%02xthread:%x;%s", signal, wave, cause);
	return wave;
}

static u32 reply_new_code(const char *folder, const struct debug_stop *stop, FILE *reply)
{
	const char *problem = code_add(folder, stop->path, stop->delta);

	if (problem)
		fprintf(stderr, "femur: cannot show gdb a code object: %s\n", problem);
	return reply_stop(reply, SIGTRAP, DEBUG_NO_WAVE, "library:;");
}

/* Returns 0 if gdb is not to hear of this stop. A signal of 0 makes gdb just say "stopped". */
static u32 reply_gpu_stop(const char *folder, const struct debug_stop *stop, bool interrupted,
			  FILE *reply)
{
	static const int signals[] = {
		[DEBUG_INTERRUPTED] = SIGINT, [DEBUG_FINDING] = GDB_NO_SIGNAL,
		[DEBUG_FAULT] = SIGSEGV,      [DEBUG_TRAP] = SIGABRT,
		[DEBUG_ILLEGAL] = SIGILL,
	};
	struct debug_wave wave = { 0 };
	const bool has_wave = gpu_describe(stop->wave, &wave);

	switch (stop->reason) {
	case DEBUG_NEW_CODE:
		return reply_new_code(folder, stop, reply);
	case DEBUG_MARK:
		return has_wave && breakpoint_is_hit(&wave)
			       ? reply_stop(reply, SIGTRAP, wave.id, "swbreak:;")
			       : 0;
	case DEBUG_STEPPED:
		return reply_stop(reply, SIGTRAP, stop->wave, "");
	case DEBUG_ENDED:
		packet_print("The wave has ended.\n");
		return reply_stop(reply, GDB_NO_SIGNAL, stop->wave, "");
	case DEBUG_INTERRUPTED:
		if (!interrupted)
			return 0;
		/* fall through */
	default:
		if (has_wave && wave.active && !flag(wave.active, wave.lane))
			gpu_focus(wave.id, __builtin_ctzll(wave.active));
		return reply_stop(reply, signals[stop->reason], stop->wave, "");
	}
}

/* While gdb has control, the flag for an interrupt holds the waves of every other process. */
u32 run_until_stop(const char *folder, FILE *reply)
{
	struct pollfd awaited[] = { { gpu_descriptor(), POLLIN, 0 },
				    { packet_descriptor(), POLLIN, 0 } };
	int status = 0, polls_since_interrupt = 0;
	struct debug_stop stop;

	control->interrupt = false;
	control->generation++;
	while (program && !reap(WNOHANG, &status)) {
		u32 wave;

		gpu_release();
		poll(awaited, ARRAY_SIZE(awaited), POLL_MS);
		if (awaited[1].revents && !packet_take_interrupt())
			return DEBUG_NO_WAVE;
		if (awaited[1].revents)
			control->interrupt = true;
		if (gpu_accept(&stop) &&
		    (wave = reply_gpu_stop(folder, &stop, control->interrupt, reply)))
			return wave;
		if (control->interrupt && !awaited[0].revents &&
		    ++polls_since_interrupt == INTERRUPT_POLLS) {
			packet_print("No wave is running.\n");
			return reply_stop(reply, SIGINT, DEBUG_NO_WAVE, "");
		}
	}
	if (WIFSIGNALED(status))
		fprintf(reply, "X%02x", gdb_signal(WTERMSIG(status)));
	else
		fprintf(reply, "W%02x", WEXITSTATUS(status));
	return DEBUG_NO_WAVE;
}
