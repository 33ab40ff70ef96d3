/* Constructors for operations on integers, lane masks and guards, which simplify as they go. */
#ifndef SOFTGPU_WAVE_TRANSLATE_ALGEBRA_H
#define SOFTGPU_WAVE_TRANSLATE_ALGEBRA_H

#include "ir.h"

/* Takes the operations from IR_ADD to IR_AT_MOST. Only uniform values of 64 bits can be compared.
 */
struct node *ir_binary(struct ir *ir, enum ir_op op, struct node *a, struct node *b);

/* The same with a constant as the second operand. */
struct node *ir_with(struct ir *ir, enum ir_op op, struct node *a, u64 constant);

struct node *ir_not(struct ir *ir, struct node *value);
struct node *ir_select(struct ir *ir, struct node *condition, struct node *chosen,
		       struct node *otherwise);

/* Returns the boolean that tells whether the sum of two words overflows. */
struct node *ir_carry(struct ir *ir, struct node *a, struct node *b);

/* Returns a table that rises by `step` from lane to lane, and starts anew every `period` lanes. */
struct node *ir_ramp(struct ir *ir, u32 step, u32 period);

struct node *ir_keep(struct ir *ir, struct node *value);
struct node *ir_lane(struct ir *ir, struct node *value, struct node *lane);

/* These return the guard, or NULL if the condition is known to hold. */
struct node *ir_expect(struct ir *ir, struct node *condition);
struct node *ir_expect_zero(struct ir *ir, struct node *value);

struct node *ir_after(struct ir *ir, struct node *value, struct node *guard);

#endif
