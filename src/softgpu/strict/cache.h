/*
 * A model of each GPU's L2 cache for coarse-grained memory. It follows AMDGPUUsage ("Memory Model
 * GFX90A"), but has no coherence probes and hardly a limit on its size. So a write stays in it
 * until a release at system scope, and a line stays until an acquire at system scope. Like the
 * hardware, it is indexed by physical address, which here is the page's address on the host.
 */
#ifndef SOFTGPU_STRICT_CACHE_H
#define SOFTGPU_STRICT_CACHE_H

#include "byte_set.h"
#include "order.h"
#include "xcc.h"

struct cached_page {
	_Alignas(64) u8 data[PAGE_SIZE];
	/* The page in memory that this one caches. */
	u8 *backing;
	struct cached_page *next_in_bucket, *next_dirty, *next;
	/* The bytes that have been written here and not yet written back to memory. */
	struct byte_set dirty;
	/* True while the page is on the cache's list of dirty pages. */
	bool is_dirty;
	/* True if the memory is the program's own, which it may have unmapped since. */
	bool user_pages;
	struct packet_ref last_writer;
	/* A bit for each valid line. All are invalid once the cache's epoch differs from this. */
	u32 lines;
	u64 epoch;
	struct footprint *footprints;
	/* This is NULL until a GPU with several XCCs stores to the page. */
	struct xcc_writes *xcc_writes;
};

/*
 * Returns the cached page for an address in a coarse-grained range, adding it if need be. The
 * pointer is valid until cache_trim.
 */
struct cached_page *cache_page(const struct gpu *gpu, const struct range *range, u64 address);

/*
 * Fills the lines that a wave is about to access in page->data, checks that a read is not stale,
 * and marks a write as dirty. An atomic both reads and writes.
 */
void cache_access(const struct gpu *gpu, struct cached_page *page, u64 address, u32 size,
		  enum access access);

/*
 * Checks an access within one page that bypasses the cache of every GPU except `own`, which may be
 * NULL. It breaks a rule if one of those caches still has the bytes dirty.
 */
void cache_bypass(const struct gpu *own, const struct range *range, u64 address, u32 size,
		  enum access access);

void cache_write_back(const struct gpu *gpu);
void cache_invalidate(const struct gpu *gpu);
/* Writes back and invalidates every page that overlaps this range of host addresses. */
void cache_evict(const struct gpu *gpu, u64 start, u64 size);
/* Writes back and empties the cache if it has reached its capacity. */
void cache_trim(const struct gpu *gpu);

#endif
