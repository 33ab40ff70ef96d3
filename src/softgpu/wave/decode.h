/* From machine code to struct inst. Nothing here executes anything. */
#ifndef SOFTGPU_WAVE_DECODE_H
#define SOFTGPU_WAVE_DECODE_H

#include "inst.h"

enum {
	INST_NAME_SIZE = 48,
	INST_WORDS = 5
};

/*
 * Fills in all but what the execution units prepare. Words beyond the size that comes out do not
 * matter. Returns the number of operations: 1, or 2 for dual issue, both with the whole size.
 */
u32 inst_decode(struct inst inst[static 2], enum softgpu_family family,
		const u32 words[static INST_WORDS]);

/* The mnemonic, with no suffix for the encoding; for what is no instruction, its first word. */
void inst_name(const struct inst *inst, char name[static INST_NAME_SIZE]);

#endif
