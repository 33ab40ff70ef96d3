#include "translator.h"

#include "lower.h"
#include "softgpu/host.h"

enum {
	/* A block is made anew once this many of its runs have failed, and more than this share. */
	MIN_FAILURES = 16,
	FAILURE_SHARE = 32,
	/* After so many tries, it is made without guards. */
	MAX_TRANSLATIONS = 6,
	/* A block's successors, and its other states of EXEC, are translated after so many
	 * arrivals. */
	WARM = 16,
	MAX_SPANS = 1 << 16
};

struct translator {
	gate_function *gate;
	const u8 *way_back;
	bool is_full;
	/* The system does not let this process execute code that it has written. */
	bool is_refused;
	struct arena arena;
	struct liveness liveness;
	struct block block;
	struct schedule schedule;
	struct emitter emitter;
	u8 code[MAX_BLOCK_CODE];
};

struct translator *translator_create(void)
{
	return host_allocate(sizeof(struct translator));
}

bool translator_is_full(const struct translator *translator)
{
	return translator->is_full;
}

void translator_clear(struct translator *translator)
{
	arena_clear(&translator->arena);
	liveness_clear(&translator->liveness);
	translator->gate = NULL;
	translator->is_full = false;
}

static struct assembler *begin_code(struct translator *translator)
{
	translator->emitter.as =
		(struct assembler){ translator->code, 0, sizeof(translator->code), false };
	return &translator->emitter.as;
}

static const u8 *publish(struct translator *translator)
{
	const u8 *code =
		arena_publish(&translator->arena, translator->code, translator->emitter.as.size);

	translator->is_refused = !code;
	return code;
}

/* Returns whether a block can be translated now. */
static bool get_ready(struct translator *translator)
{
	const u8 *code;
	u32 way_back;

	translator->is_full =
		!arena_has_room(&translator->arena) || translator->liveness.span_count > MAX_SPANS;
	if (translator->gate || translator->is_full)
		return !translator->is_full;
	way_back = emit_gate(begin_code(translator));
	code = publish(translator);
	if (!code)
		return false;
	translator->gate = (gate_function *)code;
	translator->way_back = code + way_back;
	memcpy(translator->arena.data, &translator->way_back, sizeof(translator->way_back));
	return true;
}

static struct site *site_at(struct translator *translator, struct entry *entry)
{
	if (entry && !entry->site) {
		struct site *site = (void *)(translator->arena.data +
					     arena_allocate(&translator->arena, sizeof(*site)));

		*site = (struct site){ .entry = entry };
		for (int i = 0; i < ACTIVITY_COUNT; i++)
			site->code[i] = translator->way_back;
		decoded_set_site(entry, site);
		entry->heat = MAX(entry->heat, HOT - WARM);
	}
	return entry ? entry->site : NULL;
}

static void link_successor(struct translator *translator, struct decoded_cache *decoded,
			   struct successor *successor)
{
	if (successor->pc)
		successor->site = site_at(
			translator, decoded_at(decoded, &translator->block.copy, successor->pc));
}

/* Returns whether the entry now has a block for the wave's EXEC. */
static __attribute__((noinline)) bool translate(struct translator *translator,
						struct decoded_cache *decoded,
						const struct wave *wave, struct entry *entry)
{
	const enum activity activity = wave_activity(wave);
	struct emitter *emitter = &translator->emitter;
	struct block *block = &translator->block;
	struct outline outline;
	const u8 *code = NULL;
	struct site *site;
	u32 start;

	if (!get_ready(translator))
		return false;
	site = site_at(translator, entry);
	block_begin(block, wave, simd_lanes(), site->translations[activity] < MAX_TRANSLATIONS);
	site->translations[activity] += block->speculates;
	lower_block(block, decoded, &translator->liveness, entry, &outline);
	outline.site = site;
	if (outline.state == WAVE_RUNNING)
		link_successor(translator, decoded, &outline.next);
	link_successor(translator, decoded, &outline.target);
	schedule_block(&translator->schedule, &block->ir, block->taken);

	begin_code(translator);
	emitter->arena = &translator->arena;
	emitter->schedule = &translator->schedule;
	start = emit_block(emitter, block, &outline);
	if (emitter->as.failed)
		host_abort("the translator cannot encode the block at %#lx", entry->start);
	if (!block->ir.overflowed)
		code = publish(translator);
	site->code[activity] = code ? code + start : translator->way_back;
	site->runs[activity] = site->failures[activity] = 0;
	entry->heat = HOT - WARM;
	return code;
}

static bool is_translated(const struct translator *translator, const struct entry *entry,
			  enum activity activity)
{
	return entry->site && entry->site->code[activity] != translator->way_back;
}

static bool fails_often(struct site *site, enum activity activity)
{
	const u32 failures = ++site->failures[activity];

	return machine.translation == TRANSLATE_ALWAYS
		       ? site->runs[activity] > 1 &&
				 site->translations[activity] < MAX_TRANSLATIONS - 1
		       : failures >= MIN_FAILURES &&
				 failures > site->runs[activity] / FAILURE_SHARE;
}

/* Returns whether the entry has a block for the wave's EXEC, which it makes if it is time. */
static bool has_block(struct translator *translator, struct decoded_cache *decoded,
		      const struct wave *wave, struct entry *entry)
{
	return !translator->is_refused &&
	       (is_translated(translator, entry, wave_activity(wave)) ||
		((++entry->heat >= HOT || machine.translation == TRANSLATE_ALWAYS) &&
		 translate(translator, decoded, wave, entry)));
}

struct gate translator_gate(const struct translator *translator)
{
	return (struct gate){ translator->is_refused ? NULL : translator->gate,
			      translator->arena.data };
}

struct entry *translator_run(struct translator *translator, struct decoded_cache *decoded,
			     struct wave *wave, struct entry *entry, bool has_failed, i64 *budget)
{
	for (;;) {
		struct gate gate;
		u64 result;

		if (has_failed ? !fails_often(entry->site, wave_activity(wave)) ||
					 !translate(translator, decoded, wave, entry)
			       : !has_block(translator, decoded, wave, entry))
			return entry;
		gate = translator_gate(translator);
		result = gate_enter(&gate, wave, entry->site, budget);
		if (!result)
			return NULL;
		entry = site_in(result)->entry;
		has_failed = result & GUARD_FAILED;
		wave->pc = entry->start;
		if (!has_failed && *budget <= 0)
			return NULL;
	}
}
