/* Runs when the library is loaded: it tells the core so, and warns of a second HIP runtime. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "device/machine.h"

/*
 * Every libamdhip64 has the same symbol versions, so with two loaded, calls would silently go to
 * either.
 */
static int check_object(struct dl_phdr_info *object, size_t size, void *data)
{
	const Dl_info *self = data;

	(void)size;
	if (strncmp(basename(object->dlpi_name), "libamdhip64", strlen("libamdhip64")) != 0 ||
	    object->dlpi_addr == (uintptr_t)self->dli_fbase)
		return 0;
	femur_warn("%s is loaded beside %s, and their calls will mix; preload the one that the "
		   "program needs, or use femur run",
		   self->dli_fname, object->dlpi_name);
	return 1;
}

__attribute__((constructor)) static void on_load(void)
{
	Dl_info self;

	femur_machine.hip_is_loaded = true;
	if (dladdr((void *)on_load, &self))
		dl_iterate_phdr(check_object, &self);
}
