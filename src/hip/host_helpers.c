/* Exported helpers that need no GPU: channel descriptions and half-precision conversions. */
#include <string.h>

#include "hip/abi.h"
#include "hip/compiler.h"

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind)
{
	return (hipChannelFormatDesc){ x, y, z, w, kind };
}

static uint32_t bits_of(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static float float_of(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

float __gnu_h2f_ieee(uint16_t half)
{
	uint32_t sign = (uint32_t)(half & 0x8000) << 16, magnitude = half & 0x7fff;

	if (magnitude >= 0x7c00)
		return float_of(sign | 0x7f800000 | magnitude << 13);
	if (magnitude < 0x400)
		return float_of(sign | bits_of(magnitude * 0x1p-24f));
	return float_of(sign | ((magnitude << 13) + ((127 - 15) << 23)));
}

/* Rounds to the nearest, and ties to even. */
uint16_t __gnu_f2h_ieee(float value)
{
	uint32_t sign = bits_of(value) >> 16 & 0x8000, magnitude = bits_of(value) & 0x7fffffff;

	if (magnitude > 0x7f800000)
		return sign | 0x7e00 | (magnitude >> 13 & 0x1ff);
	if (magnitude >= bits_of(0x1p16f))
		return sign | 0x7c00;
	/*
	 * Adding 0.5 rounds the value, because a float near 0.5 has the precision of a subnormal
	 * half.
	 */
	if (magnitude < bits_of(0x1p-14f))
		return sign | (bits_of(float_of(magnitude) + 0.5f) - bits_of(0.5f));
	magnitude -= (127 - 15) << 23;
	return sign | (magnitude + 0xfff + (magnitude >> 13 & 1)) >> 13;
}
