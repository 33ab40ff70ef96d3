/* The fast path for products of f16 gives the bits of the general arithmetic, or declines. */
#include <stdio.h>
#include <stdlib.h>

#include "softgpu/wave/dot_half.h"

enum {
	DEPTH = 16,
	ROUNDS = 30000
};

/* Zeros, denormals and round numbers have more than their share. */
static u32 draw_half(u32 spread)
{
	const u32 fraction = lrand48() % 3 ? lrand48() % 1024 : 0, sign = lrand48() % 2 << 15;
	const u32 exponent = (15 - spread / 2 + lrand48() % spread) << 10;

	return lrand48() % 8 ? sign | exponent | fraction : lrand48() % 2 ? sign : sign | fraction;
}

static f32 draw_sum(u32 spread)
{
	return lrand48() % 4 ? ldexpf(mrand48() >> lrand48() % 32,
				      lrand48() % (4 * spread) - 2 * spread - 16)
			     : as_f32(lrand48() % 2 << 31);
}

/* Returns 1 if the fast path has agreed, and 0 if it has declined. */
static int compare(const struct wave *wave)
{
	static struct half_factors halves[2][DEPTH];
	static struct factors factors[2][DEPTH];
	static _Alignas(64) f32 sums[1][LANES], wanted[LANES];
	const struct strip strips[] = { { 3, 0 }, { 5, 16 } };
	const u32 spread = 1 + lrand48() % 31, zeros = lrand48() % 4 ? 0 : lrand48();
	struct half_terms terms = { DEPTH };
	struct products products[DEPTH];
	vreg bits;

	for (u32 i = 0; i < 2 * DEPTH; i++) {
		for (u32 lane = 0; lane < wave->width; lane++)
			bits[lane] = draw_half(spread) & (flag(zeros, i) ? HALF_SIGN : UINT16_MAX);
		if (!half_unpack(wave, &halves[i % 2][i / 2], bits, 0))
			exit(1);
		dot_unpack(wave, &factors[i % 2][i / 2], bits, 0, ELEMENT_f16);
		(i % 2 ? terms.b : terms.a)[i / 2] = halves[i % 2][i / 2].values;
	}
	for (u32 lane = 0; lane < wave->width; lane++)
		wanted[lane] = sums[0][lane] = draw_sum(spread);
	if (!half_accumulate(wave, sums, 1, strips, &terms))
		return 0;
	for (const struct strip *strip = strips; strip < strips + 2; strip++) {
		for (u32 i = 0; i < DEPTH * COLUMNS; i++) {
			const u32 k = i / COLUMNS, j = i % COLUMNS;

			products[k].values[j] =
				factors[0][k].values[strip->a] * factors[1][k].values[strip->b + j];
			products[k].binades[j] = factors[0][k].binades[strip->a] *
						 factors[1][k].binades[strip->b + j];
		}
		dot_accumulate(wave, wanted + strip->b, products, DEPTH, ELEMENT_f16, ELEMENT_f32);
	}
	for (u32 lane = 0; lane < wave->width; lane++) {
		if (bits_of_f32(sums[0][lane]) == bits_of_f32(wanted[lane]))
			continue;
		printf("family %d gives %a, and not %a\n", wave->family, sums[0][lane],
		       wanted[lane]);
		exit(1);
	}
	return 1;
}

int main(void)
{
	static const enum softgpu_family families[] = { FAMILY_CDNA2, FAMILY_RDNA3, FAMILY_RDNA4 };
	static struct wave wave = { .width = 32 };
	int agreed = 0;

	simd_detect();
	srand48(1);
	for (int round = 0; round < ROUNDS; round++) {
		wave.family = families[round % ARRAY_SIZE(families)];
		agreed += compare(&wave);
	}
	printf("%d of %d products took the fast path, and agree\n", agreed, ROUNDS);
	return agreed < ROUNDS / 2 || agreed == ROUNDS;
}
