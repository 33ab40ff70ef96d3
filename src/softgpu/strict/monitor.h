/*
 * Checks the packets that wait in an AQL queue. A packet processor may read a packet as soon as its
 * header is valid, even before the doorbell, so from then on the packet must not change. The
 * monitor takes a snapshot of each packet at that moment. It also finds missing doorbells, signals
 * that are reset too early, and barrier packets that wait for each other.
 */
#ifndef SOFTGPU_STRICT_MONITOR_H
#define SOFTGPU_STRICT_MONITOR_H

#include "softgpu/queue/packet.h"

/* What a packet looked like when its header was first seen to be valid. */
struct packet_snapshot {
	u64 packet_hash, arguments_hash;
	u64 completion_signal;
	/*
	 * When the snapshot was taken, on a logical clock that ticks each time a signal reaches 0.
	 */
	u64 seen_at;
	/* For a barrier packet, a bit for each dependency signal that was already 0. */
	u8 satisfied;
};

/* Each queue has one monitor, which is ready for use when zeroed. */
struct packet_monitor {
	struct packet_monitor *next;
	const struct queue *queue;
	/*
	 * A snapshot for each slot of the ring. Those from the read index up to `snapshot_end` are
	 * valid.
	 */
	struct packet_snapshot *snapshots;
	u64 slots, snapshot_end;
	/* Since when the packet at the read index has lacked a doorbell, and has been blocked. */
	u64 no_doorbell_since_ns, blocked_since_ns;
	u64 awaited_signal;
};

/* Takes snapshots of the new packets, and updates queue->write if the doorbell was rung. */
void monitor_scan(struct packet_monitor *monitor, const struct aql_context *context);
void monitor_destroy(struct packet_monitor *monitor);

/* Checks that the packet at the read index matches its snapshot. Returns its arguments' hash. */
u64 monitor_verify(const struct packet_monitor *monitor, const struct aql_context *context);
/* Checks that a packet's kernel arguments still have the given hash. */
void monitor_verify_arguments(const union packet *packet, struct tlb *tlb, u64 hash);

/*
 * Records whether the barrier packet at the read index is blocked, and checks that its wait can
 * end.
 */
void monitor_note_wait(struct packet_monitor *monitor, const struct aql_context *context,
		       bool waits);
/* Records that the GPU is about to bring a signal to 0. */
void monitor_note_zero(u64 signal);

#endif
