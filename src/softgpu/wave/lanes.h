/* The arithmetic of the vector ALU: a loop over all lanes for each VECTOR row in isa/. */
#ifndef SOFTGPU_WAVE_LANES_H
#define SOFTGPU_WAVE_LANES_H

#include "fp.h"
#include "wave.h"

lanes_function *lanes_for(enum opcode_id id, bool clamp);

/*
 * Returns a slower function for an f16 result, which follows the wave's rounding and overflow
 * modes.
 */
lanes_function *lanes_following_mode(enum opcode_id id);

/*
 * Returns the fast path of an instruction that writes whole registers and has no modifiers. It
 * finds its sources through inst->operand_offsets, and leaves other floating-point modes and
 * inactive lanes to inst->slow_path.
 */
inst_handler *lanes_fast_path(const struct inst *inst);

/* Returns whether the wave's mode has a source or the result of that type flushed. */
INLINE bool lanes_flush(const struct wave *wave, const struct inst *inst, enum type type,
			bool is_result)
{
	u32 keeps = (type == TYPE_f32 ? MODE_DENORMALS_32 : MODE_DENORMALS_16_64) + is_result;

	if (!type_is_float(type) || has(inst, FLOAT_DOT) || (has(inst, NO_FLUSH) && !is_result))
		return false;
	return !flag(wave->mode, keeps) || (type == TYPE_f16 && has(inst, FLUSHES));
}

INLINE enum nan_rule lanes_nan_rule(const struct wave *wave)
{
	return wave->family == FAMILY_RDNA4  ? NAN_LOSES_QUIETLY
	       : flag(wave->mode, MODE_IEEE) ? SIGNALLING_NAN_WINS
					     : NAN_LOSES;
}

/* Writes the lane mask of a comparison or a carry. It must have 0 for inactive lanes. */
INLINE void lanes_write_mask(struct wave *wave, const struct inst *inst, u64 mask)
{
	wave_set_mask(wave, inst->mask_dst, mask);
	if (inst->writes_exec)
		wave_set_mask(wave, REG_EXEC, mask);
}

#endif
