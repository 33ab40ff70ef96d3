#include "trace/checked.h"

#include <dlfcn.h>
#include <stdlib.h>

const struct femur_checker *femur_checker;

__attribute__((constructor)) static void find_checker(void)
{
	if (secure_getenv(FEMUR_CHECK_VARIABLE))
		femur_checker = dlsym(RTLD_DEFAULT, FEMUR_CHECK_SYMBOL);
}
