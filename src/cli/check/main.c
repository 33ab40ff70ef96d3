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
#include "print.h"
#include "softgpu/check/wire.h"
#include "softgpu/config.h"
#include "tool/events.h"

enum {
	EXIT_FAULTS = 66,
	POLL_INTERVAL_NS = 50 * 1000 * 1000
};

static int reports, progress;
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
	done += (off_t)print_reports(bytes + done, size - done);
	munmap(bytes, size);
	if (pwrite(progress, &(struct wire_progress){ done, print_fault_count() },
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
	return reports >= 0 && progress >= 0 && !setenv(FEMUR_CHECK_VARIABLE, folder, 1) &&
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

/* The first argument is "leaks" if leaks are to be reported. The program's command line follows. */
int main(int argc, char **argv)
{
	char name[PATH_MAX], folder[PATH_MAX];
	int status = 0, error;
	size_t faults;

	if (argc < 3)
		return EXIT_USAGE;
	snprintf(name, sizeof(name), "%s/femur-check-XXXXXX", temporary_folder());
	if (!mkdtemp(name) || !realpath(name, folder) ||
	    !prepare(folder, !strcmp(argv[1], "leaks"))) {
		fprintf(stderr, "femur: cannot keep reports in \"%s\": %s\n", name,
			strerror(errno));
		return EXIT_USAGE;
	}
	start_polling();
	error = child_run(argv + 2, NULL, &status);
	pthread_mutex_lock(&lock);
	print_new_reports();
	nftw(folder, remove_file, 1, FTW_DEPTH | FTW_PHYS);
	if (error)
		return cannot_run(argv[2], error);
	faults = print_fault_count();
	fprintf(stderr, "femur: %zu fault%s found\n", faults, faults == 1 ? "" : "s");
	return faults ? EXIT_FAULTS : child_exit_like(status);
}
