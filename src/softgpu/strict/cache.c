#include "cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "softgpu/driver/buffer.h"
#include "softgpu/host.h"

enum {
	LINE_SIZE = 128,
	CAPACITY = 8192,
	BUCKETS = 2 * CAPACITY,
	PAGES_PER_BLOCK = 64,
	/* Limits how many lines prefetch() loads between two invalidations. */
	PREFETCHES_PER_EPOCH = 64
};

struct cache {
	struct cached_page **buckets;
	struct cached_page *all, *dirty;
	u32 count;
	u32 prefetches;
	u64 epoch;
};

static struct cache caches[SOFTGPU_MAX_GPUS];
static struct cached_page *free_list;

static u8 *backing_of(const struct range *range, u64 address)
{
	return (u8 *)(address + range->to_host - address % PAGE_SIZE);
}

static struct cached_page **bucket_of(const struct cache *cache, const u8 *backing)
{
	return &cache->buckets[(u64)backing / PAGE_SIZE % BUCKETS];
}

static struct cached_page *find(const struct cache *cache, const u8 *backing)
{
	struct cached_page *page = cache->count ? *bucket_of(cache, backing) : NULL;

	while (page && page->backing != backing)
		page = page->next_in_bucket;
	return page;
}

static struct cached_page *add(struct cache *cache, u8 *backing)
{
	struct cached_page *page;

	if (!cache->buckets)
		cache->buckets = host_allocate(BUCKETS * sizeof(void *));
	if (!free_list) {
		free_list = host_allocate(PAGES_PER_BLOCK * sizeof(*free_list));
		for (u32 i = 1; i < PAGES_PER_BLOCK; i++)
			free_list[i - 1].next = &free_list[i];
	}
	page = free_list;
	free_list = page->next;
	page->backing = backing;
	page->lines = 0;
	page->next = cache->all;
	page->next_in_bucket = *bucket_of(cache, backing);
	cache->all = *bucket_of(cache, backing) = page;
	cache->count++;
	return page;
}

struct cached_page *cache_page(const struct gpu *gpu, const struct range *range, u64 address)
{
	struct cache *cache = &caches[gpu->index];
	u8 *backing = backing_of(range, address);
	struct cached_page *page = find(cache, backing) ?: add(cache, backing);

	if (page->epoch != cache->epoch)
		page->lines = 0;
	page->epoch = cache->epoch;
	page->user_pages = range->user_pages;
	return page;
}

/* Copies each of 64 bytes whose bit is set in the mask. */
static void copy_masked(u8 *to, const u8 *from, u64 mask)
{
	while (mask) {
		u32 start = __builtin_ctzll(mask);
		u64 rest = mask & (mask + (1ull << start));

		memcpy(to + start, from + start, __builtin_popcountll(mask ^ rest));
		mask = rest;
	}
}

/* Loads the missing lines of the range from memory, without overwriting dirty bytes. */
static void fill(struct cached_page *page, u32 start, u32 end)
{
	for (u32 line = start / LINE_SIZE; line * LINE_SIZE < end; line++) {
		if (flag(page->lines, line))
			continue;
		page->lines |= 1u << line;
		for (u32 at = line * LINE_SIZE; at < (line + 1) * LINE_SIZE; at += 64)
			copy_masked(page->data + at, page->backing + at,
				    ~page->dirty.words[at / 64]);
	}
}

/* A byte that is not dirty and differs from memory has been written by another agent. */
static void check_freshness(const struct cached_page *page, u64 address, u32 start, u32 end)
{
	for (u32 word = start / 64; word * 64 < end; word++) {
		for (u64 clean = byte_set_mask(word, start, end) & ~page->dirty.words[word]; clean;
		     clean &= clean - 1) {
			u32 at = word * 64 + __builtin_ctzll(clean);

			if (page->data[at] != page->backing[at])
				rule_broken(
					"stale",
					"it reads %#" PRIx64
					" from L2, but the host, a copy engine or a peer has "
					"written there, and no acquire at system scope followed",
					address + at - start);
		}
	}
}

void cache_access(const struct gpu *gpu, struct cached_page *page, u64 address, u32 size,
		  enum access access)
{
	struct cache *cache = &caches[gpu->index];
	u32 start = address % PAGE_SIZE, end = start + size;

