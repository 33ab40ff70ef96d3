#include "region.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "softgpu/driver/interpose.h"
#include "softgpu/driver/vm.h"
#include "softgpu/host.h"
#include "totals.h"

enum {
	/*
	 * This many freed allocations keep their addresses reserved, so that a use after free is
	 * found.
	 */
	QUARANTINE = 4096,
	NEAR_BYTES = 1 << 20,
	/* An allocation of over 256 MiB is often a workspace that is sparsely used. */
	FEWEST_HUGE_CELLS = 1 << 20,
	MOST_HUGE_CELLS = 1 << 26,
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

static void unlist(size_t i)
{
	memmove(&regions[i], &regions[i + 1], (--count - i) * sizeof(struct region *));
	epoch++;
}

static bool is_device_allocation(enum femur_tool_memory kind)
{
	return kind <= FEMUR_TOOL_MAPPED_MEMORY || kind == FEMUR_TOOL_KERNEL_HEAP;
}

/* The host could write device memory unseen through a large BAR, or on an APU. */
static bool has_marks(u64 base, enum femur_tool_memory kind)
{
	const struct gpu *home;

	if (!is_device_allocation(kind))
		return kind == FEMUR_TOOL_MANAGED_MEMORY;
	home = vm_home_of(base);
	if (home && !home->large_bar)
		return true;
	totals_switch_off(CHECK_UNWRITTEN);
	return false;
}

/*
 * Kernels manage their heap with locks of their own. Newlib's lock has a race on purpose, and each
 * of GCC's OpenMP kernels rewrites libgomp's settings.
 */
static bool has_cells(enum femur_tool_memory kind, const char *name)
{
	if (kind == FEMUR_TOOL_VARIABLE)
		return !fnmatch("!(__*|gomp_*)", name, FNM_EXTMATCH);
	return kind != FEMUR_TOOL_KERNEL_HEAP;
}

/* A kernel that streams through memory would spend much of its time on faults of small pages. */
static u64 *allocate_cells(u64 dwords)
{
	u64 *cells = host_allocate_small(dwords * sizeof(u64));

	if (dwords >= FEWEST_HUGE_CELLS && dwords <= MOST_HUGE_CELLS)
		madvise((void *)((u64)cells & -PAGE_SIZE), dwords * sizeof(u64), MADV_HUGEPAGE);
	return cells;
}

struct region *region_create(u64 base, u64 size, enum femur_tool_memory kind, const char *name,
			     bool padded)
{
	struct region *region = host_allocate_small(sizeof(*region));
	const u64 end = base + MAX(size, 1), dwords = DIV_ROUND_UP(end, 4) - base / 4;

	region->allocation = (struct allocation){ .base = base, .size = size, .kind = kind };
	snprintf(region->allocation.name, sizeof(region->allocation.name), "%s", name ? name : "");
	if (kind != FEMUR_TOOL_VARIABLE)
		stack_trace_take(&region->allocation.allocated);
	region->start = padded && kind != FEMUR_TOOL_VARIABLE ? base - base % PAGE_SIZE : base;
	region->end = padded ? DIV_ROUND_UP(end, PAGE_SIZE) * PAGE_SIZE : end;
	region->origin = base - base % 4;
	region->only_registration = padded && kind == FEMUR_TOOL_REGISTERED_MEMORY;
	if (has_cells(kind, name)) {
		region->writers = allocate_cells(dwords);
		region->readers = allocate_cells(dwords);
	}
	if (has_marks(base, kind))
		region->marks = host_allocate_small(dwords * sizeof(u16));
	if (kind == FEMUR_TOOL_POOL_MEMORY || kind == FEMUR_TOOL_GRAPH_MEMORY)
		region->users = host_allocate_small(sizeof(*region->users));
	return region;
}

static u64 end_of(const struct region *region)
{
	return region->allocation.base + region->allocation.size;
}

/*
 * Divides the padding between two regions that share a page. Returns false if their own bytes
 * overlap.
 */
static bool share_page(struct region *one, struct region *other)
{
	struct region *lower = one->allocation.base < other->allocation.base ? one : other;
	struct region *upper = lower == one ? other : one;

	if (end_of(lower) > upper->allocation.base)
		return false;
	lower->end = upper->start = upper->allocation.base;
	return true;
}

/*
 * An old region that has been unmapped without our knowledge leaves the list, but is not freed,
 * since a worker may still be using it.
 */
void region_insert(struct region *region)
{
	static bool some_overlap;
	bool overlaps = false;
	size_t i;

	pthread_mutex_lock(&lock);
	/* The padding might hold memory that has no region. */
	if (some_overlap && region->allocation.kind == FEMUR_TOOL_REGISTERED_MEMORY) {
		region->start = region->allocation.base;
		region->end = end_of(region);
		region->only_registration = false;
	}
	for (i = search(region->end - 1); i < count && regions[i]->end > region->start;) {
		const bool neighbor = !regions[i]->freed && region_borrows_pages(regions[i]) &&
				      region_borrows_pages(region);

		if (neighbor && share_page(regions[i], region)) {
			i++;
		} else {
			overlaps |= neighbor;
			unlist(i);
		}
	}
	some_overlap |= overlaps;
	if (count == capacity) {
		capacity = MAX(2 * capacity, 64);
		regions = reallocarray(regions, capacity, sizeof(struct region *));
		if (!regions)
			host_abort("out of host memory");
	}
	if (!overlaps) {
		i = search(region->start);
		memmove(&regions[i + 1], &regions[i], (count++ - i) * sizeof(struct region *));
		regions[i] = region;
	}
	epoch++;
	pthread_mutex_unlock(&lock);
}

void region_share(const void *base)
{
	struct region *region = region_find((u64)base);

	if (region) {
		region->shared = true;
		totals_switch_off(CHECK_UNWRITTEN);
	}
}

void region_reuse(const void *base)
{
	struct region *region = region_find((u64)base);

	if (region && !region->unmapped)
		region->freed = false;
}

/* OpenMP frees a block by its start, which may lie some bytes before the mapped data. */
struct region *region_live_at(const void *base)
{
	struct region *region = region_find((u64)base);

