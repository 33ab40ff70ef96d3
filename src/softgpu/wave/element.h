/* The formats of the elements of matrices, dot products and conversions. */
#ifndef SOFTGPU_WAVE_ELEMENT_H
#define SOFTGPU_WAVE_ELEMENT_H

#include "fp.h"

/* What a format does with its highest exponent. */
enum specials {
	SPECIALS_IEEE,
	/* It has no infinity, and only the mantissa of all ones is NaN. */
	SPECIALS_ONE_NAN,
	/*
	 * It has no infinity, and what would be negative zero is NaN (MI300's ISA, "FP8 and BF8").
	 */
	SPECIALS_FNUZ,
	SPECIALS_NONE
};

/*
 * Name, bits, bits of the mantissa, bias and specials. The formats from fp8 to fp4 are those of the
 * Open Compute Project's Microscaling Formats. f8f6f4 stands for one of those that a modifier
 * picks. bf16_in_pairs is for gfx90a's older products, which add to the sum after each two
 * elements.
 */
#define EACH_ELEMENT(X) \
	X(fp8, 8, 3, 7, ONE_NAN) \
	X(bf8, 8, 2, 15, IEEE) \
	X(fp6, 6, 3, 1, NONE) \
	X(bf6, 6, 2, 3, NONE) \
	X(fp4, 4, 1, 1, NONE) \
	X(fp8_fnuz, 8, 3, 8, FNUZ) \
	X(bf8_fnuz, 8, 2, 16, FNUZ) \
	X(f8f6f4, 8, 0, 0, NONE) \
	X(f16, 16, 10, 15, IEEE) \
	X(bf16, 16, 7, 127, IEEE) \
	X(bf16_in_pairs, 16, 7, 127, IEEE) \
	X(xf32, 32, 23, 127, IEEE) \
	X(f32, 32, 23, 127, IEEE) \
	X(f64, 64, 52, 1023, IEEE) \
	X(iu4, 4, 0, 0, NONE) \
	X(iu8, 8, 0, 0, NONE) \
	X(i8, 8, 0, 0, NONE) \
	X(i32, 32, 0, 0, NONE)

enum element {
#define X(name, ...) ELEMENT_##name,
	EACH_ELEMENT(X)
#undef X
};

enum {
#define X(name, bits, ...) BITS_##name = (bits),
	EACH_ELEMENT(X)
#undef X
};

struct element_format {
	u32 bits, mantissa;
	i32 bias;
	enum specials specials;
};

INLINE struct element_format element_format(enum element element)
{
	static const struct element_format formats[] = {
#define X(name, bits, mantissa, bias, specials) { bits, mantissa, bias, SPECIALS_##specials },
		EACH_ELEMENT(X)
#undef X
	};

	return formats[element];
}

/* Widens a float of up to 8 bits, which lies in the lowest bits of the word. */
INLINE f32 from_minifloat(u32 bits, struct element_format format)
{
	const u32 sign = 1u << (format.bits - 1), size = bits & (sign - 1),
		  unit = 1u << format.mantissa;
	const i32 exponent = size >> format.mantissa;
	const i32 mantissa = (size & (unit - 1)) | (exponent ? unit : 0);
	const u32 infinity = format.specials == SPECIALS_IEEE ? sign - unit : sign;
	const u32 first_nan = format.specials == SPECIALS_ONE_NAN ? sign - 1 : infinity + 1;
	const u32 lone_nan = format.specials == SPECIALS_FNUZ ? sign : UINT32_MAX;
	f32 value =
		mantissa * power_of_two_f32(MAX(exponent, 1) - format.bias - (i32)format.mantissa);

	value = pick_f32(size == infinity, INFINITY, value);
	value = as_f32(bits_of_f32(value) | (bits & sign) << (32 - format.bits));
	return pick_f32((size >= first_nan) | ((bits & (2 * sign - 1)) == lone_nan), -NAN, value);
}

INLINE f32 from_byte(u32 bits, enum element element)
{
	return from_minifloat(bits, element_format(element));
}

INLINE u64 from_two_bytes(u32 bits, enum element element)
{
	return join(bits_of_f32(from_byte(bits, element)),
		    bits_of_f32(from_byte(bits >> 8, element)));
}

/* Widens any float of up to 32 bits. */
f32 from_element(u32 bits, enum element element);

/*
 * These round to a float of up to 16 bits: to nearest even, and with the top of a random word added
 * to the bits that are cut off. Overflow gives infinity or NaN, unless it saturates or there is
 * none.
 */
u32 to_element(f64 value, enum element element, bool saturates);
u32 to_element_stochastic(f64 value, u32 random, enum element element, bool saturates);

#endif
