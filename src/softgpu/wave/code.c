#include "code.h"

#include <stdlib.h>

#include "decode.h"
#include "softgpu/host.h"
#include "split.h"
#include "units.h"

enum {
	PAGE_BYTES = 512,
	CHUNK_ENTRIES = 512,
	/* This comes to about 100 MB for each worker. */
	MAX_CHUNKS = 640,
	/* Up to this many consecutive no-ops are folded into the entry of the next instruction. */
	MAX_SKIPPED = 16
};

/* One micro-operation of an instruction. The fields that most need are in the first cache line. */
struct entry {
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
	struct entry *following;
	struct entry *target;
	/* The number of instructions that end with this entry, and its index in the chunk. */
	u32 weight;
	u32 index;
};
_Static_assert(sizeof(struct entry) / 64 % 2, "an even stride would leave cache sets unused");

/* Entries are appended as code is first reached, so those of a loop lie together. */
struct code_chunk {
	struct code_chunk *next;
	u32 used;
	u32 total;
	struct entry entries[CHUNK_ENTRIES];
};

struct code_page {
	u64 address;
	const struct gpu *gpu;
	struct code_page *next;
	struct entry *entries[PAGE_BYTES / sizeof(u32)];
};

void code_refresh(struct code_cache *cache)
{
	u64 epoch = vm_code_epoch();

	if (epoch == cache->epoch && cache->chunk_count < MAX_CHUNKS)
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

	if (chunk && chunk->used + count <= CHUNK_ENTRIES)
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

static void run_unimplemented(struct wave *wave, const struct inst *inst)
{
	wave_unimplemented(wave, inst, inst->unsupported);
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
	case KIND_CONVERT:
		return convert_elements;
	default:
		return run_unimplemented;
	}
}

/*
 * Decodes an instruction without reading past its end. Returns the number of micro-operations, or 0
 * if the fetch has faulted.
 */
static u32 decode_at(struct wave *wave, u64 pc, struct inst steps[static MAX_MICRO_OPS])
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

static void prepare(struct inst *inst, const struct wave *wave, u64 end)
{
	const struct checker_hooks *checker = wave->tlb->checker;

	inst->run = choose_handler(inst);
	if (inst->unsupported)
		inst->run = run_unimplemented;
	if (checker && inst->run != run_unimplemented) {
		inst->unchecked = inst->run;
		inst->run = checker->choose_handler(inst, wave, end - inst->size);
	}
}

/* A wait is a no-op, except to the checker. */
static bool can_be_skipped(const struct inst *inst, const struct wave *wave)
{
	return inst->id == OP_s_nop &&
	       !(wave->tlb->checker && !strncmp(inst->name, "s_wait", strlen("s_wait")));
}

static void link_following(struct entry *entry, struct entry *following)
{
	entry->following = following;
	entry->ends_run = following != entry + 1 || hooks.run_wave;
}

static struct entry *make_entries(struct code_cache *cache, struct wave *wave)
{
	struct inst steps[MAX_MICRO_OPS];
	struct code_chunk *chunk;
	u32 count, weight = 0;
	u64 end = wave->pc;

	do {
		count = decode_at(wave, end, steps);
		if (!count)
			return NULL;
		end += steps[0].size;
	} while (++weight <= MAX_SKIPPED && can_be_skipped(&steps[0], wave) && !hooks.run_wave);

	chunk = chunk_with_room(cache, count);
	for (u32 i = 0; i < count; i++) {
		struct entry *entry = &chunk->entries[chunk->used];
		const bool last = i == count - 1;

		*entry = (struct entry){ .end = end,
					 .inst = steps[i],
					 .start = wave->pc,
					 .weight = last ? weight : 0,
					 .index = chunk->used++ };
		entry->total = chunk->total += entry->weight;
		link_following(entry, last ? NULL : entry + 1);
		prepare(&entry->inst, wave, end);
	}
	return &chunk->entries[chunk->used - count];
}

/* Returns the entry at the wave's program counter, or NULL if the fetch has faulted. */
static __attribute__((noinline)) struct entry *fetch(struct code_cache *cache, struct wave *wave)
{
	struct code_page *page = find_page(cache, wave->tlb->gpu, wave->pc);
	struct entry **entry = &page->entries[wave->pc % PAGE_BYTES / sizeof(u32)];

	if (!*entry)
		*entry = make_entries(cache, wave);
	return *entry;
}

/* Runs one entry, and returns whether execution falls through to the next one of the chunk. */
INLINE bool step(struct wave *wave, const struct entry *entry)
{
	wave->pc = entry->end;
	entry->inst.run(wave, &entry->inst);
	return __builtin_expect(
		!((wave->pc ^ entry->end) | (wave->state | wave->tainted | entry->ends_run)), true);
}

#define SITE(index) \
	case index: \
		if (!step(wave, entry)) \
			break; \
		entry++; \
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
static struct entry *run_straight(struct wave *wave, struct entry *entry)
{
	_Static_assert(CHUNK_ENTRIES == 4 * 128, "each entry has a call site");
	switch (entry->index) {
		SITES_128(0) /* NOLINT(bugprone-branch-clone) */
		SITES_128(128)
		SITES_128(256)
		SITES_128(384)
	default:
		__builtin_unreachable();
	}
	return entry;
}

static void run_tainted(struct wave *wave, const struct entry *entry)
{
	wave->pc = entry->end;
	if (entry->inst.run != run_unimplemented)
		wave->tlb->checker->track_undefined(wave, &entry->inst);
	step(wave, entry);
}

static struct entry *successor(struct code_cache *cache, struct wave *wave, struct entry *entry)
{
	if (wave->pc != entry->end) {
		if (!entry->target || entry->target->start != wave->pc)
			entry->target = fetch(cache, wave);
		return entry->target;
	}
	if (!entry->following)
		link_following(entry, fetch(cache, wave));
	return entry->following;
}

u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit)
{
	u32 count = 0;

	for (struct entry *entry = fetch(cache, wave); entry;
	     entry = successor(cache, wave, entry)) {
		count -= entry->total - entry->weight;
		if (flag(wave->mode, MODE_SKIPS_VECTORS) && entry->inst.encoding >= ENC_VOP1)
			wave->pc = entry->end;
		else if (wave->tainted)
			run_tainted(wave, entry);
		else if (flag(wave->mode, MODE_SKIPS_VECTORS))
			step(wave, entry);
		else
			entry = run_straight(wave, entry);
		count += entry->total;
		if (wave->state != WAVE_RUNNING || (count >= limit && entry->weight))
			break;
	}
	return count;
}
