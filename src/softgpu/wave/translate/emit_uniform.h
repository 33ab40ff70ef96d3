/*
 * Generates the code of uniform values and of guards. Each is computed in RAX and stored in the
 * frame, unless the next one is its only user.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_EMIT_UNIFORM_H
#define SOFTGPU_WAVE_TRANSLATE_EMIT_UNIFORM_H

#include "emitter.h"

void emit_uniform(struct emitter *emitter, const struct node *node);

/* Stores the value that is only in RAX, if there is one, so that others may use the register. */
void free_rax(struct emitter *emitter);

/* Returns an immediate or memory. */
struct x86_operand place_of(struct emitter *emitter, const struct node *node);

/* Returns the memory that has a varying value's first lane, with the other lanes after it. */
struct x86_operand lanes_of(struct emitter *emitter, const struct node *node);

/* Sets the flags from a boolean. Returns the jump that is taken if it equals `wanted`. */
ZydisMnemonic emit_test(struct emitter *emitter, struct node *condition, bool wanted);

/* Emits the writes of the wave's fields. The flags survive that. */
void emit_field_writes(struct emitter *emitter);

void emit_misses(struct emitter *emitter);

#endif
