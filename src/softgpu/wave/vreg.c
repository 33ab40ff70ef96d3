#include "vreg.h"

u32 top_bits_anywhere(const u32 *from)
{
	u32 bits = 0;

	for (u32 lane = 0; lane < 32; lane++)
		bits |= from[lane] >> 31 << lane;
	return bits;
}
