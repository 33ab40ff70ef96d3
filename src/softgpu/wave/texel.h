/* Between a texel as it is stored and the four components that registers hold. */
#ifndef SOFTGPU_WAVE_TEXEL_H
#define SOFTGPU_WAVE_TEXEL_H

#include "softgpu/profile.h"
#include "softgpu/types.h"

enum {
	COMPONENTS = 4
};

/* A descriptor's DATA_FORMAT, NUM_FORMAT and four DST_SEL fields. */
struct format {
	u32 data;
	u32 number;
	u32 selects;
};

/* RDNA has one field for the first two. */
struct format texel_format(enum softgpu_family family, u32 combined, u32 selects);

/* 0 if the format is not implemented. The other functions need one that is. */
u32 texel_size(const struct format *format);

bool texel_is_integer(const struct format *format);

/* A component of 16 bits, as one of 32. */
u32 texel_widen(const struct format *format, u16 component);

/* A texel that is NULL has 0 in every channel. */
void texel_unpack(const struct format *format, const void *texel, u32 components[COMPONENTS]);
void texel_pack(const struct format *format, const u32 components[COMPONENTS], void *texel);

#endif
