#include "processor.h"

#include "cache.h"
#include "resources.h"
#include "softgpu/driver/buffer.h"
#include "softgpu/host.h"
#include "softgpu/queue/scratch.h"
#include "softgpu/record.h"
#include "xcc.h"

enum {
	PACKETS_PER_POLL = 64,
	/*
	 * A later dispatch starts first, but runs alone only for this long, since it may wait for
	 * an earlier one.
	 */
	HEAD_START_NS = NS_PER_MS
};

/*
 * A kernel reads its own packet, whose slot in the ring may have been reused by then. So it gets a
 * copy.
 */
static _Alignas(PAGE_SIZE) union packet copies[MAX_QUEUES][MAX_INFLIGHT];

void processor_map_copies(void)
{
	static struct buffer buffer = { .size = sizeof(copies),
					.flags = KFD_IOC_ALLOC_MEM_FLAGS_COHERENT };

	buffer.address = buffer.offset = (u64)copies;
	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		if (vm_map(&machine.gpus[i], &buffer))
			host_abort("out of host memory");
	}
}

static union packet *packet_copy_of(const struct packet_processor *processor,
				    const struct aql_context *context,
				    const struct inflight_dispatch *inflight)
{
	return &copies[context->queue->id][inflight - processor->dispatches];
}

static void acquire(const struct gpu *gpu, hsa_fence_scope_t scope)
{
	if (scope != HSA_FENCE_SCOPE_NONE)
		order_acquire(gpu);
	if (scope == HSA_FENCE_SCOPE_SYSTEM)
		cache_invalidate(gpu);
}

static void release(const struct gpu *gpu, hsa_fence_scope_t scope)
{
	if (scope != HSA_FENCE_SCOPE_NONE) {
		order_release(gpu);
		xcc_write_back_all(gpu);
	}
	if (scope == HSA_FENCE_SCOPE_SYSTEM)
		cache_write_back(gpu);
}

static void complete(struct packet_processor *processor, const struct aql_context *context,
		     const union packet *packet, u64 start_ticks)
{
	hsa_signal_t signal = packet->completion_signal;
	i64 value;

	if (record_is_on())
		packet_record(context, packet, current_packet.packet);
	delay_note_packet(&processor->delay, signal.handle);
	if (!signal.handle || !packet_load_signal(context, signal, &value))
		return;
	if (value == 1)
		monitor_note_zero(signal.handle);
	packet_signal(context, signal, start_ticks);
}

static bool uses_scratch(const struct inflight_dispatch *inflight)
{
	return inflight->state != INFLIGHT_SKIPPED &&
	       inflight->dispatch.launch.packet.private_segment_size;
}

/* Where ROCr can reclaim scratch memory, the read index must not pass a kernel that uses it. */
static void publish_read_index(const struct packet_processor *processor,
			       const struct aql_context *context)
{
	u64 index = context->queue->read;

	for (u32 i = 0; i < MAX_INFLIGHT && scratch_is_reclaimable(context->shared); i++) {
		const struct inflight_dispatch *inflight = &processor->dispatches[i];

		if (inflight->state != INFLIGHT_NONE && uses_scratch(inflight))
			index = MIN(index, inflight->dispatch.launch.packet_id);
	}
	__atomic_store_n(&context->shared->read_dispatch_id, index, __ATOMIC_RELEASE);
}

