/*
 * Watches the packets of an AQL queue from the moment that their headers are valid. A packet
 * processor may take them from then on, doorbell or not, so from then on they must not change.
 */
#ifndef SOFTGPU_STRICT_LOOKOUT_H
#define SOFTGPU_STRICT_LOOKOUT_H

#include "softgpu/queue/packet.h"

struct sighting {
	u64 packet_hash, arguments_hash;
	u64 completion_signal;
	/* When it was seen, on the clock of signals that reach 0. */
	u64 seen_at;
	/* Which of a barrier's signals were 0 then, a bit each. */
	u8 satisfied;
};

/* Ready for use when zeroed. */
struct lookout {
	struct lookout *next;
	const struct queue *queue;
	/* One for each slot of the ring. They are valid from the read index up to `sighted`. */
	struct sighting *sightings;
	u64 slots, sighted;
	/* Since when the packet at the read index has lacked a doorbell, or waited for a signal. */
	u64 unrung_since_ns, blocked_since_ns;
	u64 awaited_signal;
};

/* Looks at the doorbell, which moves queue->write, and at the packets that are new. */
void lookout_scan(struct lookout *lookout, const struct aql_context *turn);
void lookout_destroy(struct lookout *lookout);

/* Checks the packet at the read index against its sighting, and gives its arguments' hash. */
u64 lookout_verify(const struct lookout *lookout, const struct aql_context *turn);
/* Checks that the arguments of any packet still have that hash. */
void lookout_verify_arguments(const union packet *packet, struct tlb *tlb, u64 hash);

/* Says whether the packet at the read index must wait, and checks that it can ever stop. */
void lookout_note_wait(struct lookout *lookout, const struct aql_context *turn, bool waits);
/* The GPU is about to bring a signal to 0. */
void lookout_note_zero(u64 signal);

#endif
