/*
 * The functions that the translator does not compile from their source: those of the C library,
 * those that act on the wave, and a few for which the host has instructions of its own.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_BUILTINS_H
#define SOFTGPU_WAVE_TRANSLATE_BUILTINS_H

#include "term.h"

/* The variables of a row, and what it does to the wave. Only those that it names need be set. */
struct row_scope {
	struct term variables[TOKEN_nans - TOKEN_scc + 1];
	/* Both are lane masks. The row may replace EXEC. */
	struct node *vcc, *exec;
	/* If the row branches: a boolean, and the distance in words. */
	struct node *taken;
	i64 distance;
};

#define VARIABLE(scope, name) ((scope)->variables[TOKEN_##name - TOKEN_scc])

/* Returns false if the function is to be compiled from its source instead. */
bool builtin_call(struct ir *ir, struct row_scope *scope, u16 name, const struct term *arguments,
		  struct term *out);

#endif
