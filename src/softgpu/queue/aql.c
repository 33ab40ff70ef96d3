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

/* The next three functions return whether the packet is complete. */

static bool begin_dispatch(const struct aql_context *context, const union packet *packet)
{
	enum dispatch_plan plan =
		packet_plan_dispatch(context, packet, &context->aql->dispatch.launch);

	if (plan == DISPATCH_NEEDS_SCRATCH) {
		packet_ask_for_scratch(context);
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
	if (queue->read == first)
		return false;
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
}
