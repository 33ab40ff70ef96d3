/*
 * Each watched region follows the latest work that has touched it. Once the GPU is idle, the watch
 * is armed: it takes a checksum of that work's bytes in each page, and drops the pages that the
 * work has wholly written from the process's page tables. A later access brings such a page back
 * by a minor fault, which no program notices, and /proc/self/pagemap then shows it as present.
 */
#include "host_access.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cell.h"
#include "origin.h"
#include "softgpu/driver/buffer.h"
#include "softgpu/driver/interpose.h"
#include "softgpu/driver/vm.h"
#include "softgpu/host.h"
#include "softgpu/queue/worker.h"
#include "totals.h"

enum {
	/*
	 * How long the host waits for work to start, and to end. Work that does not start within
	 * the first limit may itself be waiting for the host.
	 */
	START_TIMEOUT_NS = 200 * NS_PER_MS,
	RUN_TIMEOUT_NS = 2 * NS_PER_S,
	POLL_INTERVAL_NS = NS_PER_MS,
	PAGE_DWORDS = PAGE_SIZE / sizeof(u32),
	/* A read fault also maps up to this many neighbors (Linux, fault_around_bytes). */
	FAULT_AROUND = 16,
	/* To bound the cost, only this many pages at each end of the work's are looked at. */
	END_PAGES = 256,
	/* Linux, admin-guide/mm/pagemap.rst. */
	PAGEMAP_PRESENT = 63
};

/* In a page of managed memory, the marks hold for no work any more. */
#define WRITTEN_BY_ANYONE UINT32_MAX

