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

#include "checker.h"
#include "cli/child.h"
#include "cli/program.h"
#include "print.h"
#include "softgpu/check/wire.h"
#include "softgpu/config.h"

enum {
	EXIT_FAULTS = 66,
	LOOK_EVERY_NS = 50 * 1000 * 1000
};

static int reports;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Caller holds the lock. */
static void print_news(void)
{
	static off_t done;
	off_t size = lseek(reports, 0, SEEK_END);
	char *bytes =
		size > done ? mmap(NULL, size, PROT_READ, MAP_SHARED, reports, 0) : MAP_FAILED;

	if (bytes == MAP_FAILED)
		return;
	done += (off_t)print_reports(bytes + done, size - done);
	munmap(bytes, size);
}

static void *follow(void *unused)
{
	for (;;) {
		nanosleep(&(struct timespec){ .tv_nsec = LOOK_EVERY_NS }, NULL);
		pthread_mutex_lock(&lock);
		print_news();
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

/* The main thread waits for the signals. */
static void start_following(void)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_create(&thread, NULL, follow, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* ROCr then gives each allocation pages of its own, and leaves 256 KiB unmapped around them. */
static bool prepare(const char *folder, bool leaks)
{
	char path[PATH_MAX + sizeof(WIRE_REPORTS)];

	snprintf(path, sizeof(path), "%s/" WIRE_REPORTS, folder);
	reports = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	return reports >= 0 && !setenv(FEMUR_CHECK_VARIABLE, folder, 1) &&
	       !setenv("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1", 1) &&
	       !setenv("HSA_SVM_GUARD_PAGES", "64", 1) && !unsetenv(SOFTGPU_ENV_STRICT) &&
	       !unsetenv(SOFTGPU_ENV_NO_EXEC) &&
	       !(leaks ? setenv(FEMUR_CHECK_LEAKS_VARIABLE, "1", 1)
		       : unsetenv(FEMUR_CHECK_LEAKS_VARIABLE));
}

static int remove_file(const char *path, const struct stat *facts, int type, struct FTW *place)
{
	(void)facts, (void)type, (void)place;
	return remove(path);
}

/* The launcher gives "leaks" or another word, and then the program's words. */
int main(int count, char **words)
{
	char name[PATH_MAX], folder[PATH_MAX];
	int status = 0, error;
	size_t faults;

	if (count < 3)
		return EXIT_USAGE;
	snprintf(name, sizeof(name), "%s/femur-check-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	if (!mkdtemp(name) || !realpath(name, folder) ||
	    !prepare(folder, !strcmp(words[1], "leaks"))) {
		fprintf(stderr, "femur: cannot keep reports in \"%s\": %s\n", name,
			strerror(errno));
		return EXIT_USAGE;
	}
	start_following();
	error = child_run(words + 2, &status);
	pthread_mutex_lock(&lock);
	print_news();
	nftw(folder, remove_file, 1, FTW_DEPTH | FTW_PHYS);
	if (error)
		return cannot_run(words[2], error);
	faults = print_fault_count();
	fprintf(stderr, "femur: %zu fault%s found\n", faults, faults == 1 ? "" : "s");
	return faults ? EXIT_FAULTS : child_end_like(status);
}
