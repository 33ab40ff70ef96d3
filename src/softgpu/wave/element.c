#include "element.h"

#include "fp_small.h"

f32 from_element(u32 bits, enum element element)
{
	if (element == ELEMENT_f32)
		return as_f32(bits);
	if (element == ELEMENT_f16)
		return from_half(bits);
	return element == ELEMENT_bf16 ? from_bf16(bits) : from_byte(bits, element);
}

/*
 * Returns the value's magnitude in units of the format's last place. Adding *origin to that gives
 * its encoding.
 */
static f64 count_steps(f64 value, struct element_format format, u32 *origin)
{
	i32 exponent = MAX(exponent_f64(value) - 1023 + format.bias, 1);

	*origin = (exponent - 1) << format.mantissa;
	return scalbn(fabs(value), format.bias + (i32)format.mantissa - exponent);
}

static u32 assemble(f64 value, f64 size, struct element_format format, bool saturates)
{
	const u32 top = 1u << (format.bits - 1), unit = 1u << format.mantissa;
	const u32 sign = signbit(value) ? top : 0;
	const bool ieee = format.specials == SPECIALS_IEEE;
	const u32 largest = top - 1 - (ieee ? unit : format.specials == SPECIALS_ONE_NAN);

	if (isfinite(value) && size <= largest)
		return (u32)size | (size || format.specials != SPECIALS_FNUZ ? sign : 0);
	if (format.specials == SPECIALS_NONE || (saturates && isfinite(value)))
		return sign | largest;
	return sign | (largest + 1) | (ieee && isnan(value) ? unit / 2 : 0);
}

u32 to_element(f64 value, enum element element, bool saturates)
{
	const struct element_format format = element_format(element);
	u32 origin;
	f64 steps = count_steps(value, format, &origin);

	return assemble(value, origin + nearbyint(steps), format, saturates);
}

u32 to_element_stochastic(f64 value, u32 random, enum element element, bool saturates)
{
	const struct element_format format = element_format(element);
	i32 lost = FLT_MANT_DIG - 1 - format.mantissa;
	u32 origin;
	f64 steps = count_steps(value, format, &origin);

	return assemble(value, origin + floor(steps + scalbn(random >> (32 - lost), -lost)), format,
			saturates);
}
