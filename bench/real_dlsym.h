/* For preloaded libraries that replace dlsym. */
#ifndef BENCH_REAL_DLSYM_H
#define BENCH_REAL_DLSYM_H

#include <dlfcn.h>

static inline void *real_dlsym(void *library, const char *name)
{
	static __typeof__(dlsym) *real;

	if (!real)
		real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
	/* As a tail call, this leaves RTLD_NEXT the meaning that it has for the caller. */
	return real(library, name);
}

#endif
