#include "liveness.h"

#include <stdlib.h>

#include "softgpu/host.h"
#include "softgpu/wave/decoded.h"

enum {
	/* Spans end at multiples of this, so that two that begin at different places soon meet. */
	SPAN_BYTES = 256,
	/* One question decodes at most so many spans. Beyond them, everything counts as live. */
	MAX_NEW_SPANS = 4096
};

/* Instructions that run in order and under one EXEC. Spans may overlap. */
struct span {
	u64 start;
	const struct gpu *gpu;
	u32 width;
	struct span *next_in_bucket;
	struct span *successors[2];
	struct usage usage;
	struct live live;
};

/* The spans that one question has found, of which the first few have been decoded. */
struct search {
	struct liveness *liveness;
	const struct wave *wave;
	u32 count;
	struct span *spans[MAX_NEW_SPANS + 2];
};

static struct span *span_at(struct search *search, u64 pc)
{
	struct span **bucket = &search->liveness->buckets[pc / sizeof(u32) % LIVENESS_BUCKETS],
		    *span;
	const struct wave *wave = search->wave;

	for (span = *bucket; span; span = span->next_in_bucket) {
		if (span->start == pc && span->gpu == wave->tlb->gpu && span->width == wave->width)
			return span;
	}
	span = host_allocate_small(sizeof(*span));
	span->start = pc;
	span->gpu = wave->tlb->gpu;
	span->width = wave->width;
	span->next_in_bucket = *bucket;
	search->liveness->span_count++;
	return *bucket = search->spans[search->count++] = span;
}

static void decode_span(struct search *search, struct span *span)
{
	struct usage *usage = &span->usage;
	struct inst steps[MAX_MICRO_OPS];
	u64 pc = span->start;

	do {
		const u32 count =
			search->count < MAX_NEW_SPANS ? decode_at(search->wave, pc, steps) : 0;

		if (!count) {
			usage->flow = FLOW_UNKNOWN;
			return;
		}
		for (u32 i = 0; i < count; i++)
			usage_add(usage, &steps[i], span->width);
		pc += steps[0].size;
	} while (usage->flow == FLOW_GOES_ON && !usage->activates && !usage->deactivates &&
		 pc / SPAN_BYTES == span->start / SPAN_BYTES);

	if (usage->flow == FLOW_GOES_ON || usage->flow == FLOW_BRANCHES)
		span->successors[0] = span_at(search, pc);
	if (usage->flow == FLOW_BRANCHES || usage->flow == FLOW_JUMPS)
		span->successors[1] =
			span_at(search, pc + (i16)steps[0].src[0].constant * (i64)sizeof(u32));
}

static void unite(struct live *to, const struct live *from)
{
	for (u32 i = 0; i < REGISTER_WORDS; i++) {
		to->active.words[i] |= from->active.words[i];
		to->inactive.words[i] |= from->inactive.words[i];
	}
}

/* Computes what is live at the span's start from its successors. Returns whether that changed. */
static bool update(struct span *span)
{
	const struct usage *usage = &span->usage;
	struct live live = { 0 };

	for (int i = 0; i < 2; i++) {
		if (span->successors[i])
			unite(&live, &span->successors[i]->live);
	}
	for (u32 i = 0; i < REGISTER_WORDS; i++) {
		u64 *active = &live.active.words[i], *inactive = &live.inactive.words[i];
		const u64 switched_on = usage->activates && i < VECTOR_WORDS ? *active : 0;

		*active |= usage->deactivates ? *inactive : 0;
		*active = (*active & ~usage->writes.words[i]) | usage->reads.words[i];
		*inactive |= switched_on | usage->reads_inactive.words[i];
		if (usage->flow == FLOW_UNKNOWN) {
			*active = UINT64_MAX;
			*inactive = i < VECTOR_WORDS ? UINT64_MAX : 0;
		}
	}
	if (memcmp(&live, &span->live, sizeof(live)) == 0)
		return false;
	span->live = live;
	return true;
}

void liveness_add(struct liveness *liveness, const struct wave *wave, u64 pc, struct live *live)
{
	struct search search;
	const struct span *first;

	search.liveness = liveness;
	search.wave = wave;
	search.count = 0;
	first = span_at(&search, pc);
	for (u32 i = 0; i < search.count; i++)
		decode_span(&search, search.spans[i]);
	/* No older span leads to a new one, so only the new ones can change. */
	for (bool changed = true; changed;) {
		changed = false;
		for (u32 i = search.count; i--;)
			changed |= update(search.spans[i]);
	}
	unite(live, &first->live);
}

void liveness_clear(struct liveness *liveness)
{
	for (size_t i = 0; liveness->span_count; i++) {
		for (struct span *span; (span = liveness->buckets[i]); liveness->span_count--) {
			liveness->buckets[i] = span->next_in_bucket;
			free(span);
		}
	}
}
