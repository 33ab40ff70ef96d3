#include "fp_small.h"

/* Whatever the host's own rounding mode is, to_half gives one of the value's two neighbours. */
u32 to_half_rounding(f32 value, enum rounding rounding, bool saturates)
{
	u32 half = to_half_toward_zero(value);
	f32 below = fabsf(from_half(half)), size = fabsf(value);

	if (!isfinite(value) || below == size)
		return half;
	if (rounding == ROUND_NEAREST)
		half = to_half(value);
	else
		half += rounding == (value < 0 ? ROUND_DOWN : ROUND_UP);
	return half - (saturates && (half & ~HALF_SIGN) == HALF_INFINITY);
}

/*
 * Returns the value's magnitude in units of the format's last place. Adding *origin to that gives
 * its encoding.
 */
static f64 count_steps(f32 value, enum f8 format, u32 *origin)
{
	i32 exponent = MAX(exponent_f32(value) - 127 + f8_bias(format), 1);

	*origin = (exponent - 1) << format;
	return scalbn((f64)fabsf(value), f8_bias(format) + (i32)format - exponent);
}

static u32 assemble_f8(f32 value, f64 size, bool saturates)
{
	if (!isfinite(value) || (size >= F8_SIGN && !saturates))
		return F8_SIGN;
	return (u32)MIN(size, F8_SIGN - 1) | (value < 0 && size ? F8_SIGN : 0);
}

u32 to_f8(f32 value, enum f8 format, bool saturates)
{
	u32 origin;
	f64 steps = count_steps(value, format, &origin);

	return assemble_f8(value, origin + nearbyint(steps), saturates);
}

/* The top of the random word is added to the part of the mantissa that is then cut off. */
u32 to_f8_stochastic(f32 value, u32 random, enum f8 format, bool saturates)
{
	i32 lost = FLT_MANT_DIG - 1 - format;
	u32 origin;
	f64 steps = count_steps(value, format, &origin);

	return assemble_f8(value, origin + floor(steps + scalbn(random >> (32 - lost), -lost)),
			   saturates);
}
