/* The code objects that kernels have run in, which gdb sees as shared libraries. */
#ifndef FEMUR_CLI_DEBUG_CODE_H
#define FEMUR_CLI_DEBUG_CODE_H

#include <stdio.h>

#include "softgpu/types.h"

/*
 * Gives gdb a copy of the code object in the folder. It replaces any that was loaded at the same
 * addresses. Returns NULL, or the cause of a failure.
 */
const char *code_add(const char *folder, const char *path, u64 delta);
void code_forget_all(void);

bool code_has_instruction(u64 address);
/* Writes the list in the form of the GDB manual's "Library List Format". */
void code_list(FILE *out);
/* Has gdb print the instructions from this address on. */
void code_disassemble(u64 address);

#endif
