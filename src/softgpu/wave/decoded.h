/* The cache of decoded instructions. Each worker has its own, so fetching takes no lock. */
#ifndef SOFTGPU_WAVE_DECODED_H
#define SOFTGPU_WAVE_DECODED_H

#include "split.h"
#include "wave.h"

enum {
	DECODED_BUCKETS = 1024,
	CHUNK_ENTRIES = 512
};

/* How the addresses of a memory instruction have been seen to lie. Each kind covers those before
 * it. */
enum pattern_kind {
	PATTERN_UNSEEN,
	/* They rise by the stride from lane to lane, over the wave or within each chunk of lanes.
	 */
	PATTERN_WAVE,
	PATTERN_CHUNK,
	PATTERN_SCATTERED,
	/* They are out of bounds, or in more than one mapping. */
	PATTERN_IRREGULAR
};

struct pattern {
	u32 kind : 3;
	u32 knows_stride : 1;
	/* For a permutation of lanes, the most chunks from which one chunk has read. */
	u32 reach : 4;
	i32 stride : 24;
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
	u16 weight;
	u16 index;
	/* The rest is the translator's. It counts how often the interpreter has begun a run here.
	 */
	u16 heat;
	bool needs_handler;
	struct site *site;
	/* One for waves with all lanes active, and one for the others. */
	struct pattern patterns[2];
};
_Static_assert(sizeof(struct entry) / 64 % 2, "an even stride would leave cache sets unused");

/* A zeroed cache is empty and ready for use. */
struct decoded_cache {
	struct code_page *buckets[DECODED_BUCKETS];
	/* The newest first. */
	struct code_chunk *chunks;
	u32 chunk_count;
};

bool decoded_is_full(const struct decoded_cache *cache);
void decoded_clear(struct decoded_cache *cache);

/*
 * Decodes an instruction without reading past its end. Returns the number of micro-operations, or 0
 * if the fetch faults. The wave's TLB then has the fault.
 */
u32 decode_at(const struct wave *wave, u64 pc, struct inst steps[static MAX_MICRO_OPS]);

/* These return the first entry of an instruction, or NULL if the fetch faults. */
struct entry *decoded_at(struct decoded_cache *cache, const struct wave *wave, u64 pc);
struct entry *decoded_following(struct decoded_cache *cache, const struct wave *wave,
				struct entry *entry);

/* From now on, no run of the interpreter falls through into the entry. */
void decoded_set_site(struct entry *entry, struct site *site);

#endif
