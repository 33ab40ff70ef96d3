/* Makes a copy of a GPU's code object that gdb takes for a RISC-V library. */
#ifndef FEMUR_CLI_DEBUG_DISGUISE_H
#define FEMUR_CLI_DEBUG_DISGUISE_H

#include "softgpu/types.h"

/*
 * The RISC-V registers through which gdb finds frames. The stack pointer leads to a struct
 * debug_call for each call in progress, the innermost first.
 */
enum {
	RISCV_RETURN_ADDRESS = 1,
	RISCV_STACK_POINTER = 2,
	RISCV_FRAME_POINTER = 8,
	RISCV_FIRST_RESULT = 10,
	RISCV_PC = 32
};

/* Addresses in the code object, before it is loaded. */
struct code_layout {
	u64 first_segment;
	u64 text_start, text_end;
};

/* Returns NULL, or the cause of a failure. */
const char *disguise_code(const char *from, const char *to, struct code_layout *out);

/* Writes an empty RISC-V program, since gdb complains if it has none. It sets errno if it fails. */
bool disguise_program(const char *path);

#endif
