/*
 * The memory of one thread's translated code, and of the data that it addresses through a register.
 * A page of code is writable only while it is not executable. Both parts have a fixed size.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_ARENA_H
#define SOFTGPU_WAVE_TRANSLATE_ARENA_H

#include "softgpu/types.h"

enum {
	/* No block needs more of either. The frame holds its temporaries, and is where data begins.
	 */
	MAX_BLOCK_CODE = 1 << 20,
	FRAME_BYTES = 2 << 20,
	CONSTANT_SLOTS = 4096
};

/* A zeroed arena is empty. */
struct arena {
	u8 *code, *data;
	u32 code_size, data_size;
	/* The offsets of recent constants, by their hash. */
	u32 constants[CONSTANT_SLOTS];
};

/* Returns whether there is room for any one block. The functions below need that. */
bool arena_has_room(struct arena *arena);

/* These return an offset into the data. */
u32 arena_allocate(struct arena *arena, u32 size);
u32 arena_constant(struct arena *arena, const u32 *words, u32 count);

/*
 * Returns an executable copy of the code. If the system refuses, it returns NULL, and the arena's
 * earlier code can no longer be run either.
 */
const u8 *arena_publish(struct arena *arena, const u8 *code, u32 size);

void arena_clear(struct arena *arena);

#endif
