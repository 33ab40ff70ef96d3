/* The registers that an instruction reads and writes, and where control goes after it. */
#ifndef SOFTGPU_WAVE_TRANSLATE_USAGE_H
#define SOFTGPU_WAVE_TRANSLATE_USAGE_H

#include "softgpu/wave/inst.h"

/* A set of registers has a bit for each vector register, each scalar register, and SCC. */
enum {
	VECTOR_WORDS = DIV_ROUND_UP(REG_TEMP + TEMP_REGS, 64),
	FIRST_SCALAR_BIT = 64 * VECTOR_WORDS,
	SCALAR_SCC = REG_NULL + MAX_OPERAND_REGS,
	REGISTER_WORDS = VECTOR_WORDS + SCALAR_SCC / 64 + 1
};

struct register_set {
	u64 words[REGISTER_WORDS];
};

INLINE bool set_has(const struct register_set *set, u32 bit)
{
	return flag(set->words[bit / 64], bit % 64);
}

/* Where it is not exact, it has too many reads and too few writes. A zeroed one is empty. */
struct usage {
	/* What is read before it is written, and what is written whole, in the active lanes. */
	struct register_set reads, writes;
	/* The vector registers of which inactive lanes are read too. */
	struct register_set reads_inactive;
	/* Whether EXEC may switch lanes on or off afterwards. */
	bool activates, deactivates;
	enum {
		FLOW_GOES_ON,
		FLOW_BRANCHES,
		FLOW_JUMPS,
		FLOW_ENDS,
		/* Anything may be read. */
		FLOW_UNKNOWN
	} flow;
};

/* Adds a micro-operation that follows those before it. None may follow a change of flow or EXEC. */
void usage_add(struct usage *usage, const struct inst *inst, u32 width);

#endif
