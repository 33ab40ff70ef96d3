/* Lowers loads and stores. Atomics and coherent accesses always stay with their handlers. */
#ifndef SOFTGPU_WAVE_TRANSLATE_ACCESS_H
#define SOFTGPU_WAVE_TRANSLATE_ACCESS_H

#include "block.h"

/* Returns whether some accesses by this instruction can be lowered. */
bool access_is_plain(const struct inst *inst);

enum lowering lower_access(struct block *block, struct entry *entry);

#endif
