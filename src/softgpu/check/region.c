#include "region.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "softgpu/driver/vm.h"
#include "softgpu/host.h"

enum {
	/*
	 * This many freed allocations keep their addresses reserved, so that a use after free is
	 * found.
	 */
	QUARANTINE = 4096,
	NEAR_BYTES = 1 << 20,
	RECENT_SPANS = 8
};

/* Guards the lists. Workers take it, so nothing may wait for the GPU while holding it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/*
 * The regions are sorted from the highest address down, which is the order in which mmap gives them
 * out.
 */
static struct region **regions;
static size_t count, capacity;
static struct region *quarantine[QUARANTINE];
static size_t quarantined;
/* Counts the changes to the list of regions. */
static _Atomic u64 epoch = 1;
static atomic_uint on_host;

/*
 * Each thread's cache of recent lookups. A span is a region's pages, or the gap between two
 * regions.
 */
static _Thread_local struct {
	u64 epoch;
	unsigned int victim;
	struct span {
		u64 start, size;
		struct region *region;
	} spans[RECENT_SPANS];
} recent __attribute__((tls_model("initial-exec")));

/*
 * Returns the index of the first region that starts at or below the address. The caller holds the
 * lock.
 */
static size_t search(u64 address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (regions[middle]->start > address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct span span_at(u64 address)
{
	size_t i = search(address);
	u64 start = i < count ? regions[i]->end : 0;

	if (address < start)
		return (struct span){ regions[i]->start, start - regions[i]->start, regions[i] };
	return (struct span){ start, (i ? regions[i - 1]->start : UINT64_MAX) - start, NULL };
}

struct region *region_find(u64 address)
{
	struct span found;

	if (recent.epoch != epoch) {
		recent.epoch = epoch;
		memset(recent.spans, 0, sizeof(recent.spans));
	}
	for (const struct span *span = recent.spans; span < recent.spans + RECENT_SPANS; span++) {
		if (address - span->start < span->size)
			return span->region;
	}
	pthread_mutex_lock(&lock);
	found = span_at(address);
	pthread_mutex_unlock(&lock);
	recent.spans[recent.victim++ % RECENT_SPANS] = found;
	return found.region;
}

struct region *region_near(u64 address)
{
	struct region *best = NULL;
	u64 least = NEAR_BYTES;
	size_t i;

	pthread_mutex_lock(&lock);
	i = search(address);
	if (i < count && address - MIN(address, regions[i]->end) < least) {
		best = regions[i];
		least = address - MIN(address, best->end);
	}
	if (i && regions[i - 1]->start - address < least)
		best = regions[i - 1];
	pthread_mutex_unlock(&lock);
	return best;
}

bool region_any_on_host(void)
{
	return on_host;
}

static void unlist(size_t i)
{
	memmove(&regions[i], &regions[i + 1], (--count - i) * sizeof(struct region *));
	epoch++;
}

static void drop_cells(struct region *region)
{
	free(region->marks);
	free(region->writers);
	free(region->readers);
	free(region->pages);
}

/*
 * The caller holds the lock. An old region that overlaps the new one must have been unmapped
 * without our knowledge. It leaves the list but is not freed, since a worker may still be using it.
 */
static void insert(struct region *region)
{
	size_t i = search(region->end - 1);

	while (i < count && regions[i]->end > region->start)
		unlist(i);
	if (count == capacity) {
		capacity = MAX(2 * capacity, 64);
		regions = reallocarray(regions, capacity, sizeof(struct region *));
		if (!regions)
			host_abort("out of host memory");
	}
	memmove(&regions[i + 1], &regions[i], (count++ - i) * sizeof(struct region *));
	regions[i] = region;
	epoch++;
}

struct region *region_allocate(const void *base, size_t size, enum femur_tool_memory kind,
			       const char *name)
{
	struct region *region = host_allocate_small(sizeof(*region));
	const struct gpu *home = vm_home_of((u64)base);
	u64 dwords;

	region->allocation = (struct allocation){ .base = (u64)base, .size = size, .kind = kind };
	snprintf(region->allocation.name, sizeof(region->allocation.name), "%s", name ? name : "");
	stack_trace_take(&region->allocation.allocated);
	region->start = (u64)base / PAGE_SIZE * PAGE_SIZE;
	region->end = DIV_ROUND_UP((u64)base + MAX(size, 1), PAGE_SIZE) * PAGE_SIZE;
	dwords = (region->end - region->start) / sizeof(u32);
	region->writers = host_allocate_small(dwords * sizeof(u32));
	region->readers = host_allocate_small(dwords * sizeof(u32));
	if (home && !home->large_bar)
		region->marks = host_allocate_small(dwords * sizeof(u16));
	on_host += region_on_host(region);
	pthread_mutex_lock(&lock);
	insert(region);
	pthread_mutex_unlock(&lock);
	return region;
}

void region_share(const void *base)
{
	struct region *region = region_find((u64)base);

	if (region)
		region->shared = true;
}

struct region *region_free(const void *base, const struct femur_tool_stream *stream)
{
	struct region *region = region_find((u64)base);

	if (!region || region->freed)
		return NULL;
	region->freed_after = work_clock(stream);
	stack_trace_take(&region->freed_at);
	region->freed = true;
	on_host -= region_on_host(region);
	return region;
}

static void release(struct region *region)
{
	size_t i;
	bool listed;

	pthread_mutex_lock(&lock);
	i = search(region->start);
	listed = i < count && regions[i] == region;
	if (listed)
		unlist(i);
	pthread_mutex_unlock(&lock);
	if (listed)
		munmap((void *)region->start, region->end - region->start);
	vm_shoot_down_tlbs();
	free(region);
}

/* The pages have left every TLB by now, so no worker is using the region's arrays. */
bool region_keeps_addresses(u64 start, u64 size)
{
	struct region *region, *oldest;

	pthread_mutex_lock(&lock);
	region = span_at(start).region;
	pthread_mutex_unlock(&lock);
	if (!region || region->start != start || !region->freed || region->unmapped ||
	    mmap((void *)start, region->end - start, PROT_NONE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
		return false;
	region->unmapped = true;
	drop_cells(region);
	if (start + size > region->end)
		munmap((void *)region->end, start + size - region->end);

	pthread_mutex_lock(&lock);
	oldest = quarantine[quarantined % QUARANTINE];
	quarantine[quarantined++ % QUARANTINE] = region;
	pthread_mutex_unlock(&lock);
	if (oldest)
		release(oldest);
	return true;
}

static void describe(const struct allocation *allocation)
{
	static const char *const kinds[] = {
		[FEMUR_TOOL_DEVICE_MEMORY] = "device memory",
		[FEMUR_TOOL_POOL_MEMORY] = "pooled memory",
		[FEMUR_TOOL_GRAPH_MEMORY] = "a graph's memory",
		[FEMUR_TOOL_MAPPED_MEMORY] = "the mapping of ",
		[FEMUR_TOOL_PINNED_MEMORY] = "pinned memory",
		[FEMUR_TOOL_MANAGED_MEMORY] = "managed memory",
	};

	report_text("%" PRIu64 " bytes of %s%s, allocated at ", allocation->size,
		    kinds[allocation->kind], allocation->name);
	report_stack_trace(&allocation->allocated);
}

void allocation_report(const struct allocation *allocation, u64 address, u64 size)
{
	u64 end = allocation->base + allocation->size;

	report_text("\n  %#" PRIx64 " is ", address);
	if (address < allocation->base)
		report_text("%" PRIu64 " bytes before ", allocation->base - address);
	else if (address >= end)
		report_text("%" PRIu64 " bytes after ", address - end);
	else if (size > end - address)
		report_text("%" PRIu64 " bytes before the end of ", end - address);
	else
		report_text("%" PRIu64 " bytes into ", address - allocation->base);
	describe(allocation);
}

void region_report(const struct region *region, u64 address, u64 size)
{
	if (!region) {
		report_text("\n  %#" PRIx64 " is near no allocation", address);
		return;
	}
	allocation_report(&region->allocation, address, size);
	if (region->freed) {
		report_text("\n  it was freed at ");
		report_stack_trace(&region->freed_at);
	}
}

void region_report_leaks(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < count; i++) {
		const struct allocation *allocation = &regions[i]->allocation;

		if (regions[i]->freed || allocation->kind == FEMUR_TOOL_GRAPH_MEMORY ||
		    !report_begin("leak", &(struct location){ .trace = &allocation->allocated }))
			continue;
		describe(allocation);
		report_end();
	}
	pthread_mutex_unlock(&lock);
}
