/* From machine code to struct inst. Nothing here executes anything. */
#ifndef SOFTGPU_WAVE_DECODE_H
#define SOFTGPU_WAVE_DECODE_H

#include "inst.h"

enum {
	INST_NAME_SIZE = 48
};

/*
 * Fills in all but the handler. The second word matters only if the size comes out as 8. If the
 * words are no instruction, the opcode is NULL.
 */
void inst_decode(struct inst *inst, u32 first, u32 second);

/* The mnemonic, with no suffix for the encoding; for what is no instruction, its first word. */
void inst_name(const struct inst *inst, char name[static INST_NAME_SIZE]);

#endif
