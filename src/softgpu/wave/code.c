#include "code.h"

#include <stdlib.h>

#include "decode.h"
#include "softgpu/host.h"
#include "split.h"
#include "units.h"

enum {
	PAGE_BYTES = 512,
	CHUNK_SLOTS = 512,
	/* This comes to about 100 MB for each worker. */
	MOST_CHUNKS = 640,
	/* Up to this many consecutive no-ops are folded into the entry of the next instruction. */
	MOST_SKIPPED = 16
};

/* One micro-operation of an instruction. The fields that most need are in the first cache line. */
struct slot {
	/* The address after the instruction. */
	_Alignas(64) u64 end;
	/* 0 if `following` is the next entry of the chunk, so that execution can fall through. */
	u32 ends_run;
	/* The sum of the weights of the chunk's entries up to this one. */
	u32 total;
	struct inst inst;
	/* The address of the instruction. */
	u64 start;
	/* The next instruction and the last branch target. Each is NULL until a wave goes there. */
	struct slot *following;
	struct slot *target;
	/* The number of instructions that end with this entry, and its index in the chunk. */
	u32 weight;
	u32 index;
	u8 padding[64];
};
_Static_assert(sizeof(struct slot) / 64 % 2, "an even stride would leave cache sets unused");

/* Entries are appended as code is first reached, so those of a loop lie together. */
struct code_chunk {
	struct code_chunk *next;
	u32 used;
	u32 total;
	struct slot slots[CHUNK_SLOTS];
};

struct code_page {
	u64 address;
	const struct gpu *gpu;
	struct code_page *next;
	struct slot *slots[PAGE_BYTES / sizeof(u32)];
};

void code_refresh(struct code_cache *cache)
{
	u64 epoch = vm_code_epoch();

	if (epoch == cache->epoch && cache->chunk_count < MOST_CHUNKS)
		return;
	cache->epoch = epoch;
	for (size_t i = 0; i < CODE_BUCKETS; i++) {
		for (struct code_page *page; (page = cache->buckets[i]);) {
			cache->buckets[i] = page->next;
			free(page);
		}
	}
	for (struct code_chunk *chunk; (chunk = cache->chunks);) {
		cache->chunks = chunk->next;
		free(chunk);
	}
	cache->chunk_count = 0;
}

static struct code_chunk *chunk_with_room(struct code_cache *cache, u32 count)
{
	struct code_chunk *chunk = cache->chunks;

	if (chunk && chunk->used + count <= CHUNK_SLOTS)
		return chunk;
	chunk = aligned_alloc(_Alignof(struct code_chunk), sizeof(*chunk));
	if (!chunk)
		host_abort("out of host memory");
	chunk->next = cache->chunks;
	chunk->used = chunk->total = 0;
	cache->chunks = chunk;
	cache->chunk_count++;
	return chunk;
}

static struct code_page *find_page(struct code_cache *cache, const struct gpu *gpu, u64 pc)
{
	struct code_page **bucket = &cache->buckets[pc / PAGE_BYTES % CODE_BUCKETS];
	u64 address = pc - pc % PAGE_BYTES;
	struct code_page *page;

	for (page = *bucket; page; page = page->next) {
		if (page->address == address && page->gpu == gpu)
			return page;
	}
	page = host_allocate_small(sizeof(*page));
	page->address = address;
	page->gpu = gpu;
	page->next = *bucket;
	*bucket = page;
	return page;
}

static void run_lacking(struct wave *wave, const struct inst *inst)
{
	wave_lacks(wave, inst, inst->obstacle);
}

static inst_handler *choose_handler(struct inst *inst)
{
	switch (inst->opcode->kind) {
	case KIND_SCALAR:
		return scalar_handler(inst);
	case KIND_VECTOR:
		return vector_handler(inst);
	case KIND_WAVE:
		return crosslane_handler(inst);
	case KIND_MEMORY:
	case KIND_ATOMIC:
		return memory_handler(inst);
	case KIND_MATRIX:
		return matrix_handler(inst);
	default:
		return run_lacking;
	}
}

/*
 * Decodes an instruction without reading past its end. Returns the number of micro-operations, or 0
 * if the fetch has faulted.
 */
static u32 decode_at(struct wave *wave, u64 pc, struct inst steps[static MOST_STEPS])
{
	u32 words[INST_WORDS] = { 0 }, read = 0, count;

	do {
		const u32 *word = vm_translate(wave->tlb, (pc & ~3ull) + read * sizeof(u32),
					       sizeof(u32), ACCESS_EXECUTE);

		if (!word) {
			wave_fault(wave);
			return 0;
		}
		words[read++] = *word;
		count = inst_decode(steps, wave->family, words);
	} while (read * sizeof(u32) < steps[0].size);
	return inst_split(steps, count);
}

