#include "code.h"

#include <stdlib.h>

#include "decode.h"
#include "softgpu/host.h"
#include "units.h"

enum {
	PAGE_BYTES = 512
};

struct slot {
	/* The next instruction in memory, once a wave has gone on to it. */
	struct slot *following;
	struct inst inst;
};

/* There is a slot for each word, so any jump is an index. A slot is decoded when first reached. */
struct code_page {
	u64 address;
	const struct gpu *gpu;
	struct code_page *next;
	struct slot slots[PAGE_BYTES / sizeof(u32)];
};

void code_refresh(struct code_cache *cache)
{
	u64 epoch = vm_code_epoch();

	if (epoch == cache->epoch)
		return;
	cache->epoch = epoch;
	for (size_t i = 0; i < CODE_BUCKETS; i++) {
		for (struct code_page *page; (page = cache->buckets[i]);) {
			cache->buckets[i] = page->next;
			free(page);
		}
	}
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
	page = calloc(1, sizeof(*page));
	if (!page)
		host_abort("out of host memory");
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
	switch (inst->opcode ? inst->opcode->kind : KIND_LACKING) {
	case KIND_SCALAR:
		return scalar_handler(inst);
	case KIND_VECTOR:
		return vector_handler(inst);
	case KIND_WAVE:
		return crosslane_handler(inst);
	case KIND_MEMORY:
	case KIND_ATOMIC:
		return memory_handler(inst);
	default:
		return run_lacking;
	}
}

/* False means that the wave has faulted. */
static bool fill_slot(struct slot *slot, struct wave *wave)
{
	u64 pc = wave->pc & ~3ull;
	const u32 *first = vm_translate(wave->tlb, pc, sizeof(u32), ACCESS_EXECUTE);
	const u32 *second =
		first ? vm_translate(wave->tlb, pc + 4, sizeof(u32), ACCESS_EXECUTE) : NULL;

	if (first)
		inst_decode(&slot->inst, *first, second ? *second : 0);
	if (!first || (!second && slot->inst.size > sizeof(u32))) {
		wave_fault(wave);
		return false;
	}
	slot->inst.run = choose_handler(&slot->inst);
	if (slot->inst.obstacle)
		slot->inst.run = run_lacking;
	return true;
}

/* The instruction at the wave's program counter. NULL means that the wave has faulted. */
static struct slot *fetch(struct code_cache *cache, struct wave *wave)
{
	struct code_page *page = find_page(cache, wave->tlb->gpu, wave->pc);
	struct slot *slot = &page->slots[wave->pc % PAGE_BYTES / sizeof(u32)];

	return slot->inst.run || fill_slot(slot, wave) ? slot : NULL;
}

u32 code_run(struct code_cache *cache, struct wave *wave, u32 limit)
{
	struct slot *slot = fetch(cache, wave);
	u64 pc = wave->pc;
	u32 count = 0;

	while (slot) {
		pc += slot->inst.size;
		wave->pc = pc;
		slot->inst.run(wave, &slot->inst);
		if (++count == limit || wave->state != WAVE_RUNNING)
			break;
		if (wave->pc != pc) {
			pc = wave->pc;
			slot = fetch(cache, wave);
			continue;
		}
		if (!slot->following)
			slot->following = fetch(cache, wave);
		slot = slot->following;
	}
	return count;
}
