/* What compiled programs call without any header declaring it. */
#ifndef FEMUR_HIP_COMPILER_H
#define FEMUR_HIP_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

#define HIP_FAT_BINARY_MAGIC 0x48495046

/* The content of a program's .hipFatBinSegment. */
struct hip_fat_binary {
	uint32_t magic, version;
	const void *image, *unused;
};

FEMUR_API void *__hipRegisterFatBinary(const struct hip_fat_binary *wrapper);
FEMUR_API void __hipUnregisterFatBinary(void *binary);
/* Both are called with further arguments, which say nothing that the code object does not. */
FEMUR_API void __hipRegisterFunction(void *binary, const void *stub, const char *host_name,
				     const char *name);
FEMUR_API void __hipRegisterVar(void *binary, const void *shadow, const char *host_name,
				const char *name);
/* A further argument gives the alignment, and managed memory starts on a page. */
FEMUR_API void __hipRegisterManagedVar(void *binary, void **pointer, void *first_value,
				       const char *name, size_t size);

/* Half-precision conversions, which clang's host code may call and libgcc lacks. */
FEMUR_API float __gnu_h2f_ieee(uint16_t half);
FEMUR_API uint16_t __gnu_f2h_ieee(float value);

#endif