	fill(page, start, end);
	if (access & ACCESS_READ && memcmp(page->data + start, page->backing + start, size) != 0)
		check_freshness(page, address, start, end);
	if (!(access & ACCESS_WRITE))
		return;
	byte_set_add(&page->dirty, start, end);
	page->last_writer = current_packet;
	if (!page->is_dirty) {
		page->is_dirty = true;
		page->next_dirty = cache->dirty;
		cache->dirty = page;
	}
}

/*
 * A GPU may fetch its own memory at any time. This fetches a line at the worst time, which is just
 * before another agent writes it.
 */
static void prefetch(const struct range *range, u64 address)
{
	struct cache *cache = &caches[range->home->index];

	if (cache->prefetches == PREFETCHES_PER_EPOCH)
		return;
	cache->prefetches++;
	fill(cache_page(range->home, range, address), address % PAGE_SIZE, address % PAGE_SIZE + 1);
}

void cache_bypass(const struct gpu *own, const struct range *range, u64 address, u32 size,
		  enum access access)
{
	u32 start = address % PAGE_SIZE;

	for (const struct gpu *gpu = machine.gpus; gpu < machine.gpus + machine.gpu_count; gpu++) {
		const struct cached_page *page =
			gpu == own ? NULL : find(&caches[gpu->index], backing_of(range, address));
		int at = page && page->is_dirty ? byte_set_find(&page->dirty, start, start + size)
						: -1;

		if (at >= 0)
			rule_broken("unreleased",
				    "it %s %#" PRIx64 ", which is still in L2: " PACKET_REF_FORMAT
				    " wrote to that page, and no release at system scope followed",
				    access & ACCESS_WRITE ? "writes" : "reads",
				    address + at - start, PACKET_REF_FIELDS(&page->last_writer));
	}
	if (access & ACCESS_WRITE && range->home && range->home != own)
		prefetch(range, address);
}

static void write_back(struct cached_page *page)
{
	bool exists = !page->user_pages || buffer_host_range_exists((u64)page->backing, PAGE_SIZE);

	for (u32 at = 0; at < PAGE_SIZE && exists; at += 64)
		copy_masked(page->backing + at, page->data + at, page->dirty.words[at / 64]);
	page->dirty = (struct byte_set){ 0 };
}

void cache_write_back(const struct gpu *gpu)
{
	struct cache *cache = &caches[gpu->index];

	for (; cache->dirty; cache->dirty = cache->dirty->next_dirty) {
		write_back(cache->dirty);
		cache->dirty->is_dirty = false;
	}
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void cache_invalidate(const struct gpu *gpu)
{
	caches[gpu->index].epoch++;
	caches[gpu->index].prefetches = 0;
}

static void forget_writers(struct cached_page *page)
{
	order_forget(&page->footprints);
	free(page->xcc_writes);
	page->xcc_writes = NULL;
}

static void evict(struct cached_page *page)
{
	if (page->is_dirty)
		write_back(page);
	page->lines = 0;
	forget_writers(page);
}

void cache_evict(const struct gpu *gpu, u64 start, u64 size)
{
	const struct cache *cache = &caches[gpu->index];
	struct cached_page *page;

	size += start % PAGE_SIZE;
	start -= start % PAGE_SIZE;
	if (size / PAGE_SIZE > cache->count) {
		for (page = cache->all; page; page = page->next) {
			if ((u64)page->backing - start < size)
				evict(page);
		}
		return;
	}
	for (u64 backing = start; backing < start + size; backing += PAGE_SIZE) {
		page = find(cache, (u8 *)backing);
		if (page)
			evict(page);
	}
}

void cache_trim(const struct gpu *gpu)
{
	struct cache *cache = &caches[gpu->index];

	if (cache->count < CAPACITY)
		return;
	cache_write_back(gpu);
	for (struct cached_page *page; (page = cache->all);) {
		cache->all = page->next;
		*bucket_of(cache, page->backing) = NULL;
		forget_writers(page);
		page->next = free_list;
		free_list = page;
	}
	cache->count = 0;
}
