/* What the built-in kernels and their launches agree on. */
#ifndef FEMUR_MODULE_BUILTIN_SHAPE_H
#define FEMUR_MODULE_BUILTIN_SHAPE_H

#define FEMUR_BUILTIN_BLOCK_BITS 8
#define FEMUR_BUILTIN_BLOCK_THREADS (1 << FEMUR_BUILTIN_BLOCK_BITS)
/* The most that a thread moves in one turn of its loop. */
#define FEMUR_BUILTIN_STEP_BYTES 16

/* What femur_value does. */
enum {
	FEMUR_BUILTIN_AWAIT_AT_LEAST,
	FEMUR_BUILTIN_AWAIT_EQUAL,
	FEMUR_BUILTIN_AWAIT_AND,
	FEMUR_BUILTIN_AWAIT_NOR,
	FEMUR_BUILTIN_STORE,
	FEMUR_BUILTIN_FETCH, /* Into the 64 bits at the address that the value is. */
};

/* Whether a wait is over. A long has 64 bits on the host and on the GPU. */
static inline __attribute__((always_inline)) int
femur_builtin_arrived(unsigned long word, unsigned long value, unsigned long mask, unsigned action)
{
	switch (action) {
	case FEMUR_BUILTIN_AWAIT_AT_LEAST:
		return (word & mask) >= value;
	case FEMUR_BUILTIN_AWAIT_EQUAL:
		return (word & mask) == value;
	case FEMUR_BUILTIN_AWAIT_AND:
		return (word & mask & value) != 0;
	default:
		return (~(word | value) & mask) != 0;
	}
}

#endif
