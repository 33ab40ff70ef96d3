/* Generates a loop over the chunks of a wave, with its reductions and its writes of registers. */
#ifndef SOFTGPU_WAVE_TRANSLATE_EMIT_LOOP_H
#define SOFTGPU_WAVE_TRANSLATE_EMIT_LOOP_H

#include "emitter.h"

/* Takes a range of the schedule's steps. */
void emit_loop(struct emitter *emitter, u32 first, u32 end);

#endif
