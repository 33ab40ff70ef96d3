/*
 * Values of 64 bits. Registers hold them as two words, and that is how varying ones are computed.
 * Yet joining two words gives back the operation that they came from, so that an address can be
 * seen to be a uniform base plus an index.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_WIDE_H
#define SOFTGPU_WAVE_TRANSLATE_WIDE_H

#include "algebra.h"

struct node *ir_low(struct ir *ir, struct node *wide);
struct node *ir_high(struct ir *ir, struct node *wide);
struct node *ir_join(struct ir *ir, struct node *low, struct node *high);
struct node *ir_extend(struct ir *ir, struct node *word, bool is_signed);

/* Takes IR_EQUAL, IR_GREATER or IR_AT_MOST, and values of either width. */
struct node *ir_compare(struct ir *ir, enum ir_op op, struct node *a, struct node *b);

/* These convert between a wide value and the two vectors of 64-bit elements that hold a chunk. */
struct node *ir_zip(struct ir *ir, struct node *wide, int half);
struct node *ir_unzip(struct ir *ir, struct node *first, struct node *second);

#endif
