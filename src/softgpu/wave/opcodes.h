/* Maps an opcode's number in a family to its mnemonic and its semantics. */
#ifndef SOFTGPU_WAVE_OPCODES_H
#define SOFTGPU_WAVE_OPCODES_H

#include "inst.h"

enum {
	FAMILY_COUNT = FAMILY_RDNA4 + 1
};

struct mnemonic {
	char name[40];
	/* The opcode's number in each family, which is negative if the family does not have it. */
	i16 numbers[FAMILY_COUNT];
	/* OP_COUNT if it is not implemented. */
	u16 id;
	u8 encoding;
};

extern const struct mnemonic mnemonics[];
extern const size_t mnemonic_count;

/* The extra entry at OP_COUNT is of KIND_UNIMPLEMENTED. */
extern const struct opcode opcodes[OP_COUNT + 1];

/* Returns NULL if the family has no such opcode. */
const struct mnemonic *mnemonic_find(enum softgpu_family family, enum encoding encoding,
				     u32 number);

#endif
