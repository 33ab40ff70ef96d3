#include "finding.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "softgpu/check/wire.h"
#include "softgpu/host.h"
#include "softgpu/machine.h"

/* A command that has not answered after this many milliseconds has probably gone. */
enum {
	MAX_WAIT_MS = 10000
};

bool finding_is_shown(void)
{
	static atomic_ullong faults_seen;
	struct wire_progress progress = { 0 };
	struct stat reports = { 0 };
	char path[PATH_MAX];
	int file, waited = 0;

	snprintf(path, sizeof(path), "%s/" WIRE_REPORTS, machine.check);
	stat(path, &reports);
	snprintf(path, sizeof(path), "%s/" WIRE_PROGRESS, machine.check);
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return true;
	while (pread(file, &progress, sizeof(progress), 0) >= 0 &&
	       progress.bytes_read < (u64)reports.st_size && ++waited < MAX_WAIT_MS)
		nanosleep(&(struct timespec){ .tv_nsec = NS_PER_MS }, NULL);
	close(file);
	return atomic_exchange(&faults_seen, progress.faults) != progress.faults ||
	       waited == MAX_WAIT_MS;
}

/* The GPU's workers block all signals, and a debugger sees only those that are delivered. */
void finding_raise_trap(void)
{
	sigset_t trap, before;

	if (!finding_is_shown())
		return;
	sigemptyset(&trap);
	sigaddset(&trap, SIGTRAP);
	pthread_sigmask(SIG_UNBLOCK, &trap, &before);
	raise(SIGTRAP);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
