/*
 * A plan as ready-made packets and one block of arguments. Hidden arguments name the hardware
 * queue, so each such queue has sets of packets of its own. The caller holds the executable graph's
 * lock.
 */
#ifndef FEMUR_GRAPH_PACKETS_H
#define FEMUR_GRAPH_PACKETS_H

#include "graph/plan.h"
#include "graph/state.h"

/* How one node of the plan runs. */
struct femur_lowered_node {
	enum femur_lowering {
		FEMUR_LOWERED_TO_NOTHING,
		FEMUR_LOWERED_TO_PACKET,
		FEMUR_LOWERED_TO_STREAM, /* It is more than one packet, and so ends a batch. */
	} lowering;
	uint32_t packet;    /* The number of packets of the nodes before this one. */
	uint32_t batch_end; /* The first node from this one on that needs the stream. */
	uint32_t room;	    /* Its bytes in the block of arguments, and where they start. */
	size_t offset;
};

struct femur_packet_set {
	struct femur_packet_set *next;
	struct femur_queue *hardware;
	uint64_t version;		  /* The plan's version when this was last written, or 0. */
	uint32_t stack_bytes;		  /* The device's limit at that time. */
	struct femur_sync_point last_use; /* The device reads the arguments until here. */
	bool rewritten;			  /* The device may have older arguments in its caches. */
	struct femur_arguments arguments;
	hsa_kernel_dispatch_packet_t *packets;
	struct femur_lowered_node nodes[]; /* There is one more than the plan has, for the end. */
};

/*
 * Returns a set that is up to date, without changing one that the device may still read. If too
 * many are in that state, it returns NULL instead of waiting.
 */
enum femur_status femur_packet_set_obtain(struct femur_plan *plan, struct femur_queue *queue,
					  struct femur_packet_set **out_set);
/*
 * Submits the packets from node *next on, with one doorbell, as far as the ring has room and no
 * node needs the stream. It advances *next. The caller has begun on the stream's queue.
 */
void femur_packet_set_submit(struct femur_packet_set *set, const struct femur_plan *plan,
			     const struct femur_stream *stream, struct femur_queue *queue,
			     uint32_t *next);
/* No launch of the plan may be running. */
void femur_packet_sets_destroy(struct femur_plan *plan);

#endif
