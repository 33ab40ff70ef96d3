#include "omp/gcc/libgomp.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

struct gcc_libgomp gcc_libgomp;

bool gcc_libgomp_find(const void *caller)
{
	Dl_info place;
	void *library =
		dladdr(caller, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;

#define FIND(name) (gcc_libgomp.name = dlsym(library ?: RTLD_DEFAULT, "GOMP_PLUGIN_" #name))
	return FIND(target_task_completion) && FIND(target_rev) && FIND(goacc_thread) &&
	       FIND(goacc_profiling_dispatch);
#undef FIND
}

bool gcc_succeeded(enum femur_status status, const char *what)
{
	if (likely(!status))
		return true;
	fflush(NULL);
	if (status >= FEMUR_FAULT_ADDRESS) {
		femur_warn("error: the device faulted in %s", what);
		abort();
	}
	if (status == FEMUR_NO_MEMORY)
		return femur_fail_and_warn(false, "error: %s failed for lack of memory", what);
	return femur_fail_and_warn(false, "error: %s failed; FEMUR_LOG=1 shows why", what);
}
