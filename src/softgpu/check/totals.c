#include "totals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "softgpu/machine.h"

static struct wire_totals *totals;

static void map_totals(void)
{
	char path[PATH_MAX];
	int file;

	machine_configure();
	snprintf(path, sizeof(path), "%s/" WIRE_TOTALS, machine.check);
	file = open(path, O_RDWR | O_CLOEXEC);
	totals = file < 0
			 ? MAP_FAILED
			 : mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (totals == MAP_FAILED)
		host_abort("cannot report to femur check: %s: %s", path, strerror(errno));
	close(file);
}

void totals_open(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, map_totals);
}

void totals_count_kernel(void)
{
	totals_open();
	totals->kernels++;
}

void totals_switch_off(enum wire_check check)
{
	totals_open();
	if (!flag(totals->switched_off, check))
		totals->switched_off |= 1u << check;
}

void totals_lose_report(int error)
{
	totals_open();
	totals->lost_report = error;
}
