/*
 * Evaluates a breakpoint's condition, which gdb has compiled to bytecode (the GDB manual, "The GDB
 * Agent Expression Mechanism"). gdb itself would try it in one lane only.
 */
#ifndef FEMUR_CLI_DEBUG_CONDITION_H
#define FEMUR_CLI_DEBUG_CONDITION_H

#include "softgpu/debug/wire.h"

/* A condition that cannot be evaluated holds, so that gdb tries it and says what is wrong. */
bool condition_holds(const u8 *code, size_t size, const struct debug_wave *wave);

#endif
