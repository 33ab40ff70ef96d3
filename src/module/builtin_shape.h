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
};

#endif
