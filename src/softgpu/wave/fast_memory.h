/*
 * Fast paths for the common memory instructions: those that move whole dwords, with all lanes
 * active and within one buffer or within LDS. Strict mode does not use them.
 */
#ifndef SOFTGPU_WAVE_FAST_MEMORY_H
#define SOFTGPU_WAVE_FAST_MEMORY_H

#include "wave.h"

/* The two lowest bits of a scalar address are ignored (the ISA, "Scalar Memory Addressing"). */
INLINE u64 scalar_address(u64 base, u64 offset)
{
	return (base + offset) & ~3ull;
}

INLINE u64 scalar_offset(const struct wave *wave, const struct inst *inst)
{
	return inst->offset + wave_scalar(wave, &inst->scalar_offset, false);
}

/* Returns the byte offset of the first or the second element of an LDS instruction. */
INLINE u32 lds_offset(const struct inst *inst, u32 part)
{
	if (!has(inst, PAIR))
		return inst->offset;
	return field(inst->offset, 8 * part + 7, 8 * part) * inst->opcode->bytes *
	       (has(inst, STRIDE_64) ? 64 : 1);
}

/* Returns whether the instruction can have a fast path. The functions below need one that can. */
bool fast_path_applies(const struct inst *inst);

/* Returns the fast path of a scalar load, an LDS access or a global access. */
inst_handler *fast_path_handler(struct inst *inst);

/*
 * The fast path to scratch memory, in which whole registers follow each other from the address on.
 * If it returns false, it has done nothing.
 */
bool fast_path_scratch(struct wave *wave, const struct inst *inst, u64 address);

#endif
