/*
 * Short cuts for the usual memory instruction: whole dwords, with all lanes on and within one
 * buffer or within LDS. None is taken under a watcher.
 */
#ifndef SOFTGPU_WAVE_QUICK_H
#define SOFTGPU_WAVE_QUICK_H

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

/* What is added to the address for the first or the second element of a DS instruction. */
INLINE u32 lds_offset(const struct inst *inst, u32 part)
{
	if (!has(inst, PAIR))
		return inst->offset;
	return field(inst->offset, 8 * part + 7, 8 * part) * inst->opcode->bytes *
	       (has(inst, BY_64) ? 64 : 1);
}

/* Whether the instruction is of that kind. The others need one that is. */
bool quick_suits(const struct inst *inst);

/* For a scalar load, LDS or a global address. It falls back on inst->general. */
inst_handler *quick_handler(struct inst *inst);

/*
 * Each lane's dwords are a register apart from the address up, as they are in scratch memory. If it
 * returns false, it has done nothing.
 */
bool quick_rows(struct wave *wave, const struct inst *inst, u64 address);

#endif
