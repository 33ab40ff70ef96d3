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
	/* Work that has not begun after the first may be waiting for the host. */
	START_PATIENCE_NS = 200 * NS_PER_MS,
	RUN_PATIENCE_NS = 2 * NS_PER_S,
	LOOK_EVERY_NS = NS_PER_MS,
	/* In a page fault's error code (the Intel SDM, "Page-Fault Exceptions"). */
	FAULT_WRITES = 2
};

struct guarded_page {
	u32 writer, reader;
	u8 denied;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
/* The regions that have a page with a writer or a reader. */
static struct region *touched;
static unsigned int running;
static u64 idle_since_ns;
/* Work that was given time in vain. What comes after it may be behind it. */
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

/* What the host must not do to the page. Forgets the work that it has waited for. */
static u8 to_deny(struct guarded_page *page, const struct clock *host)
{
	if (page->writer && !work_unordered(page->writer, host))
		page->writer = 0;
	if (page->reader && !work_unordered(page->reader, host))
		page->reader = 0;
	return page->writer ? OPEN : page->reader ? PROT_WRITE : 0;
}

/* Under the lock, as are the next two. Without a clock, opens all. Says whether any is closed. */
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

/* A handler that the program has set since would take the faults for real ones. */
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

void guard_review(void)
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
	/* This keeps it off the list. */
	region->touched = true;
	pthread_mutex_unlock(&lock);
}

void guard_lift(void)
{
	pthread_mutex_lock(&lock);
	for (struct region *region = touched; region && !running; region = region->next_touched)
		protect(region, NULL);
	running++;
	pthread_mutex_unlock(&lock);
}

void guard_restore(struct work *work, bool part_ends)
{
	pthread_mutex_lock(&lock);
	running--;
	work->parts -= part_ends;
	idle_since_ns = host_now_ns();
	protect_all();
	pthread_mutex_unlock(&lock);
	pthread_cond_broadcast(&ended);
}

void guard_note(struct region *region, u64 address, u64 size, u32 id, bool writes)
{
	u64 offset = address - region->start;

	for (u64 i = offset / PAGE_SIZE; i <= (offset + size - 1) / PAGE_SIZE; i++) {
		u32 *latest = writes ? &region->pages[i].writer : &region->pages[i].reader;

		/* A needless store would take the line from the other engines. */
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

void guard_let_run(const struct work *work)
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
		struct timespec deadline = host_deadline(LOOK_EVERY_NS);
		u64 now = host_now_ns();

		if (work->synchronizes || now - start > RUN_PATIENCE_NS ||
		    (!running && now - MAX(start, idle_since_ns) > START_PATIENCE_NS))
			stuck = work;
		else
			pthread_cond_clockwait(&ended, &lock, CLOCK_MONOTONIC, &deadline);
	}
	pthread_mutex_unlock(&lock);
}

static const struct work *rival_in(u32 stamp, u64 address, const struct clock *host)
{
	return flag(stamp, address % 4) ? work_unordered(stamp >> STAMP_SHIFT, host) : NULL;
}

static void judge(struct region *region, u64 address, bool writes, const struct culprit *culprit)
{
	const struct clock host = work_clock(NULL);
	const u64 cell = (address - region->start) / sizeof(u32);
	const struct work *writer = rival_in(region->writers[cell], address, &host);
	const struct work *reader = writes ? rival_in(region->readers[cell], address, &host) : NULL;

	if ((!writer && !reader) || !report_begin("missing synchronization", culprit))
		return;
	report_text("the host %s memory without having waited for the GPU",
		    writes ? "writes" : "reads");
	report_culprit(culprit);
	work_report(writer ? writer : reader, writer ? "written" : "read");
	region_report(region, address, 1);
	report_end();
}

/* Other bytes of the page go unchecked until work touches it again. */
static void open_page(struct region *region, u64 address)
{
	pthread_mutex_lock(&lock);
	region->pages[(address - region->start) / PAGE_SIZE] = (struct guarded_page){ 0 };
	mprotect((void *)(address - address % PAGE_SIZE), PAGE_SIZE, OPEN);
	pthread_mutex_unlock(&lock);
}

/* Leaves out the handler's own frames. */
static void trace_fault(struct trace *trace, u64 pc)
{
	struct trace whole;
	int first = 0;

	trace_take(&whole);
	while (first < TRACE_FRAMES && whole.frames[first] != pc - 1)
		first++;
	*trace = (struct trace){ { pc } };
	for (int i = first + 1; i < TRACE_FRAMES; i++)
		trace->frames[i - first] = whole.frames[i];
}

/* A fault that is not ours happens again, under the handler that the program had. */
static void handle_segfault(int number, siginfo_t *info, void *context)
{
	const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
	const bool writes = registers[REG_ERR] & FAULT_WRITES;
	const u64 address = (u64)info->si_addr;
	struct region *region = info->si_code > 0 ? region_find(address) : NULL;
	struct trace trace;
	const struct culprit culprit = { .name = "the host's code", .trace = &trace };

	if (region)
		trace_fault(&trace, registers[REG_RIP]);
	if (region && region_on_host(region) && !region->freed) {
		judge(region, address, writes, &culprit);
		open_page(region, address);
		return;
	}
	if (region && report_begin(region->freed ? "use after free" : "host access", &culprit)) {
		report_text("the host %s %s memory", writes ? "writes" : "reads",
			    region->freed ? "freed" : "device");
		report_culprit(&culprit);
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
