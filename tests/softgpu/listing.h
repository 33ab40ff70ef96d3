/* What the programs around llvm-mc share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "softgpu/wave/decode.h"

static inline enum softgpu_family family_named(const char *name)
{
	for (size_t i = 0; name && i < softgpu_profile_count; i++) {
		if (strcmp(softgpu_profiles[i].name, name) == 0)
			return softgpu_profiles[i].family;
	}
	fprintf(stderr, "the first argument must name an architecture\n");
	exit(2);
}

/* Should our size be too small, LLVM finds the instruction cut short and never shows it. */
static inline void print_for_llvm(const u32 *words, u32 size)
{
	for (u32 i = 0; i < size; i++)
		printf("%c%#x", i ? ' ' : '[', words[i / 4] >> 8 * (i % 4) & 0xff);
	puts("]");
}
