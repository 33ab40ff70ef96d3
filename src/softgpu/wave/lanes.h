/* The arithmetic of the vector ALU: a loop over all lanes for each VECTOR row of isa.def. */
#ifndef SOFTGPU_WAVE_LANES_H
#define SOFTGPU_WAVE_LANES_H

#include "wave.h"

/*
 * A 64-bit operand is two rows, the low one first. The result may be a source as well. A mask, on
 * its way in or out, is a row of zeros and ones.
 */
struct lanes {
	const u32 *src[3];
	u32 *dst;
	u32 *carry;
	u64 vcc;
	bool saturate;
	bool ieee;
	bool second;
};

typedef void lanes_function(const struct lanes *lanes);

lanes_function *lanes_for(enum opcode_id id);

#endif
