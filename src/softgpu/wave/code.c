#include "code.h"

#include "softgpu/host.h"
#include "translate/translator.h"

static void forget_sites(struct code_cache *cache)
{
	memset(cache->recent, 0, sizeof(cache->recent));
}

void code_refresh(struct code_cache *cache, const struct gpu *gpu, u32 width)
{
	const u64 epoch = vm_code_epoch();

	if (!cache->decoded)
		cache->decoded = host_allocate_small(sizeof(*cache->decoded));
	if (gpu != cache->gpu || width != cache->width)
		forget_sites(cache);
	cache->gpu = gpu;
	cache->width = width;
	if (epoch == cache->epoch && !decoded_is_full(cache->decoded) &&
	    !(cache->translator && translator_is_full(cache->translator)))
		return;
	cache->epoch = epoch;
	forget_sites(cache);
	decoded_clear(cache->decoded);
	if (cache->translator)
		translator_clear(cache->translator);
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
	if (entry->inst.unchecked)
		wave->tlb->checker->track_undefined(wave, &entry->inst);
	step(wave, entry);
}

static struct entry *successor(struct decoded_cache *cache, struct wave *wave, struct entry *entry)
{
	if (wave->pc == entry->end)
		return entry->following ? entry->following : decoded_following(cache, wave, entry);
	if (!entry->target || entry->target->start != wave->pc)
		entry->target = decoded_at(cache, wave, wave->pc);
	return entry->target;
}

/* Runs one or more entries, and returns the last. */
static struct entry *interpret(struct wave *wave, struct entry *entry, i64 *budget)
{
	*budget += entry->total - entry->weight;
	if (flag(wave->mode, MODE_SKIPS_VECTORS) && entry->inst.encoding >= ENC_VOP1)
		wave->pc = entry->end;
	else if (wave->tainted)
		run_tainted(wave, entry);
	else if (flag(wave->mode, MODE_SKIPS_VECTORS))
		step(wave, entry);
	else
		entry = run_straight(wave, entry);
	*budget -= entry->total;
	return entry;
}

/* The checker and a debugger must see each instruction. */
static bool may_translate(const struct wave *wave)
{
	return machine.translation != TRANSLATE_NEVER && simd_lanes() && !wave->tlb->checker &&
	       !hooks.run_wave && !flag(wave->mode, MODE_SKIPS_VECTORS);
}

static bool is_hot(struct entry *entry)
{
	if (entry->site || machine.translation == TRANSLATE_ALWAYS)
		return true;
	entry->heat += entry->heat < HOT;
	return entry->heat == HOT;
}

/* Takes and returns what translator_run does. */
static struct entry *run_translated(struct code_cache *cache, struct wave *wave,
				    struct entry *entry, bool has_failed, i64 *budget)
{
	if (!cache->translator)
		cache->translator = translator_create();
	entry = translator_run(cache->translator, cache->decoded, wave, entry, has_failed, budget);
	cache->gate = translator_gate(cache->translator);
	if (!cache->gate.function)
		forget_sites(cache);
	return entry;
}

i64 code_go_on(struct code_cache *cache, struct wave *wave, u64 result, i64 budget)
{
	struct entry *entry =
		result ? site_in(result)->entry : decoded_at(cache->decoded, wave, wave->pc);
	bool has_failed = result & GUARD_FAILED;

	if (result)
		wave->pc = entry->start;
	else if (entry && entry->site && cache->gate.function)
		*code_recent(cache, wave->pc) = (struct recent_site){ wave->pc, entry->site };
	if (budget <= 0)
		return budget;
	for (; entry; has_failed = false) {
		if (is_hot(entry) && may_translate(wave))
			entry = run_translated(cache, wave, entry, has_failed, &budget);
		if (entry)
			entry = interpret(wave, entry, &budget);
		if (wave->state != WAVE_RUNNING || (budget <= 0 && (!entry || entry->weight)))
			return budget;
		entry = entry ? successor(cache->decoded, wave, entry)
			      : decoded_at(cache->decoded, wave, wave->pc);
	}
	wave_fault(wave);
	return budget;
}