static void prepare(struct inst *inst, const struct inspector *inspector)
{
	inst->run = choose_handler(inst);
	if (inst->obstacle)
		inst->run = run_lacking;
	if (inspector && inst->run != run_lacking) {
		inst->unchecked = inst->run;
		inst->run = inspector->choose_step(inst);
	}
}

static void link_following(struct slot *slot, struct slot *following)
{
	slot->following = following;
	slot->ends_run = following != slot + 1;
}

static struct slot *make_slots(struct code_cache *cache, struct wave *wave)
{
	struct inst steps[MOST_STEPS];
	struct code_chunk *chunk;
	u32 count, weight = 0;
	u64 end = wave->pc;

	do {
		count = decode_at(wave, end, steps);
		if (!count)
			return NULL;
		end += steps[0].size;
	} while (++weight <= MOST_SKIPPED && steps[0].id == OP_s_nop);

	chunk = chunk_with_room(cache, count);
	for (u32 i = 0; i < count; i++) {
		struct slot *slot = &chunk->slots[chunk->used];
		const bool last = i == count - 1;

		*slot = (struct slot){ .end = end,
				       .inst = steps[i],
				       .start = wave->pc,
				       .weight = last ? weight : 0,
				       .index = chunk->used++ };
		slot->total = chunk->total += slot->weight;
		link_following(slot, last ? NULL : slot + 1);
		prepare(&slot->inst, wave->tlb->inspector);
	}
	return &chunk->slots[chunk->used - count];
}

/* Returns the entry at the wave's program counter, or NULL if the fetch has faulted. */
static __attribute__((noinline)) struct slot *fetch(struct code_cache *cache, struct wave *wave)
{
	struct code_page *page = find_page(cache, wave->tlb->gpu, wave->pc);
	struct slot **slot = &page->slots[wave->pc % PAGE_BYTES / sizeof(u32)];

	if (!*slot)
		*slot = make_slots(cache, wave);
	return *slot;
}

/* Runs one entry, and returns whether execution falls through to the next one of the chunk. */
INLINE bool step(struct wave *wave, const struct slot *slot)
{
	wave->pc = slot->end;
	slot->inst.run(wave, &slot->inst);
	return __builtin_expect(
		!((wave->pc ^ slot->end) | (wave->state | wave->tainted | slot->ends_run)), true);
}

#define SITE(index) \
	case index: \
		if (!step(wave, slot)) \
			break; \
		slot++; \
		__attribute__((fallthrough));
#define SITES_8(n) \
	SITE(n) \
	SITE(n + 1) \
	SITE(n + 2) \
	SITE(n + 3) \
	SITE(n + 4) \
	SITE(n + 5) \
	SITE(n + 6) \
	SITE(n + 7)
#define SITES_32(n) \
	SITES_8(n) \
	SITES_8(n + 8) \
	SITES_8(n + 16) \
	SITES_8(n + 24)
#define SITES_128(n) \
	SITES_32(n) \
	SITES_32(n + 32) \
	SITES_32(n + 64) \
	SITES_32(n + 96)

/*
 * Runs consecutive entries, and returns the last that ran. Each index in a chunk has its own call
 * site, which within a loop always calls the same handler. A single call site would be mispredicted
 * most of the time on hosts where a Spectre mitigation disables the branch history.
 */
static struct slot *run_straight(struct wave *wave, struct slot *slot)
{
	_Static_assert(CHUNK_SLOTS == 4 * 128, "each slot has a site");
	switch (slot->index) {
		SITES_128(0) /* NOLINT(bugprone-branch-clone) */
		SITES_128(128)
		SITES_128(256)
		SITES_128(384)
	default:
		__builtin_unreachable();
	}
	return slot;
}

static void run_tainted(struct wave *wave, const struct slot *slot)
{
	wave->pc = slot->end;
	if (slot->inst.run != run_lacking)
		wave->tlb->inspector->follow(wave, &slot->inst);
	step(wave, slot);
}

static struct slot *successor(struct code_cache *cache, struct wave *wave, struct slot *slot)
{
	if (wave->pc != slot->end) {
		if (!slot->target || slot->target->start != wave->pc)
			slot->target = fetch(cache, wave);
		return slot->target;
	}
	if (!slot->following)
		link_following(slot, fetch(cache, wave));
	return slot->following;
}

u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit)
{
	u32 count = 0;

	for (struct slot *slot = fetch(cache, wave); slot; slot = successor(cache, wave, slot)) {
		count -= slot->total - slot->weight;
		if (wave->tainted)
			run_tainted(wave, slot);
		else
			slot = run_straight(wave, slot);
		count += slot->total;
		if (wave->state != WAVE_RUNNING || (count >= limit && slot->weight))
			break;
	}
	return count;
}
