/* The ISA, "Buffer Data" and "Image Resource". Numbers are those of resource_ai.h in ROCr. */
#include "texel.h"

#include "fp_small.h"
#include "softgpu/single_copy.h"

enum {
	NUMBER_UNORM = 0,
	NUMBER_SNORM = 1,
	NUMBER_UINT = 4,
	NUMBER_SINT = 5,
	NUMBER_FLOAT = 7,
	NUMBER_SRGB = 9,
};

enum {
	SELECT_ONE = 1,
	SELECT_FIRST_CHANNEL = 4
};

/* The data formats whose channels are all alike, and the three others that ROCr makes images of. */
static const struct shape {
	u8 channels;
	/* The bits of each channel. Where they differ, the numbers can only be UNORM. */
	u8 bits[COMPONENTS];
	/*
	 * Where its combined formats begin, on RDNA 2 and later (resource_nv.h, resource_gfx11.h).
	 */
	u8 first[2];
} shapes[] = {
	[1] = { 1, { 8 }, { 1, 1 } },
	[2] = { 1, { 16 }, { 7, 7 } },
	[3] = { 2, { 8, 8 }, { 14, 14 } },
	[4] = { 1, { 32 }, { 20, 20 } },
	[5] = { 2, { 16, 16 }, { 23, 23 } },
	[9] = { 4, { 10, 10, 10, 2 }, { 50, 36 } },
	[10] = { 4, { 8, 8, 8, 8 }, { 56, 42 } },
	[11] = { 2, { 32, 32 }, { 62, 48 } },
	[12] = { 4, { 16, 16, 16, 16 }, { 65, 51 } },
	[13] = { 3, { 32, 32, 32 }, { 72, 58 } },
	[14] = { 4, { 32, 32, 32, 32 }, { 75, 61 } },
	[16] = { 3, { 5, 6, 5 }, { 133, 68 } },
	[17] = { 4, { 5, 5, 5, 1 }, { 134, 69 } },
};

/* Returns the bytes of each channel, or 0 if those are not whole. */
static u32 channel_bytes(const struct shape *shape)
{
	return shape->bits[0] % 8 ? 0 : shape->bits[0] / 8;
}

/* The number of the channel's first bit in the texel. After the last, that is the texel's size. */
static u32 first_bit(const struct shape *shape, size_t channel)
{
	u32 sum = 0;

	while (channel--)
		sum += shape->bits[channel];
	return sum;
}

/* RDNA numbers the formats of one shape consecutively, in the order of their number formats. */
struct format texel_format(enum softgpu_family family, u32 combined, u32 selects)
{
	static const u8 srgb_shapes[] = { 1, 3, 10 };
	bool rdna3 = family >= FAMILY_RDNA3;
	u32 srgb = combined - (rdna3 ? 64 : 128);

	if (srgb < ARRAY_SIZE(srgb_shapes))
		return (struct format){ srgb_shapes[srgb], NUMBER_SRGB, selects };
	for (u32 data = 0; data < ARRAY_SIZE(shapes); data++) {
		u32 bytes = channel_bytes(&shapes[data]),
		    step = combined - shapes[data].first[rdna3];
		u32 number = step + (bytes == 4 ? NUMBER_UINT : 0);

		if (shapes[data].channels && !bytes && !step)
			return (struct format){ data, NUMBER_UNORM, selects };
		if (bytes && step <= NUMBER_FLOAT && number <= NUMBER_SINT + (u32)(bytes > 1))
			return (struct format){ data, number > NUMBER_SINT ? NUMBER_FLOAT : number,
						selects };
	}
	return (struct format){ combined ? ARRAY_SIZE(shapes) : 0, 0, selects };
}

bool texel_is_integer(const struct format *format)
{
	return format->number == NUMBER_UINT || format->number == NUMBER_SINT;
}

u32 texel_size(const struct format *format)
{
	const struct shape *shape = &shapes[format->data < ARRAY_SIZE(shapes) ? format->data : 0];
	const u32 bytes = channel_bytes(shape);
	bool known = (texel_is_integer(format) && bytes) ||
		     (format->number <= (bytes ? NUMBER_SNORM : NUMBER_UNORM) && bytes < 4) ||
		     (format->number == NUMBER_FLOAT && bytes > 1) ||
		     (format->number == NUMBER_SRGB && bytes == 1);

	return known ? first_bit(shape, shape->channels) / 8 : 0;
}

static u32 select_of(const struct format *format, u32 component)
{
	return field(format->selects, 3 * component + 2, 3 * component);
}

