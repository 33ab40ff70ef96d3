/* The matrix unit's one instruction that is not a product. */
#ifndef SOFTGPU_WAVE_MATRIX_H
#define SOFTGPU_WAVE_MATRIX_H

#include "inst.h"

/* Keeps the exponents of the scales of A and B in two temporary registers, for the next product. */
inst_handler matrix_load_scales;

#endif
