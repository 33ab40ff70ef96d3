/* Lowers SCALAR and VECTOR rows: their operands, their expression, and their results. */
#ifndef SOFTGPU_WAVE_TRANSLATE_ALU_H
#define SOFTGPU_WAVE_TRANSLATE_ALU_H

#include "block.h"

enum lowering lower_scalar(struct block *block, const struct entry *entry);
enum lowering lower_vector(struct block *block, struct entry *entry);

#endif
