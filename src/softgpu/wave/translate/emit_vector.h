/* Generates the code that computes one chunk of a varying value. */
#ifndef SOFTGPU_WAVE_TRANSLATE_EMIT_VECTOR_H
#define SOFTGPU_WAVE_TRANSLATE_EMIT_VECTOR_H

#include "registers.h"

/* With AVX-512, IR_SELECT needs its condition in k1, and a comparison leaves its result there too.
 */
void emit_vector(struct registers *registers, const struct node *node);

INLINE bool leaves_mask(const struct node *node)
{
	return ir_is_comparison(node) || node->op == IR_COMPARE_F32 || node->op == IR_LANE_BITS;
}

#endif
