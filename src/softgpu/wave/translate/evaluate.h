/*
 * Compiles a row of isa/, with the helpers that it calls, into the intermediate representation. It
 * knows the part of C that has no loops and no structs. Both arms of a choice are computed. Any
 * other row gives NO_TERM, and stays with its handler.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_EVALUATE_H
#define SOFTGPU_WAVE_TRANSLATE_EVALUATE_H

#include "builtins.h"

struct term evaluate_row(struct ir *ir, enum opcode_id id, struct row_scope *scope);

/* Calls a helper that has one parameter. */
struct term evaluate_helper(struct ir *ir, u16 name, struct term argument);

#endif
