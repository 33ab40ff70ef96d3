#include "arena.h"

#include <string.h>
#include <sys/mman.h>

#include "softgpu/driver/range.h"
#include "softgpu/host.h"

enum {
	CODE_BYTES = 32 << 20,
	DATA_BYTES = 16 << 20,
	MAX_BLOCK_DATA = 1 << 20,
	CACHE_LINE = 64
};

bool arena_has_room(struct arena *arena)
{
	if (!arena->code) {
		arena->code = host_allocate(CODE_BYTES + DATA_BYTES);
		arena->data = arena->code + CODE_BYTES;
	}
	return arena->code_size <= CODE_BYTES - MAX_BLOCK_CODE &&
	       FRAME_BYTES + arena->data_size <= DATA_BYTES - MAX_BLOCK_DATA;
}

u32 arena_allocate(struct arena *arena, u32 size)
{
	const u32 alignment = MIN(size & -size, CACHE_LINE);

	arena->data_size = DIV_ROUND_UP(arena->data_size, alignment) * alignment + size;
	return FRAME_BYTES + arena->data_size - size;
}

u32 arena_constant(struct arena *arena, const u32 *words, u32 count)
{
	const u32 size = count * sizeof(u32);
	u32 hash = count, *slot;

	for (u32 i = 0; i < count; i++)
		hash = (hash + words[i]) * 0x9e3779b1;
	slot = &arena->constants[(hash >> 16) % CONSTANT_SLOTS];
	/* What follows a shorter constant may be data that changes. */
	if (*slot % CACHE_LINE != count % CACHE_LINE + 1 ||
	    memcmp(arena->data + (*slot & -CACHE_LINE), words, size) != 0) {
		*slot = arena_allocate(arena, MAX(size, CACHE_LINE));
		memcpy(arena->data + *slot, words, size);
		*slot += count % CACHE_LINE + 1;
	}
	return *slot & -CACHE_LINE;
}

const u8 *arena_publish(struct arena *arena, const u8 *code, u32 size)
{
	u8 *start = arena->code + arena->code_size, *page = start - (u64)start % PAGE_SIZE;

	/* Pages that hold no code yet are still writable. */
	if (start != page && mprotect(page, PAGE_SIZE, PROT_READ | PROT_WRITE))
		return NULL;
	memcpy(start, code, size);
	arena->code_size += DIV_ROUND_UP(size, CACHE_LINE) * CACHE_LINE;
	return mprotect(page, start + size - page, PROT_READ | PROT_EXEC) ? NULL : start;
}

void arena_clear(struct arena *arena)
{
	if (arena->code)
		munmap(arena->code, CODE_BYTES + DATA_BYTES);
	memset(arena, 0, sizeof(*arena));
}