	return region && !region->freed &&
			       (!region_borrows_pages(region) ||
				region->allocation.base == (u64)base)
		       ? region
		       : NULL;
}

/* Returns whether the region was on the list. */
static bool take_off_list(const struct region *region)
{
	size_t i;
	bool listed;

	pthread_mutex_lock(&lock);
	i = search(region->start);
	listed = i < count && regions[i] == region;
	if (listed)
		unlist(i);
	pthread_mutex_unlock(&lock);
	return listed;
}

/* Frees the arrays of a region that no worker uses any more, and puts the rest into quarantine. */
static void retire(struct region *region)
{
	struct region *oldest;

	free(region->marks);
	free(region->writers);
	free(region->readers);
	free(region->users);
	free(region->watch);
	pthread_mutex_lock(&lock);
	oldest = quarantine[quarantined % QUARANTINE];
	quarantine[quarantined++ % QUARANTINE] = region;
	pthread_mutex_unlock(&lock);
	if (!oldest)
		return;
	if (take_off_list(oldest) && oldest->reserved_size)
		NEXT(munmap)((void *)oldest->reserved_start, oldest->reserved_size);
	vm_shoot_down_tlbs();
	free(oldest);
}

static void unmap_and_retire(struct region *region)
{
	region->unmapped = true;
	vm_shoot_down_tlbs();
	retire(region);
}

/* Work that has run already cannot find the free, so the free looks for such work. */
static void check_users(const struct region *region)
{
	const struct location location = { .name = "a free in a stream's order",
					   .trace = &region->freed_at };

	for (int i = 0; i < CLOCK_STREAMS; i++) {
		const struct work *user =
			work_unordered(region->users->after[i], &region->freed_after);

		if (!user || !report_begin("use after free", &location))
			continue;
		report_text("memory is freed, and nothing orders the free after its use");
		report_location(&location);
		work_report(user, "used");
		allocation_report(&region->allocation, region->allocation.base, 1);
		report_end();
	}
}

void region_free(struct region *region, const struct femur_tool_stream *stream)
{
	region->freed_after = work_clock(stream);
	stack_trace_take(&region->freed_at);
	region->freed = true;
	if (stream && region->users)
		check_users(region);
	if (region_borrows_pages(region))
		unmap_and_retire(region);
}

/* Returns the highest region that has a byte from `start` up to `end`, or NULL. */
static struct region *highest_within(u64 start, u64 end)
{
	struct region *region;
	size_t i;

