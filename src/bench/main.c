/*
 * `femur bench`. It runs femur-bench-rows in turns on Femur and on the system's HIP runtime, and
 * prints one table of the best figures.
 */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "bench/rows.h"
#include "cli/machine.h"
#include "cli/program.h"
#include "cli/variables.h"
#include "device/driver.h"
#include "device/machine.h"
#include "runtime/start.h"
#include "selftest/image.h"
#include "util/clock.h"

#define ROUNDS 3
#define NAME_WIDTH 38

static const struct {
	enum unit unit;
	const char *name;
} rows[] = {
#define X(row, unit, name) { unit, name },
	ROWS(X)
#undef X
};

struct runtime {
	const char *libraries[5]; /* The first that opens is measured. */
	bool is_femur, absent;
	int rounds;
	struct report best;
};

static char folder[PATH_MAX], *audit_libraries;
static int shared_file;
static struct report *shared;

/* The file holds a report, and behind it the code object for the first device. */
static bool make_shared_file(void)
{
	const char *target = femur_device_at(0)->info.target;
	const struct femur_bytes image = selftest_image(target);
	const size_t size = sizeof(*shared) + image.size;

	if (!image.data) {
		fprintf(stderr, "femur: it was built by a clang that does not know %s\n", target);
		return false;
	}
	shared_file = memfd_create("report", 0);
	shared = ftruncate(shared_file, (off_t)size)
			 ? MAP_FAILED
			 : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, shared_file, 0);
	if (shared == MAP_FAILED)
		perror("femur: no room for the benchmark's report");
	else
		memcpy(shared + 1, image.data, image.size);
	free((void *)image.data);
	return shared != MAP_FAILED;
}

/* Returns the exit status of one run. */
static int run_rows(const struct runtime *runtime)
{
	char program[2 * PATH_MAX], descriptor[16];
	const char *argv[2 + COUNT_OF(runtime->libraries)] = { program, descriptor };
	pid_t child;
	int status;

	snprintf(program, sizeof(program), "%s/femur-bench-rows", folder);
	snprintf(descriptor, sizeof(descriptor), "%d", shared_file);
	memcpy(argv + 2, runtime->libraries, sizeof(runtime->libraries));
	setenv("LD_AUDIT", audit_libraries, 1);
	if (!runtime->is_femur)
		variable_remove_library("LD_AUDIT", ":", REDIRECTOR);
	*shared = (struct report){ .started_ns = (double)femur_now_ns() };
	if ((errno = posix_spawn(&child, program, NULL, NULL, (char **)argv, environ)) ||
	    waitpid(child, &status, 0) < 0)
		return cannot_run(program, errno);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* How many times better the first figure is. */
static double advantage(enum row row, double first, double second)
{
	return rows[row].unit >= PER_SECOND ? first / second : second / first;
}

static bool take_turn(struct runtime *runtime)
{
	const int status = runtime->absent ? EXIT_NO_LIBRARY : run_rows(runtime);

	if (status) {
		if (status != EXIT_NO_LIBRARY)
			fprintf(stderr, "femur: the run on %s ended with the status %d\n",
				runtime->is_femur ? "Femur" : "the other runtime", status);
		else if (!runtime->absent)
			fprintf(stderr, "femur: %s\n", shared->library);
		runtime->absent = true;
		return false;
	}
	if (!runtime->rounds++)
		runtime->best = *shared;
	for (enum row row = 0; row < ROW_COUNT; row++) {
		if (advantage(row, shared->figures[row], runtime->best.figures[row]) > 1)
			runtime->best.figures[row] = shared->figures[row];
	}
	return true;
}

static void print_figure(const struct runtime *runtime, enum row row)
{
	static const char *const units[][4] = {
		[NANOSECONDS] = { "ns", "us", "ms", "s" },
		[BYTES] = { "B", "kB", "MB", "GB" },
		[PER_SECOND] = { "/s", "k/s", "M/s", "G/s" },
		[BYTES_PER_SECOND] = { "B/s", "kB/s", "MB/s", "GB/s" },
	};
	double figure = runtime->best.figures[row];
	char text[32] = "";
	int power = 0;

	for (; figure >= 999.5 && power < 3; power++)
		figure /= 1000;
	if (figure)
		snprintf(text, sizeof(text), "%.*f %s", (figure < 99.95) + (figure < 9.995), figure,
			 units[rows[row].unit][power]);
	printf(" %10s |", text);
}

static void print_report(const struct runtime *femur, const struct runtime *peer)
{
	const char *gpu = getenv(FEMUR_GPU_VARIABLE);
	const int version = peer->best.version;
	json_t *machine = describe_machine();

	print_machine(machine);
	json_decref(machine);
	if (peer->rounds)
		printf("\nPeer: HIP %d.%d, %s\n", version / 10000000, version / 100000 % 100,
		       peer->best.library);
	printf("\n| %-*s | %10s | %10s | %9s |\n|---|--:|--:|--:|\n", NAME_WIDTH,
	       "Work on device 0", "Femur", "Peer", "Advantage");
	for (enum row row = 0; row < ROW_COUNT; row++) {
		printf("| %-*s |", NAME_WIDTH, rows[row].name);
		print_figure(femur, row);
		print_figure(peer, row);
		if (peer->best.figures[row])
			printf(" %9.1f |\n",
			       advantage(row, femur->best.figures[row], peer->best.figures[row]));
		else
			printf(" %9s |\n", "");
	}
	if (gpu && !strcmp(gpu, FEMUR_GPU_SOFT))
		puts("\nThis is the software GPU. The round trip and the rates say nothing of hardware.");
}

/* The first argument is the launcher's setting, which is not used here. A library may follow. */
int main(int argc, char **argv)
{
	struct runtime femur = { { "libamdhip64.so.7" }, .is_femur = true };
	struct runtime peer = { .libraries = { "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so.7",
					       "libamdhip64.so.6", "libamdhip64.so.5" } };
	const bool peer_named = argc > 2;

	if (peer_named)
		peer = (struct runtime){ .libraries = { argv[2] } };
	audit_libraries = strdup(getenv("LD_AUDIT") ?: "");
	if (!audit_libraries || !realpath("/proc/self/exe", folder)) {
		perror("femur");
		return EXIT_USAGE;
	}
	*strrchr(folder, '/') = '\0';
	signal(SIGCHLD, SIG_DFL);
	if (femur_try_to_start()) {
		femur_warn("no device can be used; femur doctor says why");
		return EXIT_FAILURE;
	}
	if (!make_shared_file())
		return EXIT_FAILURE;
	for (int round = 0; round < ROUNDS; round++) {
		if ((!take_turn(&peer) && peer_named) || !take_turn(&femur))
			return EXIT_FAILURE;
	}
	print_report(&femur, &peer);
	return finish_output();
}
