/*
 * A template of the operations that f32 and f64 have in common. fp.h includes it once for each,
 * after defining the type FLOAT, the integer type BITS of the same size, and some constants. The
 * functions select instead of branching, so that loops over lanes can be vectorised.
 */
#define NAMED(name) PASTE(name##_, FLOAT)
#define BIAS (LARGEST_EXPONENT / 2)
#define QUIET_BIT ((BITS)1 << (MANTISSA_BITS - 1))

INLINE BITS NAMED(bits_of)(FLOAT value)
{
	BITS bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

INLINE FLOAT NAMED(as)(BITS bits)
{
	FLOAT value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* Unlike a conditional expression, this never becomes a branch, however deeply it is nested. */
INLINE FLOAT NAMED(pick)(bool condition, FLOAT chosen, FLOAT otherwise)
{
	BITS bits = NAMED(bits_of)(otherwise);

	return NAMED(as)(bits ^ ((bits ^ NAMED(bits_of)(chosen)) & -(BITS)condition));
}

/*
 * Of two NaNs, the host gives the first. A compiler may swap the operands of a sum or a product, so
 * the three functions after this one make them equal, and give the same bits in any build.
 */
INLINE FLOAT NAMED(first_nan)(FLOAT a, FLOAT b)
{
	return NAMED(pick)(a != a, a, b);
}

INLINE FLOAT NAMED(sum)(FLOAT a, FLOAT b)
{
	return a + NAMED(first_nan)(a, b);
}

INLINE FLOAT NAMED(product)(FLOAT a, FLOAT b)
{
	return a * NAMED(first_nan)(a, b);
}

INLINE FLOAT NAMED(fused)(FLOAT a, FLOAT b, FLOAT c)
{
	return LIBM(fma)(a, NAMED(first_nan)(a, b), c);
}

/*
 * Returns the biased exponent: 0 for zeros and denormals, LARGEST_EXPONENT for infinities and NaNs.
 */
INLINE i32 NAMED(exponent)(FLOAT value)
{
	return NAMED(bits_of)(value) >> MANTISSA_BITS & LARGEST_EXPONENT;
}

INLINE FLOAT NAMED(power_of_two)(i32 exponent)
{
	return NAMED(as)((BITS)(exponent + BIAS) << MANTISSA_BITS);
}

INLINE bool NAMED(is_signalling)(FLOAT value)
{
	return (value != value) & !(NAMED(bits_of)(value) & QUIET_BIT);
}

INLINE FLOAT NAMED(quiet)(FLOAT value)
{
	return NAMED(as)(NAMED(bits_of)(value) | (value != value ? QUIET_BIT : 0));
}

/* The ISA, V_MIN_F32. */
INLINE FLOAT NAMED(resolve_nans)(FLOAT chosen, FLOAT a, FLOAT b, enum nan_rule nans)
{
	const bool wins = nans == SIGNALLING_NAN_WINS;
	const BITS quiets = nans == NAN_LOSES_QUIETLY ? QUIET_BIT : 0;

	chosen = NAMED(pick)(a != a, NAMED(pick)(b != b, NAMED(as)(NAMED(bits_of)(a) | quiets), b),
			     NAMED(pick)(b != b, a, chosen));
	chosen = NAMED(pick)(wins & NAMED(is_signalling)(b),
			     NAMED(as)(NAMED(bits_of)(b) | QUIET_BIT), chosen);
	return NAMED(pick)(wins & NAMED(is_signalling)(a), NAMED(as)(NAMED(bits_of)(a) | QUIET_BIT),
			   chosen);
}

/* The only equal values that differ are the two zeros, and between them the sign decides. */
INLINE FLOAT NAMED(min)(FLOAT a, FLOAT b, enum nan_rule nans)
{
	FLOAT tie = NAMED(as)(NAMED(bits_of)(a) | NAMED(bits_of)(b));

	return NAMED(resolve_nans)(NAMED(pick)(a == b, tie, NAMED(pick)(a < b, a, b)), a, b, nans);
}

INLINE FLOAT NAMED(max)(FLOAT a, FLOAT b, enum nan_rule nans)
{
	FLOAT tie = NAMED(as)(NAMED(bits_of)(a) & NAMED(bits_of)(b));

	return NAMED(resolve_nans)(NAMED(pick)(a == b, tie, NAMED(pick)(a > b, a, b)), a, b, nans);
}

/* In IEEE 754's minimum and maximum, any NaN wins, and a signalling one before a quiet one. */
INLINE FLOAT NAMED(propagate_nans)(FLOAT chosen, FLOAT a, FLOAT b)
{
	return NAMED(pick)((a != a) & (chosen == chosen), a,
			   NAMED(pick)((b != b) & (chosen == chosen), b, chosen));
}

INLINE FLOAT NAMED(minimum)(FLOAT a, FLOAT b)
{
	return NAMED(propagate_nans)(NAMED(min)(a, b, SIGNALLING_NAN_WINS), a, b);
}

INLINE FLOAT NAMED(maximum)(FLOAT a, FLOAT b)
{
	return NAMED(propagate_nans)(NAMED(max)(a, b, SIGNALLING_NAN_WINS), a, b);
}

/* The result is at most 1 - step, even for a tiny negative value. */
INLINE FLOAT NAMED(fract)(FLOAT value, FLOAT step)
{
	FLOAT fraction = value - LIBM(floor)(value);

	return fraction > 1 - step ? 1 - step : fraction;
}

INLINE i32 NAMED(frexp_exponent)(FLOAT value)
{
	bool tiny = NAMED(exponent)(value) == 0;
	i32 exponent = NAMED(exponent)(tiny ? value * NAMED(power_of_two)(64) : value);

	if (exponent == 0 || exponent == LARGEST_EXPONENT)
		return 0;
	return exponent - (BIAS - 1) - (tiny ? 64 : 0);
}

INLINE FLOAT NAMED(frexp_mantissa)(FLOAT value)
{
	FLOAT normal = NAMED(exponent)(value) == 0 ? value * NAMED(power_of_two)(64) : value;
	BITS rest = NAMED(bits_of)(normal) & ~((BITS)LARGEST_EXPONENT << MANTISSA_BITS);

	if (value == 0 || NAMED(exponent)(value) == LARGEST_EXPONENT)
		return value;
	return NAMED(as)(rest | NAMED(bits_of)(0.5f));
}

/* The bit that V_CMP_CLASS tests: two kinds of NaN, then from minus infinity to plus infinity. */
INLINE u32 NAMED(class)(FLOAT value, FLOAT smallest_normal)
{
	FLOAT size = LIBM(fabs)(value);
	u32 rank = (size > 0) + (size >= smallest_normal) + (size == INFINITY);
	u32 of_number = LIBM(copysign)(1, value) < 0 ? 32 >> rank : 64 << rank;

	return value != value ? 2u - NAMED(is_signalling)(value) : of_number;
}

/*
 * Scales the numerator or the denominator, whichever the value is, so that the steps of a division
 * meet no denormal. The flag says that the quotient is scaled too. Unlike the ISA's pseudo-code,
 * gfx1100 and gfx1201 compare exponent fields alone, even those of zeros (rocjitsu, division.h).
 */
INLINE FLOAT NAMED(div_scale)(FLOAT value, FLOAT denominator, FLOAT numerator, u32 *scaled)
{
	const FLOAT up = NAMED(power_of_two)(DIVISION_SCALE);
	const FLOAT down = NAMED(power_of_two)(-DIVISION_SCALE);
	bool has_zero = (numerator == 0) | (denominator == 0);
	i32 spread = NAMED(exponent)(numerator) - NAMED(exponent)(denominator);
	bool huge_quotient = spread >= DIVISION_SPREAD, tiny_quotient = spread <= -DIVISION_SPREAD;
	bool huge_denominator = NAMED(exponent)(denominator) >= 2 * BIAS - 1;
	/* Each rule below overrides those before it. */
	FLOAT factor = NAMED(exponent)(numerator) <= TINY_NUMERATOR ? up : 1;

	factor = tiny_quotient ? (value == denominator ? 1 : up) : factor;
	factor = huge_denominator ? ((tiny_quotient & (value != denominator)) ? 1 : down) : factor;
	factor = NAMED(exponent)(denominator) == 0 ? up : factor;
	factor = huge_quotient ? (value == denominator ? up : 1) : factor;
	*scaled = huge_quotient | tiny_quotient;
	return has_zero ? -NAN : value * factor;
}

/* a * b + c, with div_scale's scaling undone, rounded once even if the result is denormal. */
INLINE FLOAT NAMED(div_fmas)(FLOAT a, FLOAT b, FLOAT c, bool scaled)
{
	const FLOAT up = NAMED(power_of_two)(DIVISION_SCALE);
	const FLOAT down = NAMED(power_of_two)(-DIVISION_SCALE);
	const FLOAT half_step = NAMED(power_of_two)(DIVISION_SCALE - BIAS - MANTISSA_BITS);
	bool shrinks = scaled & (NAMED(exponent)(c) <= BIAS);
	FLOAT sum = NAMED(fused)(a, b, c);
	FLOAT lost = LIBM(fma)(a, b, c - sum);
	FLOAT factor = NAMED(pick)(shrinks, down, NAMED(pick)(scaled, up, 1));
	/*
	 * If the rounded sum lies midway between two denormals, its rounding error breaks the tie.
	 */
	bool midway = shrinks & (LIBM(fabs)(sum - sum * factor * up) == half_step) & (lost != 0);

	return NAMED(pick)(midway, LIBM(copysign)(sum + LIBM(copysign)(half_step, lost), sum),
			   sum) *
	       factor;
}

/*
 * Handles the special cases of a division (the ISA, V_DIV_FIXUP_F32). Each overrides those before
 * it.
 */
INLINE FLOAT NAMED(div_fixup)(FLOAT quotient, FLOAT denominator, FLOAT numerator)
{
	FLOAT above = LIBM(fabs)(numerator), below = LIBM(fabs)(denominator);
	i32 spread = NAMED(exponent)(numerator) - NAMED(exponent)(denominator);
	FLOAT result = quotient != quotient ? INFINITY : LIBM(fabs)(quotient);

	result = ((spread < -BIAS - MANTISSA_BITS) | (below == INFINITY) | (above == 0)) ? 0
											 : result;
	result = ((below == 0) | (above == INFINITY)) ? INFINITY : result;
	result *= LIBM(copysign)(1, numerator) * LIBM(copysign)(1, denominator);
	result = ((above == below) & ((above == 0) | (above == INFINITY))) ? -NAN : result;
	result = denominator != denominator ? NAMED(quiet)(denominator) : result;
	return numerator != numerator ? NAMED(quiet)(numerator) : result;
}

#undef NAMED
#undef BIAS
#undef QUIET_BIT
#undef FLOAT
#undef BITS
#undef LIBM
#undef MANTISSA_BITS
#undef LARGEST_EXPONENT
#undef DIVISION_SCALE
#undef DIVISION_SPREAD
#undef TINY_NUMERATOR