/* IEC 61966-2-1. */
static f32 from_srgb(f32 value)
{
	return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static u32 widen(u32 number, u32 stored, u32 bits, bool is_alpha)
{
	f32 fraction = (f32)stored / ones(bits);
	i32 extended = signed_field(stored, bits - 1, 0);

	switch (number) {
	case NUMBER_UNORM:
		return bits_of_f32(fraction);
	case NUMBER_SRGB:
		return bits_of_f32(is_alpha ? fraction : from_srgb(fraction));
	case NUMBER_SNORM:
		return bits_of_f32(fmaxf((f32)extended / ones(bits - 1), -1));
	case NUMBER_SINT:
		return extended;
	case NUMBER_FLOAT:
		return bits == 16 ? bits_of_f32(from_half(stored)) : stored;
	default:
		return stored;
	}
}

u32 texel_widen(const struct format *format, u16 component)
{
	return widen(texel_is_integer(format) ? format->number : NUMBER_FLOAT, component, 16,
		     false);
}

/* Values saturate. Nothing is encoded as sRGB on the way out; ROCr's shaders do that themselves. */
static u32 narrow(u32 number, u32 value, u32 bits)
{
	f32 real = isnan(as_f32(value)) ? 0 : as_f32(value);
	i32 largest = ones(bits - 1);

	switch (number) {
	case NUMBER_UINT:
		return MIN(value, ones(bits));
	case NUMBER_SINT:
		return MIN(MAX((i32)value, -largest - 1), largest);
	case NUMBER_FLOAT:
		return bits == 16 ? to_half(as_f32(value)) : value;
	case NUMBER_SNORM:
		return lrintf(fminf(fmaxf(real, -1), 1) * largest);
	default:
		return lrintf(fminf(fmaxf(real, 0), 1) * ones(bits));
	}
}

/* The colour takes the place of the channels, so a component that is a constant stays one. */
void texel_of_border(const struct format *format, enum border border, u32 components[COMPONENTS])
{
	const u32 one = texel_is_integer(format) ? 1 : bits_of_f32(1);

	for (u32 i = 0; i < COMPONENTS; i++) {
		const u32 select = select_of(format, i);
		const bool lit =
			border == BORDER_OPAQUE_WHITE || (border == BORDER_OPAQUE_BLACK && i == 3);

		components[i] =
			select == SELECT_ONE || (select >= SELECT_FIRST_CHANNEL && lit) ? one : 0;
	}
}

void texel_unpack(const struct format *format, const void *texel, u32 components[COMPONENTS])
{
	const struct shape *shape = &shapes[format->data];
	u32 one = texel_is_integer(format) ? 1 : bits_of_f32(1), dwords[COMPONENTS];

	texel_load_packed(format, texel, false, dwords);
	for (u32 i = 0; i < COMPONENTS; i++) {
		u32 select = select_of(format, i), first;
		size_t channel = select - SELECT_FIRST_CHANNEL;

		components[i] = select == SELECT_ONE ? one : 0;
		if (!texel || channel >= shape->channels)
			continue;
		first = first_bit(shape, channel);
		components[i] = widen(format->number,
				      dwords[first / 32] >> first % 32 & ones(shape->bits[channel]),
				      shape->bits[channel], channel == 3);
	}
}

void texel_load_packed(const struct format *format, const void *texel, bool is_signed,
		       u32 dwords[COMPONENTS])
{
	const u32 size = texel_size(format);

	memset(dwords, 0, COMPONENTS * sizeof(u32));
	if (texel)
		single_copy_load(dwords, texel, size);
	if (texel && is_signed && size < sizeof(u32))
		dwords[0] = signed_field(dwords[0], 8 * size - 1, 0);
}

void texel_store_packed(const struct format *format, const u32 dwords[COMPONENTS], void *texel)
{
	single_copy_store(texel, dwords, texel_size(format));
}

/* A channel takes the first component that a load would fill from it. */
void texel_pack(const struct format *format, const u32 components[COMPONENTS], void *texel)
{
	const struct shape *shape = &shapes[format->data];
	u32 dwords[COMPONENTS] = { 0 };

	for (size_t channel = 0; channel < shape->channels; channel++) {
		const u32 first = first_bit(shape, channel), bits = shape->bits[channel];
		u32 stored = 0;

		for (u32 i = COMPONENTS; i--;) {
			if (select_of(format, i) == SELECT_FIRST_CHANNEL + channel)
				stored = narrow(format->number, components[i], bits);
		}
		dwords[first / 32] |= (stored & ones(bits)) << first % 32;
	}
	texel_store_packed(format, dwords, texel);
}
