/*
 * Each GPU's L2, as AMDGPUUsage describes it for coarse-grained memory ("Memory Model GFX90A"), but
 * with no probes and hardly a limit on size: a write stays in it until a release at system scope,
 * and a line until an acquire at system scope. Like hardware, it goes by physical address.
 */
#ifndef SOFTGPU_STRICT_CACHE_H
#define SOFTGPU_STRICT_CACHE_H

#include "bytes.h"
#include "order.h"

struct cached_page {
	_Alignas(64) u8 data[PAGE_SIZE];
	u8 *home;
	struct cached_page *next_in_bucket, *next_held, *next;
	/* Written, and not yet in memory. */
	struct bytes held;
	bool holds;
	bool borrowed;
	struct actor last_writer;
	/* The lines that are present, unless the cache's epoch has moved on. */
	u32 lines;
	u64 epoch;
	struct footprint *footprints;
};

/* The page with this address of a coarse-grained range. Valid until cache_trim. */
struct cached_page *cache_page(const struct gpu *gpu, const struct range *range, u64 address);

/* Prepares and checks a wave's access to page->data. `access` may both read and write. */
void cache_access(const struct gpu *gpu, struct cached_page *page, u64 address, u32 size,
		  enum access access);

/* Checks an access within a page that passes by the caches of all GPUs but `own`, if any. */
void cache_pass_by(const struct gpu *own, const struct range *range, u64 address, u32 size,
		   enum access access);

void cache_write_back(const struct gpu *gpu);
void cache_invalidate(const struct gpu *gpu);
/* Does both to the pages that have a byte among these host addresses. */
void cache_evict(const struct gpu *gpu, u64 start, u64 size);
/* Empties the cache if it has outgrown its bounds. */
void cache_trim(const struct gpu *gpu);

#endif
