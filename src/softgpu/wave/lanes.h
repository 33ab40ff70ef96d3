/* The arithmetic of the vector ALU: a loop over all lanes for each VECTOR row in isa/. */
#ifndef SOFTGPU_WAVE_LANES_H
#define SOFTGPU_WAVE_LANES_H

#include "wave.h"

lanes_function *lanes_for(enum opcode_id id, bool clamp);

/* For a result in f16 only: slower, but it rounds and overflows as the wave's mode says. */
lanes_function *lanes_following_mode(enum opcode_id id);

/*
 * A handler with the arithmetic in it, for a whole result from sources that need no modifying. It
 * finds them at inst->places, and leaves unusual modes and partial waves to inst->general.
 */
inst_handler *lanes_short_cut(const struct inst *inst);

/* For a comparison or a carry. Lanes that are switched off must have 0. */
INLINE void lanes_write_mask(struct wave *wave, const struct inst *inst, u64 mask)
{
	wave_set_mask(wave, inst->mask_dst, mask);
	if (inst->writes_exec)
		wave_set_mask(wave, REG_EXEC, mask);
}

#endif
