/* Decodes machine code into struct inst, without executing anything. */
#ifndef SOFTGPU_WAVE_DECODE_H
#define SOFTGPU_WAVE_DECODE_H

#include "inst.h"

enum {
	INST_NAME_SIZE = 48,
	INST_WORDS = 5
};

/*
 * Fills in every field but those that the execution units prepare. Words beyond the decoded size
 * are ignored. Returns the number of operations, which is 2 for dual issue and for a scaled MFMA;
 * both then have the size of the whole instruction.
 */
u32 inst_decode(struct inst inst[static 2], enum softgpu_family family,
		const u32 words[static INST_WORDS]);

/* Writes the mnemonic without an encoding suffix, or the first word of an illegal instruction. */
void inst_name(const struct inst *inst, char name[static INST_NAME_SIZE]);

#endif
