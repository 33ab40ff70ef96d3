#include "code.h"

#include <stdlib.h>

#include "decode.h"
#include "softgpu/host.h"
#include "split.h"
#include "units.h"

enum {
	PAGE_BYTES = 512,
	CHUNK_SLOTS = 256,
	/* About 100 MB for each engine. */
	MOST_CHUNKS = 2048,
	/* Instructions that do nothing get no slot, unless more than this come in a row. */
	MOST_SKIPPED = 16
};

/* One step of an instruction. */
struct slot {
	/* The next in memory, and where it last jumped to, once a wave has gone there. */
	struct slot *following;
	struct slot *target;
	/* Where it is fetched from, and the address after it. */
	u64 start;
	u64 end;
	/* The instructions that are over once it has run. */
	u32 weight;
	struct inst inst;
};

/* Slots are made as code is first reached, so a loop's lie together. */
struct code_chunk {
	struct code_chunk *next;
	u32 used;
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

static struct slot *take_slots(struct code_cache *cache, u32 count)
{
	struct code_chunk *chunk = cache->chunks;

	if (!chunk || chunk->used + count > CHUNK_SLOTS) {
		chunk = host_allocate_small(sizeof(*chunk));
		chunk->next = cache->chunks;
		cache->chunks = chunk;
		cache->chunk_count++;
	}
	chunk->used += count;
	return &chunk->slots[chunk->used - count];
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

static inst_handler *choose_handler(struct inst *inst, bool inspected)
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
		return memory_handler(inst, !inspected);
	case KIND_MATRIX:
		return matrix_handler(inst);
	default:
		return run_lacking;
	}
}

/* Reads no word that the instruction does not have. 0 means that the wave has faulted. */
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

static struct slot *make_slots(struct code_cache *cache, struct wave *wave)
{
	const struct inspector *inspector = wave->tlb->inspector;
	struct inst steps[MOST_STEPS];
	u32 count, weight = 0;
	struct slot *slots;
	u64 end = wave->pc;

	do {
		count = decode_at(wave, end, steps);
		if (!count)
			return NULL;
		end += steps[0].size;
	} while (++weight <= MOST_SKIPPED && steps[0].id == OP_s_nop);

	slots = take_slots(cache, count);
	for (u32 i = 0; i < count; i++) {
		bool last = i == count - 1;

		slots[i] = (struct slot){ last ? NULL : &slots[i + 1], NULL,	wave->pc, end,
					  last ? weight : 0,	       steps[i] };
		slots[i].inst.run = choose_handler(&slots[i].inst, inspector);
		if (slots[i].inst.obstacle)
			slots[i].inst.run = run_lacking;
		if (inspector && slots[i].inst.run != run_lacking) {
			slots[i].inst.unchecked = slots[i].inst.run;
			slots[i].inst.run = inspector->choose_step(&slots[i].inst);
		}
	}
	return slots;
}

/* The instruction at the wave's program counter. NULL means that the wave has faulted. */
static __attribute__((noinline)) struct slot *fetch(struct code_cache *cache, struct wave *wave)
{
	struct code_page *page = find_page(cache, wave->tlb->gpu, wave->pc);
	struct slot **slot = &page->slots[wave->pc % PAGE_BYTES / sizeof(u32)];

	if (!*slot)
		*slot = make_slots(cache, wave);
	return *slot;
}

u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit)
{
	struct slot *slot = fetch(cache, wave);
	u32 count = 0;

	while (slot) {
		wave->pc = slot->end;
		slot->inst.run(wave, &slot->inst);
		count += slot->weight;
		if (__builtin_expect(count >= limit || wave->state != WAVE_RUNNING, false))
			break;
		if (__builtin_expect(wave->pc != slot->end, false)) {
			if (!slot->target || slot->target->start != wave->pc)
				slot->target = fetch(cache, wave);
			slot = slot->target;
			continue;
		}
		if (__builtin_expect(!slot->following, false))
			slot->following = fetch(cache, wave);
		slot = slot->following;
	}
	return count;
}
