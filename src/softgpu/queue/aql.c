#include "aql.h"

#include "packet.h"
#include "softgpu/host.h"
#include "softgpu/record.h"

/* A queue yields to the other queues after this many packets. */
enum {
	PACKETS_PER_POLL = 1024
};

/* See throttle_polling. */
enum {
	STREAM_LENGTH = 16,
	DELAY_NS_PER_SLOT = 8,
	MAX_DELAY_NS = 8000
};

/* Returns whether the packet with this id is among those that are still running. */
static bool reap_overlaps(const struct aql_context *context, u64 id)
{
	struct aql_state *aql = context->aql;
	bool runs = false;

	for (u32 left = aql->overlapping; left; left &= left - 1) {
		const struct dispatch *dispatch = &aql->overlaps[__builtin_ctz(left)];

		if (dispatch_is_over(dispatch) && !context->queue->halted &&
		    packet_dispatch_succeeded(context, dispatch))
			aql->overlapping ^= left & -left;
		else
			runs |= dispatch->launch.packet_id == id;
	}
	return runs;
}

/* A kernel with a signal or with scratch memory waits for its turn, which hardware may do too. */
static bool may_overlap(const union packet *packet)
{
	const u16 header = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE);

	return packet_type(header) == HSA_PACKET_TYPE_KERNEL_DISPATCH &&
	       !packet_has_barrier_bit(header) && !packet->completion_signal.handle &&
	       !packet->dispatch.private_segment_size;
}

/* Starts what may run beside the kernel at the read index. Returns whether there was any. */
static bool start_overlaps(const struct aql_context *context)
{
	const struct queue *queue = context->queue;
	struct aql_state *aql = context->aql;
	const u64 first = aql->started = MAX(aql->started, queue->read + 1);

	reap_overlaps(context, 0);
	while (aql->started < queue->write && aql->overlapping != (1u << MAX_OVERLAPS) - 1 &&
	       !queue->halted && may_overlap(packet_slot(context, aql->started))) {
		const union packet *packet = packet_slot(context, aql->started);
		const unsigned int slot = __builtin_ctz(~aql->overlapping);
		struct launch *launch = &aql->overlaps[slot].launch;

		if (packet_plan_dispatch(context, packet, launch) != DISPATCH_RUNS)
			break;
		launch->packet_address =
			queue->ring_address + (packet - context->ring) * sizeof(*packet);
		launch->packet_id = aql->started++;
		aql->overlapping |= 1u << slot;
		dispatch_submit(&aql->overlaps[slot]);
	}
	return aql->started > first;
}

/* The next three functions return whether the packet is complete. */

static bool begin_dispatch(const struct aql_context *context, const union packet *packet)
{
	enum dispatch_plan plan =
		packet_plan_dispatch(context, packet, &context->aql->dispatch.launch);

	if (plan == DISPATCH_NEEDS_SCRATCH) {
		packet_ask_for_scratch(context, &context->aql->dispatch.launch);
	} else if (plan == DISPATCH_RUNS) {
		context->aql->phase = AQL_DISPATCHING;
		dispatch_submit(&context->aql->dispatch);
	}
	return plan == DISPATCH_SKIPPED;
}

static bool end_dispatch(const struct aql_context *context)
{
	const struct dispatch *dispatch = &context->aql->dispatch;

	if (!dispatch_is_over(dispatch))
		return false;
	context->aql->phase = AQL_READY;
	if (!packet_dispatch_succeeded(context, dispatch))
		return false;
	if (packet_must_return_scratch(context, &dispatch->launch))
		packet_return_scratch(context);
	return true;
}

static bool run_packet(const struct aql_context *context, const union packet *packet)
{
	hsa_packet_type_t type;

	if (context->aql->phase == AQL_DISPATCHING)
		return end_dispatch(context);
	if (context->queue->read < context->aql->started)
		return !reap_overlaps(context, context->queue->read);
	if (context->aql->phase != AQL_READY && packet_awaits_runtime(context))
		return false;
	type = packet_type(__atomic_load_n(&packet->header, __ATOMIC_ACQUIRE));
	if (type == HSA_PACKET_TYPE_INVALID)
		return false;
	context->aql->start_ticks = packet_start_ticks(context, packet);
	return type == HSA_PACKET_TYPE_KERNEL_DISPATCH ? begin_dispatch(context, packet)
						       : packet_pass(context, packet);
}

/* A kernel may read its own packet, so the slot is released only when it has finished. */
static void retire(const struct aql_context *context, union packet *packet)
{
	hsa_signal_t completion = packet->completion_signal;

	if (record_is_on())
		packet_record(context, packet, context->queue->read);
	__atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
	context->queue->read++;
	context->aql->unsignalled++;
	if (!completion.handle)
		return;

	context->aql->unsignalled = 0;
	packet_publish_read_index(context);
	packet_signal(context, completion, context->aql->start_ticks);
}

/*
 * Each poll of the doorbell or the ring steals a cache line from the producer, a cost that real
 * hardware does not impose. So while a stream of packets without signals comes in, poll rarely, but
 * often enough that the ring does not fill.
 */
static void throttle_polling(const struct aql_context *context)
{
	if (machine.no_exec && context->aql->unsignalled >= STREAM_LENGTH)
		context->queue->next_poll_ns =
			host_now_ns() + MIN(context->slots * DELAY_NS_PER_SLOT, MAX_DELAY_NS);
}

bool aql_advance(struct queue *queue, struct tlb *tlb)
{
	const u64 first = queue->read, end = MIN(queue->write, first + PACKETS_PER_POLL);
	struct aql_context context;

	if (!packet_open_queue(queue, tlb, &context))
		return false;
	while (queue->read < end && !queue->halted) {
		union packet *packet = packet_slot(&context, queue->read);

		if (!run_packet(&context, packet))
			break;
		retire(&context, packet);
	}

	const bool runs = queue->aql.phase == AQL_DISPATCHING || queue->read < queue->aql.started;
	const bool started = runs && !queue->halted && start_overlaps(&context);

	if (queue->read == first)
		return started;
	if (queue->aql.unsignalled)
		packet_publish_read_index(&context);
	if (queue->read == queue->write)
		throttle_polling(&context);
	return true;
}

void aql_cancel(struct aql_state *aql)
{
	if (aql->phase == AQL_DISPATCHING)
		dispatch_cancel(&aql->dispatch);
	for (u32 left = aql->overlapping; left; left &= left - 1)
		dispatch_cancel(&aql->overlaps[__builtin_ctz(left)]);
}
