#include "guard.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "softgpu/driver/vm.h"
#include "softgpu/host.h"
#include "softgpu/queue/worker.h"

enum {
	OPEN = PROT_READ | PROT_WRITE,
	/*
	 * How long the host waits for work to start, and to end. Work that does not start within
	 * the first limit may itself be waiting for the host.
	 */
	START_TIMEOUT_NS = 200 * NS_PER_MS,
	RUN_TIMEOUT_NS = 2 * NS_PER_S,
	POLL_INTERVAL_NS = NS_PER_MS,
	/*
	 * This bit of a page fault's error code marks a write (Intel SDM, "Page-Fault Exceptions").
	 */
	FAULT_WRITES = 2
};

struct guarded_page {
	/* The ids of the latest work that has written and read the page, or 0. */
	u32 writer, reader;
	/* The PROT_ bits that the page now lacks. */
	u8 denied;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
/* The list of regions that have a page with a writer or a reader. */
static struct region *touched;
/* The number of dispatches and copies that are running. Pages are protected only while it is 0. */
static unsigned int running;
static u64 idle_since_ns;
/* Work that did not end in time. Later work may be queued behind it, and so is not waited for. */
static const struct work *stuck;
static struct sigaction previous_action;

static u64 page_count(const struct region *region)
{
	return (region->end - region->start) / PAGE_SIZE;
}

void guard_prepare(struct region *region)
{
	region->pages = host_allocate_small(page_count(region) * sizeof(*region->pages));
}

/*
 * Returns the PROT_ bits that the host must not have for the page. It first forgets the work that
 * the host has waited for.
 */
static u8 to_deny(struct guarded_page *page, const struct clock *host)
{
	if (page->writer && !work_unordered(page->writer, host))
		page->writer = 0;
	if (page->reader && !work_unordered(page->reader, host))
		page->reader = 0;
	return page->writer ? OPEN : page->reader ? PROT_WRITE : 0;
}

/*
 * Protects the region's pages against a host with that clock, or unprotects them all if the clock
 * is NULL. Returns whether any page is protected. The caller holds the lock, here and for
 * protect_all.
 */
static bool protect(struct region *region, const struct clock *host)
{
	const u64 count = page_count(region);
	bool any = false;

	for (u64 first = 0, end; first < count; first = end) {
		u8 denied = host ? to_deny(&region->pages[first], host) : 0;
		bool changes = false;

		for (end = first;
		     end < count && (!host || to_deny(&region->pages[end], host) == denied);
		     end++) {
			changes |= region->pages[end].denied != denied;
			region->pages[end].denied = denied;
		}
		if (changes)
			mprotect((void *)(region->start + first * PAGE_SIZE),
				 (end - first) * PAGE_SIZE, OPEN & ~denied);
		any |= denied;
	}
	return any;
}

static void handle_segfault(int number, siginfo_t *info, void *context);

/* If the program has installed a handler of its own, it would take our faults for real ones. */
static bool handles_segfaults(void)
{
	struct sigaction action;

	return !sigaction(SIGSEGV, NULL, &action) && action.sa_sigaction == handle_segfault;
}

static void protect_all(void)
{
	struct clock host;
	bool handled;

	if (running || !touched)
		return;
	host = work_clock(NULL);
	handled = handles_segfaults();
	for (struct region **link = &touched, *region; (region = *link);) {
		region->touched = protect(region, handled ? &host : NULL);
		if (region->touched)
			link = &region->next_touched;
		else
			*link = region->next_touched;
	}
}

void guard_after_host_wait(void)
{
	pthread_mutex_lock(&lock);
	protect_all();
	pthread_mutex_unlock(&lock);
}

void guard_forget(struct region *region)
{
	struct region **link = &touched;

	pthread_mutex_lock(&lock);
	while (*link && *link != region)
		link = &(*link)->next_touched;
	if (*link) {
		*link = region->next_touched;
		protect(region, NULL);
	}
	/* A region that counts as touched is never added to the list again. */
	region->touched = true;
	pthread_mutex_unlock(&lock);
}

void guard_unprotect(void)
{
	pthread_mutex_lock(&lock);
	for (struct region *region = touched; region && !running; region = region->next_touched)
		protect(region, NULL);
	running++;
	pthread_mutex_unlock(&lock);
}

void guard_reprotect(struct work *work, bool part_ends)
{
	pthread_mutex_lock(&lock);
	running--;
	work->parts -= part_ends;
	idle_since_ns = host_now_ns();
	protect_all();
	pthread_mutex_unlock(&lock);
	pthread_cond_broadcast(&ended);
}

void guard_note_access(struct region *region, u64 address, u64 size, u32 id, bool writes)
{
	u64 offset = address - region->start;

	for (u64 i = offset / PAGE_SIZE; i <= (offset + size - 1) / PAGE_SIZE; i++) {
		u32 *latest = writes ? &region->pages[i].writer : &region->pages[i].reader;

		/* A needless store would take the cache line away from the other workers. */
		if (*latest != id)
			*latest = id;
	}
	if (region->touched)
		return;
	pthread_mutex_lock(&lock);
	if (!region->touched) {
		region->touched = true;
		region->next_touched = touched;
		touched = region;
	}
	pthread_mutex_unlock(&lock);
}

void guard_wait_for_work(const struct work *work)
{
	u64 start;

	if (!work->id || !work->parts || !region_any_on_host())
		return;
	start = host_now_ns();
	worker_poll_now();
	pthread_mutex_lock(&lock);
	if (stuck && !stuck->parts)
		stuck = NULL;
	while (work->parts && !stuck) {
		struct timespec deadline = host_deadline(POLL_INTERVAL_NS);
		u64 now = host_now_ns();

		if (work->synchronizes || now - start > RUN_TIMEOUT_NS ||
		    (!running && now - MAX(start, idle_since_ns) > START_TIMEOUT_NS))
			stuck = work;
		else
			pthread_cond_clockwait(&ended, &lock, CLOCK_MONOTONIC, &deadline);
	}
	pthread_mutex_unlock(&lock);
}

static const struct work *conflict_in(u32 stamp, u64 address, const struct clock *host)
{
	return flag(stamp, address % 4) ? work_unordered(stamp >> STAMP_SHIFT, host) : NULL;
}

static void check_host_access(struct region *region, u64 address, bool writes,
			      const struct location *location)
{
	const struct clock host = work_clock(NULL);
	const u64 cell = (address - region->start) / sizeof(u32);
	const struct work *writer = conflict_in(region->writers[cell], address, &host);
	const struct work *reader =
		writes ? conflict_in(region->readers[cell], address, &host) : NULL;

	if ((!writer && !reader) || !report_begin("missing synchronization", location))
		return;
	report_text("the host %s memory without having waited for the GPU",
		    writes ? "writes" : "reads");
	report_location(location);
	work_report(writer ? writer : reader, writer ? "written" : "read");
	region_report(region, address, 1);
	report_end();
}

/* Lets the host's access go on. The page stays unchecked until GPU work touches it again. */
static void open_page(struct region *region, u64 address)
{
	pthread_mutex_lock(&lock);
	region->pages[(address - region->start) / PAGE_SIZE] = (struct guarded_page){ 0 };
	mprotect((void *)(address - address % PAGE_SIZE), PAGE_SIZE, OPEN);
	pthread_mutex_unlock(&lock);
}

/*
 * Takes a stack trace that starts at the faulting instruction, without the signal handler's frames.
 */
static void trace_fault(struct stack_trace *trace, u64 pc)
{
	struct stack_trace whole;
	int first = 0;

	stack_trace_take(&whole);
	while (first < TRACE_FRAMES && whole.frames[first] != pc - 1)
		first++;
	*trace = (struct stack_trace){ { pc } };
	for (int i = first + 1; i < TRACE_FRAMES; i++)
		trace->frames[i - first] = whole.frames[i];
}

/*
 * For a fault that the checker did not cause, this restores the program's handler, and the fault
 * then happens again.
 */
static void handle_segfault(int number, siginfo_t *info, void *context)
{
	const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
	const bool writes = registers[REG_ERR] & FAULT_WRITES;
	const u64 address = (u64)info->si_addr;
	struct region *region = info->si_code > 0 ? region_find(address) : NULL;
	struct stack_trace trace;
	const struct location location = { .name = "the host's code", .trace = &trace };

	if (region)
		trace_fault(&trace, registers[REG_RIP]);
	if (region && region_on_host(region) && !region->freed) {
		check_host_access(region, address, writes, &location);
		open_page(region, address);
		return;
	}
	if (region && report_begin(region->freed ? "use after free" : "host access", &location)) {
		report_text("the host %s %s memory", writes ? "writes" : "reads",
			    region->freed ? "freed" : "device");
		report_location(&location);
		region_report(region, address, 1);
		report_end_program();
	}
	sigaction(number, &previous_action, NULL);
	if (info->si_code <= 0)
		raise(number);
}

void guard_start(void)
{
	const struct sigaction action = { .sa_sigaction = handle_segfault,
					  .sa_flags = SA_SIGINFO | SA_ONSTACK };

	sigaction(SIGSEGV, &action, &previous_action);
}
