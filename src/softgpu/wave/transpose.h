/* The loads that transpose small matrices, so that their result suits a matrix product. */
#ifndef SOFTGPU_WAVE_TRANSPOSE_H
#define SOFTGPU_WAVE_TRANSPOSE_H

#include "wave.h"

/* Moves what the lanes have loaded from the temporary registers to the destination. */
void transpose_loaded(struct wave *wave, const struct inst *inst);

#endif
