/* `femur check`: runs the program with a folder for its reports, and prints them as they come. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "cli/child.h"
#include "cli/program.h"
#include "options.h"
#include "softgpu/config.h"
#include "suppressions.h"
#include "tool/events.h"
#include "util/compiler.h"
#include "verdict.h"

enum {
	POLL_INTERVAL_NS = 50 * 1000 * 1000
};

static int reports, progress;
static const struct wire_totals *totals;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Caller holds the lock. */
static void print_new_reports(void)
{
	static off_t done;
	off_t size = lseek(reports, 0, SEEK_END);
	char *bytes =
		size > done ? mmap(NULL, size, PROT_READ, MAP_SHARED, reports, 0) : MAP_FAILED;

	if (bytes == MAP_FAILED)
		return;
	done += (off_t)verdict_take_reports(bytes + done, size - done);
	munmap(bytes, size);
	if (pwrite(progress, &(struct wire_progress){ done, verdict_fault_count() },
		   sizeof(struct wire_progress), 0) < 0)
		perror("femur: cannot tell a debugger of the reports");
}

static void *poll_reports(void *unused)
{
	for (;;) {
		nanosleep(&(struct timespec){ .tv_nsec = POLL_INTERVAL_NS }, NULL);
		pthread_mutex_lock(&lock);
		print_new_reports();
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

/*
 * Starts a thread that prints reports as they come. It blocks all signals, which the main thread
 * waits for.
 */
static void start_polling(void)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_create(&thread, NULL, poll_reports, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/*
 * A framework that cuts its tensors from large blocks would hide their bounds and lifetimes. A
 * setting of the user's own is left as it is.
 */
static bool turn_off_caching_allocators(void)
{
	static const char *const settings[][2] = {
		{ "PYTORCH_NO_HIP_MEMORY_CACHING", "1" },
		{ "PYTORCH_NO_CUDA_MEMORY_CACHING", "1" },
		{ "XLA_PYTHON_CLIENT_ALLOCATOR", "platform" },
		{ "TF_GPU_ALLOCATOR", "cuda_malloc" },
	};

	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		if (setenv(settings[i][0], settings[i][1], 0))
			return false;
	}
	return true;
}

/*
 * Creates the file of reports and sets the checker's variables. The two HSA_ variables make ROCr
 * give each allocation pages of its own, with 256 KiB unmapped around them.
 */
static bool prepare(const char *folder, bool leaks)
{
	char path[PATH_MAX + sizeof(WIRE_PROGRESS)];

	snprintf(path, sizeof(path), "%s/" WIRE_PROGRESS, folder);
	progress = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	snprintf(path, sizeof(path), "%s/" WIRE_REPORTS, folder);
	reports = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	totals = share_with_program(folder, WIRE_TOTALS, sizeof(*totals));
	return reports >= 0 && progress >= 0 && totals && turn_off_caching_allocators() &&
	       !setenv(FEMUR_CHECK_VARIABLE, folder, 1) &&
	       !setenv("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1", 1) &&
	       !setenv("HSA_SVM_GUARD_PAGES", "64", 1) && !unsetenv(SOFTGPU_ENV_STRICT) &&
	       !unsetenv(SOFTGPU_ENV_NO_EXEC) &&
	       !(leaks ? setenv(FEMUR_CHECK_LEAKS_VARIABLE, "1", 1)
		       : unsetenv(FEMUR_CHECK_LEAKS_VARIABLE));
}

static int remove_file(const char *path, const struct stat *file_info, int type, struct FTW *place)
{
	(void)file_info, (void)type, (void)place;
	return remove(path);
}

/* The program does not get the variables. */
static bool take_options(void)
{
	const char *suppressions = getenv(CHECK_SUPPRESSIONS_VARIABLE);

	return (!suppressions || suppressions_read(suppressions)) &&
	       verdict_open(getenv(CHECK_JSON_VARIABLE), getenv(CHECK_OUTPUT_VARIABLE)) &&
	       !unsetenv(CHECK_SUPPRESSIONS_VARIABLE) && !unsetenv(CHECK_JSON_VARIABLE) &&
	       !unsetenv(CHECK_OUTPUT_VARIABLE);
}

/* The first argument is "leaks" if leaks are to be reported. The program's command line follows. */
int main(int argc, char **argv)
{
	char name[PATH_MAX], folder[PATH_MAX];
	int status = 0, error;
	bool made;
	struct stat file_info;

	if (argc < 3 || !take_options())
		return EXIT_USAGE;
	snprintf(name, sizeof(name), "%s/femur-check-XXXXXX", temporary_folder());
	made = mkdtemp(name);
	if (!made || !realpath(name, folder) || !prepare(folder, !strcmp(argv[1], "leaks"))) {
		fprintf(stderr, "femur: cannot keep reports in \"%s\": %s\n", name,
			strerror(errno));
		if (made)
			nftw(name, remove_file, 1, FTW_DEPTH | FTW_PHYS);
		return EXIT_USAGE;
	}
	start_polling();
	error = child_run(argv + 2, NULL, &status);
	pthread_mutex_lock(&lock);
	print_new_reports();
	if (fstat(reports, &file_info) || !file_info.st_nlink)
		verdict_add_gap("the file of reports has been removed", folder);
	nftw(folder, remove_file, 1, FTW_DEPTH | FTW_PHYS);
	if (error)
		return cannot_run(argv[2], error);
	return verdict_close(totals) ?: child_exit_like(status);
}
