/*
 * Chooses between hardware and the software GPU anew in each process, since a job that starts on a
 * login node ends up on nodes with GPUs.
 *
 * The launcher names this library both in LD_AUDIT and in LD_PRELOAD. As an audit library
 * (rtld-audit(7)), it sees the request to preload itself. On a machine with no sign of an AMD GPU,
 * it answers with the software GPU. Anywhere else it answers with itself, which replaces nothing,
 * so no code of the software GPU is ever loaded beside a real one.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "device/driver.h"
#include "softgpu/config.h"

#define EXPORT __attribute__((visibility("default")))

EXPORT unsigned int la_version(unsigned int version)
{
	return MIN(version, LAV_CURRENT);
}

EXPORT char *la_objsearch(const char *path, uintptr_t *cookie, unsigned int step)
{
	static char answer[PATH_MAX];
	Dl_info self;

	(void)cookie, (void)step;
	if (strcmp(basename(path), SOFTGPU_FALLBACK_LIBRARY) != 0 || !dladdr(answer, &self))
		return (char *)path;
	snprintf(answer, sizeof(answer), "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
		 self.dli_fname,
		 femur_driver_sees_gpu() ? SOFTGPU_FALLBACK_LIBRARY : SOFTGPU_LIBRARY);
	return answer;
}
