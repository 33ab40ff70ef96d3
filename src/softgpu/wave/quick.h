/*
 * Short cuts for the usual memory instruction: whole dwords, with all lanes on and within one
 * buffer or within LDS. If one returns false, it has done nothing, as it always does under a
 * watcher.
 */
#ifndef SOFTGPU_WAVE_QUICK_H
#define SOFTGPU_WAVE_QUICK_H

#include "wave.h"

/* Whether the instruction is of that kind. The others need one that is. */
bool quick_suits(const struct inst *inst);

bool quick_global(struct wave *wave, const struct inst *inst);
bool quick_lds(struct wave *wave, const struct inst *inst);

/* Each lane's dwords are a register apart from the address up, as they are in scratch memory. */
bool quick_rows(struct wave *wave, const struct inst *inst, u64 address);

bool quick_scalar_load(struct wave *wave, const struct inst *inst, u64 address);

#endif
