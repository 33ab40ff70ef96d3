/* Marks the symbols that the library exports, most of which replace those of libc and libdrm. */
#ifndef SOFTGPU_DRIVER_INTERPOSE_H
#define SOFTGPU_DRIVER_INTERPOSE_H

#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

/* The definition of a function that ours interposes, usually libc's. */
#define NEXT(name) \
	({ \
		static __typeof__(name) *_Atomic next; \
		if (!next) \
			next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
		(__typeof__(name) *)next; \
	})

/* On 64-bit Linux the large-file variant of a function is the function itself. */
#define ALSO_AS(alias_name, name) \
	__asm__(".globl " #alias_name "\n.type " #alias_name ", @function\n.set " #alias_name \
		", " #name)

#endif
