/*
 * Allocates the host's vector registers within one loop. When they run out, the value whose next
 * use is furthest away gives up its register.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_REGISTERS_H
#define SOFTGPU_WAVE_TRANSLATE_REGISTERS_H

#include "emitter.h"

enum {
	/* This one is never allocated. */
	SCRATCH_VECTOR = 15,
	MAX_VECTORS = 32
};

struct registers {
	struct emitter *emitter;
	/* The size of a vector. */
	u32 bytes;
	/* Sets of registers: those that may be allocated, and those that the present step needs. */
	u32 allocatable, pinned;
	const struct node *holders[MAX_VECTORS];
	/* For each node, its register plus 1, and the step that next uses it, which is 0 if none
	 * does. */
	u8 numbers[IR_MAX_NODES];
	u16 next_uses[IR_MAX_NODES];
	/* For each IR_VGPR, whether the present chunk has its new value already. */
	bool is_overwritten[IR_MAX_NODES];
	/* For each operand of each step, the use after that one. */
	u16 later_uses[IR_MAX_NODES][3];
};

void registers_begin_loop(struct registers *registers, struct emitter *emitter, u32 first, u32 end);

/* Between these two, an operand that was fetched stays where it is. */
void registers_begin_step(struct registers *registers, u32 step);
void registers_end_step(struct registers *registers, u32 step);

/* These fetch an operand. The first returns a register's number, and the second may give memory. */
u32 in_register(struct registers *registers, const struct node *node);
struct x86_operand in_place(struct registers *registers, const struct node *node);

INLINE bool is_in_register(const struct registers *registers, const struct node *node)
{
	return registers->numbers[node->id];
}

INLINE bool is_used_later(const struct registers *registers, const struct node *node)
{
	return registers->next_uses[node->id];
}

/* Lets the result have the register of an operand, if this is the operand's last use. */
void release(struct registers *registers, const struct node *node);
u32 allocate(struct registers *registers, const struct node *node);
void hand_over(struct registers *registers, const struct node *operand, const struct node *result);

INLINE struct x86_operand vector(const struct registers *registers, u32 number)
{
	return x86_vector(number, registers->bytes);
}

/* Returns the present chunk of the lanes that begin there. */
INLINE struct x86_operand chunk_at(const struct registers *registers, struct x86_operand lanes)
{
	return x86_indexed(x86_part(lanes, 0, registers->bytes), LANE, sizeof(u32));
}

struct x86_operand vector_constant(const struct registers *registers, u32 word);

#endif
