/* The functions that compiler-generated code calls, and that no public header declares. */
#ifndef FEMUR_HIP_COMPILER_H
#define FEMUR_HIP_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#include "hip/abi.h"
#include "util/compiler.h"

#define HIP_FAT_BINARY_MAGIC 0x48495046
/* With this magic, the image is a kpack marker, and the code is in an archive. */
#define HIP_KPACK_MAGIC 0x4b504948

/* The content of a program's .hipFatBinSegment. */
struct hip_fat_binary {
	uint32_t magic, version;
	const void *image;
	uint32_t kpack_index; /* It numbers the binary's source files. */
};

FEMUR_API void *__hipRegisterFatBinary(const struct hip_fat_binary *wrapper);
FEMUR_API void __hipUnregisterFatBinary(void *binary);
/*
 * The compiler passes further arguments to these two, which only repeat what the code object says.
 */
FEMUR_API void __hipRegisterFunction(void *binary, const void *stub, const char *host_name,
				     const char *name);
FEMUR_API void __hipRegisterVar(void *binary, const void *shadow, const char *host_name,
				const char *name);
/*
 * The compiler also passes the alignment, which is ignored because managed memory starts on a page.
 */
FEMUR_API void __hipRegisterManagedVar(void *binary, void **pointer, void *initial_value,
				       const char *name, size_t size);

/* Half-precision conversions, which clang's host code may call and libgcc lacks. */
FEMUR_API float __gnu_h2f_ieee(uint16_t half);
FEMUR_API uint16_t __gnu_f2h_ieee(float value);

#endif
