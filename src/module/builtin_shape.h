/* The constants that the built-in kernels share with the host code that launches them. */
#ifndef FEMUR_MODULE_BUILTIN_SHAPE_H
#define FEMUR_MODULE_BUILTIN_SHAPE_H

#define FEMUR_BUILTIN_BLOCK_BITS 8
#define FEMUR_BUILTIN_BLOCK_THREADS (1 << FEMUR_BUILTIN_BLOCK_BITS)
/* A thread moves at most this many bytes in one iteration of its loop. */
#define FEMUR_BUILTIN_STEP_BYTES 16

/* The actions of the kernel femur_value. */
enum {
	FEMUR_BUILTIN_AWAIT_AT_LEAST,
	FEMUR_BUILTIN_AWAIT_EQUAL,
	FEMUR_BUILTIN_AWAIT_AND,
	FEMUR_BUILTIN_AWAIT_NOR,
	FEMUR_BUILTIN_STORE,
};

#define FEMUR_WATCHES_PER_BLOCK 64

/* A wait that the kernel femur_watch polls for. */
struct femur_watch {
	/* The host sets a new ticket after the rest. The kernel copies it to `met` when that is so.
	 */
	unsigned long ticket, met;
	unsigned long
		gate; /* Unless this is 0, the wait begins when the signal's value there is 0. */
	unsigned long address, value, mask;
	unsigned action, is_64;
};

struct femur_watch_block {
	struct femur_watch watches[FEMUR_WATCHES_PER_BLOCK];
	unsigned long next; /* The address of the next block, or 0. */
	unsigned long run;  /* The kernel ends when this changes in the first block. */
};

/* Tells whether a wait is over. A long has 64 bits both on the host and on the GPU. */
static inline __attribute__((always_inline)) int femur_builtin_condition_met(unsigned long word,
									     unsigned long value,
									     unsigned long mask,
									     unsigned action)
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
