#include "strict.h"

#include <hsa/amd_hsa_signal.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "cache.h"
#include "needs.h"
#include "softgpu/host.h"
#include "softgpu/queue/sdma.h"
#include "softgpu/queue/table.h"
#include "watch.h"
#include "window.h"

/* Guards all of strict mode. The engine holds it nearly always, and steps aside for others. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint visitors;

/* One for each queue, of which a copy engine's uses only the pace. */
static struct window *windows;
static struct tlb queue_tlb = { .strict = &watch_queues };
static struct sigaction previous_action;

static void visit(void)
{
	visitors++;
	pthread_mutex_lock(&lock);
	visitors--;
}

/* Any other fault happens again, under the handler that the program had. */
static void explain_segfault(int number, siginfo_t *info, void *context)
{
	const struct gpu *home = info->si_code > 0 ? vm_home_of((u64)info->si_addr) : NULL;

	(void)context;
	if (home && !home->large_bar)
		rule_broken_by_host("small-bar",
				    "it touches %p, in the memory of GPU %u, which has a small BAR",
				    info->si_addr, home->index);
	sigaction(number, &previous_action, NULL);
	if (info->si_code <= 0)
		raise(number);
}

void strict_start(void)
{
	const struct sigaction action = { .sa_sigaction = explain_segfault,
					  .sa_flags = SA_SIGINFO | SA_ONSTACK };

	windows = host_allocate(MAX_QUEUES * sizeof(*windows));
	window_map_copies();
	vm_add_tlb(&queue_tlb);
	host_skew_gpu_clock(machine.seed);
	sigaction(SIGSEGV, &action, &previous_action);
}

void strict_forget_pages(const struct gpu *gpu, u64 start, u64 size)
{
	visit();
	cache_evict(gpu, start, size);
	pthread_mutex_unlock(&lock);
}

void strict_destroy_queue(struct queue *queue)
{
	window_cancel(&windows[queue->id]);
	visit();
	window_destroy(&windows[queue->id]);
	/* ROCr frees its own shaders with their queue, and may make others in their place. */
	needs_forget_code(queue->gpu);
	pthread_mutex_unlock(&lock);
}

bool strict_advance(struct interpreter *core)
{
	bool progress;

	while (visitors)
		sched_yield();
	pthread_mutex_lock(&lock);
	core->tlb.strict = &watch_waves;
	progress = queue_advance_all(&queue_tlb);
	progress |= dispatch_run_slice(core);
	pthread_mutex_unlock(&lock);
	return progress;
}

static bool advance_copies(struct pace *pace, struct queue *queue, struct tlb *tlb)
{
	bool progress;

	queue_read_doorbell(queue, tlb);
	if (queue->halted || queue->read >= queue->write || !pace_allows(pace))
		return false;
	progress = sdma_advance(queue, tlb);
	if (queue->read == queue->write)
		pace_rest(pace);
	else if (!progress)
		pace_block(pace);
	return progress;
}

bool strict_take_turn(struct queue *queue, struct tlb *tlb)
{
	struct window *window = &windows[queue->id];
	bool progress;

	rule_actor = (struct actor){ queue->gpu, queue->id, queue->read, 0 };
	vm_enter(tlb, queue->gpu);
	progress = queue->type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL
			   ? window_advance(window, queue, tlb)
			   : advance_copies(&window->pace, queue, tlb);
	vm_leave(tlb);
	return progress;
}

void strict_maintain_caches(const struct gpu *gpu, bool writes_back, bool invalidates)
{
	if (writes_back)
		cache_write_back(gpu);
	if (invalidates)
		cache_invalidate(gpu);
}

void strict_note_atomic(const struct queue *queue, u64 address, i64 value)
{
	if (!queue->gpu->host_atomics)
		rule_broken("host-atomics",
			    "a copy engine adds to %#" PRIx64 ", over a link without atomics",
			    address);
	if (value == 1)
		lookout_note_zero(address - offsetof(amd_signal_t, value));
}
