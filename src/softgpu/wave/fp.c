#include "fp.h"

/* The first 1201 bits of the fraction 2 / pi, which is as many as the hardware holds. */
static const u64 two_over_pi[] = {
	0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
	0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
	0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
	0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
};

/* Reducing the argument to a quarter of a revolution first makes the zeros exact. */
static f64 sine(f64 revolutions)
{
	f64 near = revolutions - nearbyint(revolutions);

	if (fabs(near) > 0.25)
		near = copysign(0.5, near) - near;
	return sin(2 * M_PI * near);
}

f32 sine_of_revolutions(f32 revolutions)
{
	return revolutions == 0 ? revolutions : sine(revolutions);
}

f32 cosine_of_revolutions(f32 revolutions)
{
	return sine(0.25 - fabsf(revolutions - nearbyintf(revolutions)));
}

static u64 word_of_two_over_pi(u32 index)
{
	return index < ARRAY_SIZE(two_over_pi) ? two_over_pi[index] : 0;
}

f64 piece_of_two_over_pi(f64 argument, u32 piece)
{
	i32 exponent = exponent_f64(argument);
	i32 skipped = field(piece, 4, 0) * DBL_MANT_DIG + MAX(exponent - 1077, 0);
	u64 bits = word_of_two_over_pi(skipped / 64) << skipped % 64 |
		   word_of_two_over_pi(skipped / 64 + 1) >> 1 >> (63 - skipped % 64);

	/* For the largest arguments the piece is scaled up, so that it does not underflow. */
	return scalbn(bits >> (64 - DBL_MANT_DIG),
		      -DBL_MANT_DIG - skipped + (exponent >= 1968 ? 128 : 0));
}
