/* C's conversions and operators, on values of the intermediate representation. */
#ifndef SOFTGPU_WAVE_TRANSLATE_TERM_H
#define SOFTGPU_WAVE_TRANSLATE_TERM_H

#include "tokens.h"
#include "wide.h"

/*
 * A value with its C type. Types of 8 and 16 bits have been promoted to C_I32. The type is C_NONE
 * if the value cannot be translated, and whatever is computed from such a term is one too.
 */
struct term {
	enum c_type type;
	union {
		struct node *node;
		struct term *target;
	};
};

#define NO_TERM ((struct term){ C_NONE })

INLINE struct term term_of(enum c_type type, struct node *node)
{
	return (struct term){ type, { node } };
}

/* The predicates of x86's comparisons of floats. Inverting this one bit gives the opposite. */
enum predicate {
	PREDICATE_EQUAL = 0,
	PREDICATE_UNORDERED = 3,
	PREDICATE_INVERTED = 4,
	PREDICATE_LESS_OR_GREATER = 0xc,
	PREDICATE_LESS = 0x11,
	PREDICATE_AT_MOST = 0x12,
};

struct term term_convert(struct ir *ir, struct term term, enum c_type type);

/* These two take an operator's token. */
struct term term_unary(struct ir *ir, u16 token, struct term term);
struct term term_binary(struct ir *ir, u16 token, struct term a, struct term b);

struct term term_select(struct ir *ir, struct term condition, struct term chosen,
			struct term otherwise);

/* Runs an operation from IR_ADD_F32 to IR_COMPARE_F32 on `count` operands of a floating type. */
struct term term_real(struct ir *ir, enum ir_op op, enum c_type type, const struct term *operands,
		      int count, u32 immediate);

/* Applies IR_AND or IR_XOR to the word of a float that has its sign. */
struct term term_change_sign(struct ir *ir, enum ir_op op, struct term real, u32 bits);

#endif
