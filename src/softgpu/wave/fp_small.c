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
