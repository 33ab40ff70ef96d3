/* From an opcode's number in a family to its name and its meaning. */
#ifndef SOFTGPU_WAVE_OPCODES_H
#define SOFTGPU_WAVE_OPCODES_H

#include "inst.h"

enum {
	FAMILY_COUNT = FAMILY_RDNA3 + 1
};

struct mnemonic {
	char name[40];
	/* For each family; negative in one that does not have it. */
	i16 numbers[FAMILY_COUNT];
	/* OP_COUNT if it is known by name only. */
	u16 id;
	u8 encoding;
};

extern const struct mnemonic mnemonics[];
extern const size_t mnemonic_count;

/* The last, OP_COUNT's, is of KIND_LACKING. */
extern const struct opcode opcodes[OP_COUNT + 1];

/* NULL if there is none. */
const struct mnemonic *mnemonic_find(enum softgpu_family family, enum encoding encoding,
				     u32 number);

#endif
