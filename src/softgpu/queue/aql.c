#include "aql.h"

#include "packet.h"
#include "softgpu/host.h"
#include "softgpu/record.h"

/* A queue yields to the other queues after this many packets. */
enum {
	PACKETS_PER_TURN = 1024
};

/* See throttle_polling. */
enum {
	STREAM_LENGTH = 16,
	REST_NS_PER_SLOT = 8,
	LONGEST_REST_NS = 8000
};

/* The next three functions return whether the packet is complete. */

static bool begin_dispatch(const struct turn *turn, const union packet *packet)
{
	enum dispatch_plan plan = packet_plan_dispatch(turn, packet, &turn->aql->dispatch.launch);

	if (plan == DISPATCH_NEEDS_SCRATCH) {
		packet_ask_for_scratch(turn);
	} else if (plan == DISPATCH_RUNS) {
		turn->aql->phase = AQL_DISPATCHING;
		dispatch_submit(&turn->aql->dispatch);
	}
	return plan == DISPATCH_SKIPPED;
}

static bool end_dispatch(const struct turn *turn)
{
	const struct dispatch *dispatch = &turn->aql->dispatch;

	if (!dispatch_is_over(dispatch))
		return false;
	turn->aql->phase = AQL_READY;
	if (!packet_dispatch_succeeded(turn, dispatch))
		return false;
	if (packet_must_return_scratch(turn, &dispatch->launch))
		packet_return_scratch(turn);
	return true;
}

static bool run_packet(const struct turn *turn, const union packet *packet)
{
	hsa_packet_type_t type;

	if (turn->aql->phase == AQL_DISPATCHING)
		return end_dispatch(turn);
	if (turn->aql->phase != AQL_READY && packet_awaits_runtime(turn))
		return false;
	type = packet_type(__atomic_load_n(&packet->header, __ATOMIC_ACQUIRE));
	if (type == HSA_PACKET_TYPE_INVALID)
		return false;
	turn->aql->start_ticks = packet_start_ticks(turn, packet);
	return type == HSA_PACKET_TYPE_KERNEL_DISPATCH ? begin_dispatch(turn, packet)
						       : packet_pass(turn, packet);
}

/* A kernel may read its own packet, so the slot is released only when it has finished. */
static void retire(const struct turn *turn, union packet *packet)
{
	hsa_signal_t completion = packet->completion_signal;

	if (record_is_on())
		packet_record(turn, packet, turn->queue->read);
	__atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
	turn->queue->read++;
	turn->aql->unwatched++;
	if (!completion.handle)
		return;

	turn->aql->unwatched = 0;
	packet_publish_read_index(turn);
	packet_signal(turn, completion, turn->aql->start_ticks);
}

/*
 * Each poll of the doorbell or the ring steals a cache line from the producer, a cost that real
 * hardware does not impose. So while a stream of packets without signals comes in, poll rarely, but
 * often enough that the ring does not fill.
 */
static void rest_behind_producer(const struct turn *turn)
{
	if (machine.no_exec && turn->aql->unwatched >= STREAM_LENGTH)
		turn->queue->resting_until_ns =
			host_now_ns() + MIN(turn->slots * REST_NS_PER_SLOT, LONGEST_REST_NS);
}

bool aql_advance(struct queue *queue, struct tlb *tlb)
{
	const u64 first = queue->read, end = MIN(queue->write, first + PACKETS_PER_TURN);
	struct turn turn;

	if (!packet_begin_turn(queue, tlb, &turn))
		return false;
	while (queue->read < end && !queue->halted) {
		union packet *packet = packet_slot(&turn, queue->read);

		if (!run_packet(&turn, packet))
			break;
		retire(&turn, packet);
	}
	if (queue->read == first)
		return false;
	if (queue->aql.unwatched)
		packet_publish_read_index(&turn);
	if (queue->read == queue->write)
		rest_behind_producer(&turn);
	return true;
}

void aql_cancel(struct aql_state *aql)
{
	if (aql->phase == AQL_DISPATCHING)
		dispatch_cancel(&aql->dispatch);
}