	pthread_mutex_lock(&lock);
	i = search(end - 1);
	region = start < end && i < count && regions[i]->end > start ? regions[i] : NULL;
	pthread_mutex_unlock(&lock);
	return region;
}

void region_free_range(u64 start, u64 size, bool forgets)
{
	u64 end = start + size;

	for (struct region *region; (region = highest_within(start, end));) {
		end = region->start;
		if (!region->freed)
			region_free(region, NULL);
		if (forgets && take_off_list(region) && !region->unmapped)
			unmap_and_retire(region);
	}
}

/*
 * The pages have left every TLB by now, so no worker is using the region's arrays. The addresses of
 * virtual memory belong to the program's reservation.
 */
bool region_keeps_addresses(u64 start, u64 size)
{
	struct region *region = highest_within(start, start + size);

	if (!region || !region->freed || region->reserved_size || region->in_place ||
	    region->allocation.kind == FEMUR_TOOL_VIRTUAL_MEMORY || region->start < start ||
	    mmap((void *)start, size, PROT_NONE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
		return false;
	region->reserved_start = start;
	region->reserved_size = size;
	if (!region->unmapped) {
		region->unmapped = true;
		retire(region);
	}
	return true;
}

static void describe(const struct allocation *allocation)
{
	static const char *const kinds[] = {
		[FEMUR_TOOL_DEVICE_MEMORY] = "device memory",
		[FEMUR_TOOL_POOL_MEMORY] = "pooled memory",
		[FEMUR_TOOL_GRAPH_MEMORY] = "a graph's memory",
		[FEMUR_TOOL_MAPPED_MEMORY] = "the mapping of ",
		[FEMUR_TOOL_VIRTUAL_MEMORY] = "virtual memory",
		[FEMUR_TOOL_KERNEL_HEAP] = "the kernels' heap",
		[FEMUR_TOOL_VARIABLE] = "the variable ",
		[FEMUR_TOOL_REGISTERED_MEMORY] = "registered memory",
		[FEMUR_TOOL_MANAGED_VARIABLE] = "a managed variable",
		[FEMUR_TOOL_PINNED_MEMORY] = "pinned memory",
		[FEMUR_TOOL_MANAGED_MEMORY] = "managed memory",
	};

	report_text("%" PRIu64 " bytes of %s%s", allocation->size, kinds[allocation->kind],
		    allocation->name);
	if (allocation->kind == FEMUR_TOOL_KERNEL_HEAP || allocation->kind == FEMUR_TOOL_VARIABLE ||
	    allocation->kind == FEMUR_TOOL_MANAGED_VARIABLE)
		return;
	report_text(", allocated at ");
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
	if (region->freed && region->allocation.kind == FEMUR_TOOL_KERNEL_HEAP) {
		report_text("\n  a kernel has freed it");
	} else if (region->freed) {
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
		    allocation->kind == FEMUR_TOOL_KERNEL_HEAP ||
		    region_borrows_pages(regions[i]) ||
		    !report_begin("leak", &(struct location){ .trace = &allocation->allocated }))
			continue;
		describe(allocation);
		report_end();
	}
	pthread_mutex_unlock(&lock);
}
