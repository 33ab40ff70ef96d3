#include "decoded.h"

#include <stdlib.h>

#include "decode.h"
#include "softgpu/host.h"
#include "units.h"

enum {
	PAGE_BYTES = 512,
	/* This comes to about 100 MB for each worker. */
	MAX_CHUNKS = 640,
	/* Up to this many consecutive no-ops are folded into the entry of the next instruction. */
	MAX_SKIPPED = 16
};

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
	u32 width;
	struct code_page *next;
	struct entry *entries[PAGE_BYTES / sizeof(u32)];
};

bool decoded_is_full(const struct decoded_cache *cache)
{
	return cache->chunk_count >= MAX_CHUNKS;
}

void decoded_clear(struct decoded_cache *cache)
{
	for (size_t i = 0; i < DECODED_BUCKETS; i++) {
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

static struct code_chunk *chunk_with_room(struct decoded_cache *cache, u32 count)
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

static struct code_page *find_page(struct decoded_cache *cache, const struct wave *wave, u64 pc)
{
	struct code_page **bucket = &cache->buckets[pc / PAGE_BYTES % DECODED_BUCKETS];
	u64 address = pc - pc % PAGE_BYTES;
	struct code_page *page;

	for (page = *bucket; page; page = page->next) {
		if (page->address == address && page->gpu == wave->tlb->gpu &&
		    page->width == wave->width)
			return page;
	}
	page = host_allocate_small(sizeof(*page));
	page->address = address;
	page->gpu = wave->tlb->gpu;
	page->width = wave->width;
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

u32 decode_at(const struct wave *wave, u64 pc, struct inst steps[static MAX_MICRO_OPS])
{
	u32 words[INST_WORDS] = { 0 }, read = 0, count;

	do {
		const u32 *word = vm_translate(wave->tlb, (pc & ~3ull) + read * sizeof(u32),
					       sizeof(u32), ACCESS_EXECUTE);

		if (!word)
			return 0;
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
	entry->ends_run = following != entry + 1 || following->site || hooks.run_wave;
}

static struct entry *make_entries(struct decoded_cache *cache, const struct wave *wave, u64 pc)
{
	struct inst steps[MAX_MICRO_OPS];
	struct code_chunk *chunk;
	u32 count, weight = 0;
	u64 end = pc;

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
					 .start = pc,
					 .weight = last ? weight : 0,
					 .index = chunk->used++ };
		entry->total = chunk->total += entry->weight;
		link_following(entry, last ? NULL : entry + 1);
		prepare(&entry->inst, wave, end);
	}
	return &chunk->entries[chunk->used - count];
}

struct entry *decoded_at(struct decoded_cache *cache, const struct wave *wave, u64 pc)
{
	struct entry **entry = &find_page(cache, wave, pc)->entries[pc % PAGE_BYTES / sizeof(u32)];

	if (!*entry)
		*entry = make_entries(cache, wave, pc);
	return *entry;
}

struct entry *decoded_following(struct decoded_cache *cache, const struct wave *wave,
				struct entry *entry)
{
	if (!entry->following)
		link_following(entry, decoded_at(cache, wave, entry->end));
	return entry->following;
}

void decoded_set_site(struct entry *entry, struct site *site)
{
	entry->site = site;
	if (entry->index)
		entry[-1].ends_run = true;
}