static void free_slot(const struct packet_processor *processor, const struct aql_context *context)
{
	__atomic_store_n(&packet_slot(context, context->queue->read++)->header,
			 HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
	publish_read_index(processor, context);
}

/*
 * If the dispatch has ended, this runs its release fence, signals its completion and returns true.
 */
static bool retire(struct packet_processor *processor, const struct aql_context *context,
		   struct inflight_dispatch *inflight)
{
	const union packet *packet = packet_copy_of(processor, context, inflight);
	struct dispatch *dispatch = &inflight->dispatch;

	if (inflight->state != INFLIGHT_SKIPPED &&
	    (inflight->state != INFLIGHT_RUNNING || !dispatch_is_over(dispatch) ||
	     !packet_dispatch_succeeded(context, dispatch)))
		return false;
	current_packet = dispatch->task->packet_ref;
	monitor_verify_arguments(packet, context->tlb, inflight->arguments_hash);
	if (uses_scratch(inflight) && packet_must_return_scratch(context, &dispatch->launch))
		packet_return_scratch(context);
	order_finish(dispatch->task);
	release(context->queue->gpu, packet_releases(packet->header));
	inflight->state = INFLIGHT_NONE;
	processor->inflight_count--;
	publish_read_index(processor, context);
	complete(processor, context, packet, inflight->start_ticks);
	return true;
}

/* The next three functions process the packet at the read index, and return whether they could. */

static bool launch(struct packet_processor *processor, const struct aql_context *context,
		   const union packet *packet, u64 arguments_hash)
{
	struct inflight_dispatch *inflight = processor->dispatches;
	struct dispatch *dispatch;
	enum dispatch_plan plan;

	while (inflight->state != INFLIGHT_NONE)
		inflight++;
	dispatch = &inflight->dispatch;
	plan = packet_plan_dispatch(context, packet, &dispatch->launch);
	/*
	 * ROCr frees a queue's scratch memory when it is asked for more and when it gets it back.
	 * So either may happen only while no other dispatch is in flight.
	 */
	if (plan == DISPATCH_NEEDS_SCRATCH && !processor->inflight_count)
		packet_ask_for_scratch(context, &dispatch->launch);
	if (plan == DISPATCH_NEEDS_SCRATCH || plan == DISPATCH_REFUSED ||
	    (plan == DISPATCH_RUNS && processor->inflight_count &&
	     packet_must_return_scratch(context, &dispatch->launch)))
		return false;
	if (plan == DISPATCH_RUNS) {
		resources_check(&dispatch->launch, context->tlb);
		dispatch->resident_cap = resources_resident_groups(&dispatch->launch);
	}
	acquire(context->queue->gpu, packet_acquires(packet->header));
	*packet_copy_of(processor, context, inflight) = *packet;
	dispatch->launch.packet_address = (u64)packet_copy_of(processor, context, inflight);
	dispatch->task = order_launch(&current_packet);
	inflight->state = plan == DISPATCH_RUNS ? INFLIGHT_WAITING : INFLIGHT_SKIPPED;
	inflight->arguments_hash = arguments_hash;
	inflight->start_ticks = packet_start_ticks(context, packet);
	processor->inflight_count++;
	free_slot(processor, context);
	return true;
}

static bool run_barrier(struct packet_processor *processor, const struct aql_context *context,
			union packet packet)
{
	const struct gpu *gpu = context->queue->gpu;
	bool vendor = packet_type(packet.header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC, passed;
	u64 start_ticks = packet_start_ticks(context, &packet);

	/* AMD's runtime uses this packet only on CDNA (clr, rocsettings.cpp). */
	if (vendor && packet.vendor_format == VENDOR_BARRIER_VALUE &&
	    !softgpu_is_cdna(gpu->profile))
		rule_broken("vendor-packet", "%s has no barrier that waits for a value",
			    gpu->profile->name);
	passed = packet_pass(context, &packet);
	monitor_note_wait(&processor->monitor, context, !passed && !context->queue->halted);
	if (!passed) {
		delay_note_blocked(&processor->delay);
		return false;
	}
	/*
	 * The only PM4 command that ROCr sends invalidates the instruction caches, and also writes
	 * back and invalidates L2 (InvalidateCodeCaches).
	 */
	if (vendor && packet.vendor_format == VENDOR_PM4) {
		resources_invalidate_code(gpu);
		cache_write_back(gpu);
		cache_invalidate(gpu);
	}
	release(gpu, packet_releases(packet.header));
	acquire(gpu, packet_acquires(packet.header));
	free_slot(processor, context);
	complete(processor, context, &packet, start_ticks);
	return true;
}

static bool take_packet(struct packet_processor *processor, const struct aql_context *context)
{
	const struct queue *queue = context->queue;
	const union packet *packet = packet_slot(context, queue->read);
	bool dispatches = packet_type(packet->header) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
	u64 arguments_hash;

	if (queue->read >= MIN(queue->write, processor->monitor.snapshot_end) || queue->halted ||
	    processor->inflight_count >=
		    (packet_has_barrier_bit(packet->header) ? 1 : MAX_INFLIGHT) ||
	    packet_awaits_runtime(context) || !delay_is_over(&processor->delay))
		return false;
	current_packet.packet = queue->read;
	current_packet.kernel_object = dispatches ? packet->dispatch.kernel_object : 0;
	arguments_hash = monitor_verify(&processor->monitor, context);
	return dispatches ? launch(processor, context, packet, arguments_hash)
			  : run_barrier(processor, context, *packet);
}

static u64 id_of(const struct inflight_dispatch *inflight)
{
	return inflight->dispatch.task->packet_ref.packet;
}

/* Starts the newest of the waiting dispatches, if it may start. Returns whether any was waiting. */
static bool start_newest(struct packet_processor *processor)
{
	struct inflight_dispatch *newest = NULL;
	bool running = false, scratch_taken = false;

	for (struct inflight_dispatch *inflight = processor->dispatches;
	     inflight < processor->dispatches + MAX_INFLIGHT; inflight++) {
		if (inflight->state == INFLIGHT_RUNNING) {
			running = true;
			scratch_taken |= uses_scratch(inflight);
		} else if (inflight->state == INFLIGHT_WAITING &&
			   (!newest || id_of(inflight) > id_of(newest))) {
			newest = inflight;
		}
	}
	if (!newest || (scratch_taken && uses_scratch(newest)) ||
	    (running && host_now_ns() - processor->last_start_ns < HEAD_START_NS))
		return newest;
	newest->state = INFLIGHT_RUNNING;
	processor->last_start_ns = host_now_ns();
	dispatch_submit(&newest->dispatch);
	return true;
}

bool processor_advance(struct packet_processor *processor, struct queue *queue, struct tlb *tlb)
{
	bool progress = false;
	struct aql_context context;

	if (!packet_open_queue(queue, tlb, &context))
		return false;
	monitor_scan(&processor->monitor, &context);
	for (u32 i = 0; i < MAX_INFLIGHT && !queue->halted; i++)
		progress |= retire(processor, &context, &processor->dispatches[i]);
	/*
	 * Waiting dispatches start before new packets are taken. Otherwise a steady flow of packets
	 * would keep the oldest dispatch waiting for ever.
	 */
	if (queue->halted || start_newest(processor))
		return progress;
	for (u32 i = 0; i < PACKETS_PER_POLL && take_packet(processor, &context); i++)
		progress = true;
	start_newest(processor);
	if (!processor->inflight_count && queue->read >= queue->write)
		delay_note_idle(&processor->delay);
	return progress;
}

void processor_cancel(struct packet_processor *processor)
{
	for (u32 i = 0; i < MAX_INFLIGHT; i++) {
		if (processor->dispatches[i].state == INFLIGHT_RUNNING)
			dispatch_cancel(&processor->dispatches[i].dispatch);
	}
}

void processor_destroy(struct packet_processor *processor)
{
	for (u32 i = 0; i < MAX_INFLIGHT; i++) {
		if (processor->dispatches[i].state != INFLIGHT_NONE)
			order_finish(processor->dispatches[i].dispatch.task);
	}
	delay_note_idle(&processor->delay);
	monitor_destroy(&processor->monitor);
	*processor = (struct packet_processor){ 0 };
}
