#include "strict.h"

#include <hsa/amd_hsa_signal.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "access.h"
#include "cache.h"
#include "processor.h"
#include "resources.h"
#include "softgpu/host.h"
#include "softgpu/queue/sdma.h"
#include "softgpu/queue/table.h"

/*
 * Guards all of strict mode. The worker holds it nearly all the time, so it yields while
 * `waiting_threads` says that a thread of the program wants it.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint waiting_threads;

/* Each queue has one. A copy engine's queue uses only its `delay`. */
static struct packet_processor *processors;
static struct tlb queue_tlb = { .strict = &access_hooks_for_queues };
static struct sigaction previous_action;

static void lock_for_program(void)
{
	waiting_threads++;
	pthread_mutex_lock(&lock);
	waiting_threads--;
}

/*
 * Reports a host access to device memory behind a small BAR. For any other fault this restores the
 * program's handler, and the fault then happens again.
 */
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

	processors = host_allocate(MAX_QUEUES * sizeof(*processors));
	processor_map_copies();
	vm_add_tlb(&queue_tlb);
	host_skew_gpu_clock(machine.seed);
	sigaction(SIGSEGV, &action, &previous_action);
}

void strict_forget_pages(const struct gpu *gpu, u64 start, u64 size)
{
	lock_for_program();
	cache_evict(gpu, start, size);
	pthread_mutex_unlock(&lock);
}

void strict_destroy_queue(struct queue *queue)
{
	processor_cancel(&processors[queue->id]);
	lock_for_program();
	processor_destroy(&processors[queue->id]);
	/* ROCr frees its own shaders with their queue, and may make others in their place. */
	resources_invalidate_code(queue->gpu);
	pthread_mutex_unlock(&lock);
}

bool strict_advance(struct interpreter *interpreter)
{
	bool progress;

	while (waiting_threads)
		sched_yield();
	pthread_mutex_lock(&lock);
	interpreter->tlb.strict = &access_hooks_for_waves;
	progress = queue_advance_all(&queue_tlb);
	progress |= dispatch_run_slice(interpreter);
	pthread_mutex_unlock(&lock);
	return progress;
}

static bool advance_copies(struct queue_delay *delay, struct queue *queue, struct tlb *tlb)
{
	bool progress;

	queue_read_doorbell(queue, tlb);
	if (queue->halted || queue->read >= queue->write || !delay_is_over(delay))
		return false;
	progress = sdma_advance(queue, tlb);
	if (queue->read == queue->write)
		delay_note_idle(delay);
	else if (!progress)
		delay_note_blocked(delay);
	return progress;
}

bool strict_poll_queue(struct queue *queue, struct tlb *tlb)
{
	struct packet_processor *processor = &processors[queue->id];
	bool progress;

	current_packet = (struct packet_ref){ queue->gpu, queue->id, queue->read, 0 };
	vm_enter(tlb, queue->gpu);
	progress = queue->type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL
			   ? processor_advance(processor, queue, tlb)
			   : advance_copies(&processor->delay, queue, tlb);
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
		monitor_note_zero(address - offsetof(amd_signal_t, value));
}
