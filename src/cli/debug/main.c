/* `femur debug`: starts gdb, and is its remote stub on a socket in a folder that is the user's
 * alone. */
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cli/program.h"
#include "disguise.h"
#include "gpu.h"
#include "server.h"

#define GDB_SOCKET "gdb"
#define GDB_PROGRAM "program"
#define GDB_SCRIPT "femur.gdb"

/* The arguments are gdb's command, and then this many words up to the program's name. */
enum {
	FIXED_WORDS = 6,
	POLL_MS = 50
};

static const char script[] =
#include "cli/debug/script.h"
	;

static pid_t gdb;

/* The terminal's signals reach gdb by themselves. The command ends when gdb does. */
static void pass_on(int number)
{
	if (gdb && number != SIGINT && number != SIGQUIT)
		kill(gdb, number);
}

/* Leaves the script's path in `path`. */
static bool write_files(const char *folder, char *path, size_t size)
{
	FILE *out;

	snprintf(path, size, "%s/" GDB_PROGRAM, folder);
	if (!disguise_program(path))
		return false;
	snprintf(path, size, "%s/" GDB_SCRIPT, folder);
	out = fopen(path, "we");
	if (!out)
		return false;
	fprintf(out,
		"define femur-connect\n"
		"exec-file \"%s/" GDB_PROGRAM "\"\n"
		"target extended-remote %s/" GDB_SOCKET "\n"
		"end\n%s",
		folder, folder, script);
	return !fclose(out);
}

/* The shell splits the user's command, and says so if there is no such program. */
static int start_gdb(const char *command, const char *script_path)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	char *line;
	int error;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		signal(signals[i], pass_on);
	if (asprintf(&line, "exec %s -q -ix \"$1\"", command) < 0)
		return ENOMEM;
	error = posix_spawn(
		&gdb, "/bin/sh", NULL, NULL,
		(char **)(const char *[]){ "sh", "-c", line, "femur", script_path, NULL }, environ);
	free(line);
	return error;
}

/* Returns gdb's status as waitpid gives it. */
static int serve(int listener, const char *folder, char **argv)
{
	int status = 0, connection = -1;

	while (connection < 0) {
		if (waitpid(gdb, &status, WNOHANG)) {
			fputs("femur: gdb did not connect. It must be a gdb that knows RISC-V, such as\n"
			      "femur: Debian's gdb-multiarch; --gdb names another.\n",
			      stderr);
			return status ?: W_EXITCODE(EXIT_USAGE, 0);
		}
		if (poll(&(struct pollfd){ listener, POLLIN, 0 }, 1, POLL_MS) > 0)
			connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	}
	close(listener);
	server_run(connection, folder, argv, FIXED_WORDS);
	close(connection);
	waitpid(gdb, &status, 0);
	return status;
}

static int debug_in(const char *folder, char **argv)
{
	const int listener = listen_in(folder, GDB_SOCKET, SOCK_STREAM);
	char path[PATH_MAX + sizeof(GDB_SCRIPT)];
	int status, error;

	if (listener < 0 || !gpu_open(folder) || !write_files(folder, path, sizeof(path))) {
		fprintf(stderr, "femur: cannot keep files in \"%s\": %s\n", folder,
			strerror(errno));
		return EXIT_USAGE;
	}
	error = start_gdb(argv[1], path);
	if (error)
		return cannot_run(argv[1], error);
	if (setenv(DEBUG_VARIABLE, folder, 1))
		return EXIT_USAGE;
	status = serve(listener, folder, argv + 2);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int remove_file(const char *path, const struct stat *file_info, int type, struct FTW *place)
{
	(void)file_info, (void)type, (void)place;
	return remove(path);
}

int main(int argc, char **argv)
{
	char name[PATH_MAX], folder[PATH_MAX];
	int status;

	if (argc < 2 + FIXED_WORDS)
		return EXIT_USAGE;
	snprintf(name, sizeof(name), "%s/femur-debug-XXXXXX", temporary_folder());
	if (!mkdtemp(name) || !realpath(name, folder)) {
		fprintf(stderr, "femur: cannot keep files in \"%s\": %s\n", name, strerror(errno));
		return EXIT_USAGE;
	}
	status = debug_in(folder, argv);
	nftw(folder, remove_file, 1, FTW_DEPTH | FTW_PHYS);
	return status;
}
