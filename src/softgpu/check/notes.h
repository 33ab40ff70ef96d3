/*
 * Works out what the checker needs to know of an instruction, from the instruction and from those
 * that follow it. Machine code does not say whether an access was atomic or volatile in the source,
 * so some of this is read from the shape of the code.
 */
#ifndef SOFTGPU_CHECK_NOTES_H
#define SOFTGPU_CHECK_NOTES_H

#include "softgpu/wave/wave.h"

/* Here the scalar registers are numbered after the vector registers. */
enum {
	FIRST_SCALAR = ARRAY_SIZE(((struct wave *)0)->v),
	ALL_REGISTERS = FIRST_SCALAR + ARRAY_SIZE(((struct wave *)0)->s)
};

struct registers {
	u16 first, count;
};

/*
 * The counters that a wait can name. Before RDNA 4, LDS and scalar memory share one, and on CDNA
 * vector loads and stores do too. notes.limits has how many operations a wait leaves in each.
 */
enum counter {
	COUNTER_LOADS,
	COUNTER_LDS,
	COUNTER_SCALAR,
	COUNTER_STORES,
	NO_LIMIT = UINT8_MAX
};

/* The bits of notes.traits. */
enum {
	NOTE_WAITS = 1 << 0,
	/* It orders memory among workgroups. */
	NOTE_FENCES = 1 << 1,
	/* A load or a store that is atomic or volatile, with at least the device's scope. */
	NOTE_FLAG = 1 << 2,
	/* A load that waits in a loop, or an access that is atomic within the workgroup. */
	NOTE_POLLS = 1 << 3,
	/* A load that gets the first guess for a loop of compare-and-swap. */
	NOTE_GUESSES = 1 << 4,
	/* An atomic that adds or subtracts, and does not return the old value. */
	NOTE_ACCUMULATES = 1 << 5,
};

/*
 * Fills in inst->notes, except for `check`. The operands that must not be in flight are listed in
 * `registers`, and `masks` has a byte of ones for each of their first four registers.
 */
void notes_take(struct inst *inst, const struct wave *wave, u64 pc);

/* Returns the registers that the instruction writes. For a few, these are only the first ones. */
struct registers notes_result(const struct inst *inst, u32 width);

/* Returns whether the data of the store that the wave is running is computed from that load. */
bool notes_load_feeds(const struct wave *wave, u64 load_pc, const struct inst *store);

#endif
