/* Converts between a texel in memory and its four components in registers. */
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

/* Decodes RDNA's FORMAT field, which combines DATA_FORMAT and NUM_FORMAT. */
struct format texel_format(enum softgpu_family family, u32 combined, u32 selects);

/* Returns 0 if the format is not implemented. The functions below need one that is. */
u32 texel_size(const struct format *format);

bool texel_is_integer(const struct format *format);

/* Widens a 16-bit component to 32 bits. */
u32 texel_widen(const struct format *format, u16 component);

/* A sampler's BORDER_COLOR_TYPE. */
enum border {
	BORDER_TRANSPARENT_BLACK,
	BORDER_OPAQUE_BLACK,
	BORDER_OPAQUE_WHITE,
	/* The colour is in a table that only the graphics driver can set. */
	BORDER_FROM_TABLE
};

void texel_of_border(const struct format *format, enum border border, u32 components[COMPONENTS]);

/* If the texel is NULL, every channel reads as 0. */
void texel_unpack(const struct format *format, const void *texel, u32 components[COMPONENTS]);
void texel_pack(const struct format *format, const u32 components[COMPONENTS], void *texel);

/* These two move a texel's bits as they are, in dwords. One of 8 or 16 bits is extended. */
void texel_load_packed(const struct format *format, const void *texel, bool is_signed,
		       u32 dwords[COMPONENTS]);
void texel_store_packed(const struct format *format, const u32 dwords[COMPONENTS], void *texel);

#endif