struct watch {
	struct region *region;
	/* The work has touched the pages from `first` up to `end`. */
	_Atomic u32 work;
	_Atomic u64 first, end;
	_Atomic enum {
		IDLE,
		TOUCHED,
		ARMED
	} state;
	/* Links the watches that are not idle. */
	struct watch *next_active;
	/* The host's address of the region's origin. */
	u8 *memory;
	/* True if the pages are shared, so that they can be dropped without losing their data. */
	bool can_drop;
	/* Links the watches of managed memory. `for_child` is a copy of that during a fork. */
	struct watch *next_managed, **previous_managed;
	void *for_child;
	struct watched_page {
		u32 checksum;
		bool all_written, dropped;
		/* For managed memory, the work that was the first to touch the page, or 0. */
		_Atomic u32 first_user;
	} pages[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static struct watch *_Atomic active, *managed;
static atomic_uint watched;
/* The number of dispatches and copies that are running. Watches are armed only while it is 0. */
static unsigned int running;
static u64 idle_since_ns;
/* Work that did not end in time. Later work may be queued behind it, and so is not waited for. */
static const struct work *stuck;
static struct clock before_wait;

static u64 dword_count(const struct region *region)
{
	return DIV_ROUND_UP(region->allocation.base + region->allocation.size - region->origin, 4);
}

static u64 page_count(const struct region *region)
{
	return DIV_ROUND_UP(dword_count(region), PAGE_DWORDS);
}

/* Replaces new, private pages with shared ones. The driver's mmap would take that for a free. */
static bool make_shared(void *memory, size_t size)
{
	if (NEXT(mmap)(memory, size, PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
		host_abort("out of host memory");
	madvise(memory, size, MADV_NOHUGEPAGE);
	return true;
}

void host_watch(struct region *region)
{
	const enum femur_tool_memory kind = region->allocation.kind;
	struct tlb tlb = { .gpu = &machine.gpus[0] };
	const struct range *range = NULL;
	struct watch *watch;

	while (tlb.gpu < machine.gpus + machine.gpu_count &&
	       !(range = vm_walk(&tlb, region->origin, ACCESS_READ)))
		tlb.gpu++;
	if (!range) {
		free(region->marks);
		region->marks = NULL;
		return;
	}
	watch = host_allocate_small(sizeof(*watch) + page_count(region) * sizeof(*watch->pages));
	watch->region = region;
	region->in_place = region_borrows_pages(region) && !range->to_host;
	watch->memory = (u8 *)(region->origin + range->to_host);
	if (!region_borrows_pages(region) && !range->to_host)
		watch->can_drop = make_shared(watch->memory, page_count(region) * PAGE_SIZE);
	region->watch = watch;
	watched++;
	if (kind != FEMUR_TOOL_MANAGED_MEMORY || !watch->can_drop)
		return;
	pthread_mutex_lock(&lock);
	if ((watch->next_managed = managed))
		managed->previous_managed = &watch->next_managed;
	*(watch->previous_managed = &managed) = watch;
	pthread_mutex_unlock(&lock);
}

bool host_watches_any(void)
{
	return watched;
}

/* Returns a mask of the bytes that the cell's access, if it is a plain one of the work, has used.
 */
static u32 used_bytes(u64 cell, u32 work)
{
	const u32 bytes =
		cell_work(cell) == work && cell_class(cell) <= CLASS_SUM ? cell_bytes(cell) : 0;

	return (bytes * 0x204081 & 0x1010101) * 0xff;
}

/* The host may update the target of an atomic, with an atomic of its own. */
static u32 checksum(const struct watch *watch, u64 page, bool *out_all_written)
{
	const struct region *region = watch->region;
	const u64 end = MIN((page + 1) * PAGE_DWORDS, dword_count(region));
	const u32 work = watch->work;
	u32 sum = 0, unwritten = 0;

	*out_all_written = false;
	if (page - watch->first >= END_PAGES && watch->end - page > END_PAGES)
		return 0;
	for (u64 i = page * PAGE_DWORDS; i < end; i++) {
		const u64 writer = region->writers[i];
		const u32 written = cell_class(writer) == CLASS_SUM ? 0 : used_bytes(writer, work);
		const u32 used = written | used_bytes(region->readers[i], work);

		/* The allocation may end within its last dword. */
		unwritten |= i + 1 == dword_count(region) && region->allocation.size % 4 ? !written
											 : ~written;
		if (used)
			sum = (sum ^ sum >> 15 ^ (((const u32 *)watch->memory)[i] & used)) *
			      0x9e3779b1;
	}
	*out_all_written = !unwritten;
	return sum;
}

/* A page is left alone if a rightful access to a neighbor could bring it back. */
static void drop_written(struct watch *watch, u64 first, u64 end)
{
	first += first ? FAULT_AROUND : 0;
	end -= end < page_count(watch->region) ? MIN(end, FAULT_AROUND) : 0;
	if (first >= end ||
	    madvise(watch->memory + first * PAGE_SIZE, (end - first) * PAGE_SIZE, MADV_DONTNEED))
		return;
	for (u64 page = first; page < end; page++)
		watch->pages[page].dropped = true;
}

/* The program may have unmapped memory that is still registered. */
static bool still_exists(const struct watch *watch)
{
	const u64 skew = (u64)watch->memory % PAGE_SIZE;

	return watch->can_drop || buffer_host_range_exists((u64)watch->memory - skew,
							   skew + dword_count(watch->region) * 4);
}

/* Returns the watch's work if the host, with that clock, has no right to its bytes. */
static const struct work *unawaited_work(const struct watch *watch, const struct clock *host)
{
	const struct work *work = work_unordered(watch->work, host);

	return work && !watch->region->shared && still_exists(watch) ? work : NULL;
}

/* The caller holds the lock, here and for the functions up to `deactivate`. */
static void arm(struct watch *watch)
{
	u64 run_start = watch->first;

	for (u64 page = watch->first; page < watch->end; page++) {
		watch->pages[page].checksum =
			checksum(watch, page, &watch->pages[page].all_written);
		watch->pages[page].dropped = false;
	}
	for (u64 page = watch->first; page <= watch->end && watch->can_drop; page++) {
		if (page < watch->end && watch->pages[page].all_written)
			continue;
		drop_written(watch, run_start, page);
		run_start = page + 1;
	}
	watch->state = ARMED;
}

/* Returns the first dropped page that is back, or the end of the watch's pages. */
static u64 find_touched(const struct watch *watch)
{
	u64 page = watch->first, entries[512];
	int pagemap;

	while (page < watch->end && !watch->pages[page].dropped)
		page++;
	if (page == watch->end)
		return page;
	pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	for (u64 i = 0; page < watch->end; page++, i = (i + 1) % ARRAY_SIZE(entries)) {
		const size_t size = MIN(watch->end - page, ARRAY_SIZE(entries)) * sizeof(u64);

		if (!i &&
		    pread(pagemap, entries, size,
			  ((u64)watch->memory / PAGE_SIZE + page) * sizeof(u64)) != (ssize_t)size) {
			totals_switch_off(CHECK_HOST_READS);
			page = watch->end;
			break;
		}
		if (watch->pages[page].dropped && flag(entries[i], PAGEMAP_PRESENT))
			break;
	}
	if (pagemap >= 0)
		close(pagemap);
	return page;
}

static void inspect(const struct watch *watch, const struct clock *host)
{
	const struct work *work = watch->state == ARMED ? unawaited_work(watch, host) : NULL;
	const u64 touched = work ? find_touched(watch) : 0;
	u64 changed = watch->first;
	struct location location;

	if (!work)
		return;
	while (changed < watch->end &&
	       checksum(watch, changed, &(bool){ 0 }) == watch->pages[changed].checksum)
		changed++;
	location = (struct location){ .name = "the call that submitted the work",
				      .trace = &work->trace };
	if (MIN(touched, changed) == watch->end ||
	    !report_begin("missing synchronization", &location))
		return;
	report_text("the host %s memory that work uses, without having waited for that work",
		    changed < watch->end ? "writes" : "reads");
	report_location(&location);
	work_report(work, "used");
	region_report(
		watch->region,
		MAX(watch->region->origin + (changed < watch->end ? changed : touched) * PAGE_SIZE,
		    watch->region->allocation.base),
		1);
	report_end();
}

static void deactivate(struct watch *watch)
{
	struct watch *before = active;

	if (watch->state == IDLE)
		return;
	watch->state = IDLE;
	if (before == watch) {
		active = watch->next_active;
		return;
	}
	while (before->next_active != watch)
		before = before->next_active;
	before->next_active = watch->next_active;
}

static void inspect_now(const struct watch *watch)
{
	const struct clock host = work_clock(NULL);

	inspect(watch, &host);
}

void host_unwatch(struct region *region)
{
	struct watch *watch = region->watch;

	pthread_mutex_lock(&lock);
	inspect_now(watch);
	deactivate(watch);
	if (watch->previous_managed && (*watch->previous_managed = watch->next_managed))
		watch->next_managed->previous_managed = watch->previous_managed;
	watch->previous_managed = NULL;
	watch->region = NULL;
	watched--;
	pthread_mutex_unlock(&lock);
}

/* The caller holds the lock. */
static void inspect_all(void)
{
	for (struct watch *watch = active, *next; watch; watch = next) {
		next = watch->next_active;
		if (watch->state == ARMED) {
			inspect_now(watch);
			deactivate(watch);
		}
	}
}

void host_forget_accesses(void)
{
	if (active)
		host_finish();
}

void host_finish(void)
{
	pthread_mutex_lock(&lock);
	inspect_all();
	pthread_mutex_unlock(&lock);
}

void host_begin_wait(void)
{
	pthread_mutex_lock(&lock);
	if (active)
		before_wait = work_clock(NULL);
}

void host_end_wait(void)
{
	const struct clock host = active ? work_clock(NULL) : before_wait;

	for (struct watch *watch = active, *next; watch; watch = next) {
		next = watch->next_active;
		if (watch->state == ARMED && !work_unordered(watch->work, &host)) {
			inspect(watch, &before_wait);
			deactivate(watch);
		}
	}
	pthread_mutex_unlock(&lock);
}

void host_begin_gpu_work(void)
{
	pthread_mutex_lock(&lock);
	running++;
	pthread_mutex_unlock(&lock);
}

/* Work of many parts is armed only after the last, since arming goes over all of its pages. */
static void arm_all(void)
{
	const struct clock host = work_clock(NULL);

	for (struct watch *watch = active, *next; watch; watch = next) {
		const struct work *work =
			watch->state == TOUCHED ? unawaited_work(watch, &host) : NULL;

		next = watch->next_active;
		if (work && !work->parts)
			arm(watch);
		else if (!work && watch->state == TOUCHED)
			deactivate(watch);
	}
}

void host_end_gpu_work(struct work *work, bool part_ends)
{
	pthread_mutex_lock(&lock);
	work->parts -= part_ends;
	if (!--running && active)
		arm_all();
	idle_since_ns = host_now_ns();
	pthread_mutex_unlock(&lock);
	pthread_cond_broadcast(&ended);
}

/*
 * The host's writes cannot be seen, so a page of managed memory counts as unwritten only for the
 * work that is the first of all to touch it. A page that is swapped out is not in memory either,
 * but is unlikely to be all zeros.
 */
static void settle_marks(struct watch *watch, u64 page, u32 work)
{
	static const u8 zeros[PAGE_SIZE];
	const struct region *region = watch->region;
	u8 *memory = watch->memory + page * PAGE_SIZE, in_memory = 1;

	if (!watch->pages[page].first_user && work && watch->can_drop &&
	    !mincore(memory, PAGE_SIZE, &in_memory) && !flag(in_memory, 0) &&
	    !memcmp(memory, zeros, PAGE_SIZE)) {
		watch->pages[page].first_user = work;
		return;
	}
	for (u64 i = page * PAGE_DWORDS; i < MIN((page + 1) * PAGE_DWORDS, dword_count(region));
	     i++)
		region->marks[i] = MARK_DEFINED;
	watch->pages[page].first_user = WRITTEN_BY_ANYONE;
}

/* Marks that work has left there would go stale as soon as the host wrote the page. */
static bool has_settled(const struct watch *watch, u64 page, u32 work)
{
	const u32 user = watch->pages[page].first_user;

	return user == WRITTEN_BY_ANYONE || (work && user == work);
}

static void extend(struct watch *watch, u64 first, u64 end, u32 work)
{
	if (watch->state == ARMED)
		inspect_now(watch);
	if (watch->state == IDLE) {
		watch->next_active = active;
		active = watch;
	}
	if (watch->state == TOUCHED) {
		first = MIN(first, watch->first);
		end = MAX(end, watch->end);
		work = MAX(work, watch->work);
	}
	watch->first = first;
	watch->end = end;
	watch->work = work;
	watch->state = TOUCHED;
}

void host_note_access(struct region *region, u64 address, u64 size, const struct work *work)
{
	struct watch *watch = region->watch;
	const u64 first = (address - region->origin) / PAGE_SIZE,
		  end = DIV_ROUND_UP(address + size - region->origin, PAGE_SIZE);
	const u32 id = work->id;
	bool known = watch->state == TOUCHED && watch->work >= id && watch->first <= first &&
		     watch->end >= end;

	for (u64 page = first; page < end && region->marks && known; page++)
		known = has_settled(watch, page, id);
	if (known)
		return;
	pthread_mutex_lock(&lock);
	if (watch->region)
		extend(watch, first, end, id);
	for (u64 page = first; page < end && region->marks && watch->region; page++) {
		if (!has_settled(watch, page, id))
			settle_marks(watch, page, id);
	}
	pthread_mutex_unlock(&lock);
}

void host_let_work_end(const struct work *work)
{
	u64 start;

	if (work->on_private_stream || !watched)
		return;
	start = host_now_ns();
	worker_poll_now();
	pthread_mutex_lock(&lock);
	if (stuck && !stuck->parts)
		stuck = NULL;
	while (work->parts && !stuck) {
		struct timespec deadline = host_deadline(POLL_INTERVAL_NS);
		u64 now = host_now_ns();

		if (work->uses_flags || work->order_unknown || now - start > RUN_TIMEOUT_NS ||
		    (!running && now - MAX(start, idle_since_ns) > START_TIMEOUT_NS))
			stuck = work;
		else
			pthread_cond_clockwait(&ended, &lock, CLOCK_MONOTONIC, &deadline);
	}
	pthread_mutex_unlock(&lock);
}

/* A child of fork has managed memory of its own, so it gets a copy in place of the shared pages. */
static void copy_for_child(void)
{
	pthread_mutex_lock(&lock);
	inspect_all();
	for (struct watch *watch = managed; watch; watch = watch->next_managed) {
		const size_t size = page_count(watch->region) * PAGE_SIZE;

		watch->for_child = memcpy(host_allocate(size), watch->memory, size);
	}
}

static void end_fork(bool in_child)
{
	for (struct watch *watch = managed; watch; watch = watch->next_managed) {
		const size_t size = page_count(watch->region) * PAGE_SIZE;

		if (in_child)
			mremap(watch->for_child, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
			       watch->memory);
		else
			munmap(watch->for_child, size);
	}
	if (in_child)
		active = managed = NULL;
	pthread_mutex_unlock(&lock);
}

static void end_fork_in_parent(void)
{
	end_fork(false);
}

static void end_fork_in_child(void)
{
	end_fork(true);
}

void host_access_start(void)
{
	pthread_atfork(copy_for_child, end_fork_in_parent, end_fork_in_child);
}
