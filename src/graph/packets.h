/*
 * The steps of a plan as ready-made packets and one block of arguments, for the lanes of one
 * device. The caller holds the executable graph's lock.
 */
#ifndef FEMUR_GRAPH_PACKETS_H
#define FEMUR_GRAPH_PACKETS_H

#include "graph/plan.h"
#include "graph/state.h"

/* How one step of the schedule runs. */
struct femur_lowered_step {
	enum femur_lowering {
		FEMUR_LOWERED_TO_NOTHING,
		FEMUR_LOWERED_TO_PACKET,
		FEMUR_LOWERED_TO_STREAM, /* It is more than one packet, and so ends a batch. */
	} lowering;
	bool first_lane;
	uint32_t packet;    /* The number of packets of the steps before this one. */
	uint32_t batch_end; /* The first step from this one on that needs the stream. */
	uint32_t room;	    /* Its bytes in the block of arguments, and where they start. */
	size_t offset;
};

struct femur_packet_set {
	struct femur_packet_set *next;
	struct femur_device *device;
	/* The packets name this queue. If they also name its hostcall buffer, they suit no other.
	 */
	struct femur_queue *hardware;
	bool makes_hostcalls;
	uint64_t version;		  /* The plan's version when this was last written, or 0. */
	uint32_t stack_bytes;		  /* The device's limit at that time. */
	struct femur_sync_point last_use; /* The device reads the arguments until here. */
	struct femur_arguments arguments;
	hsa_kernel_dispatch_packet_t *packets;
	struct femur_lowered_step
		steps[]; /* There is one more than the schedule has, for the end. */
};

/*
 * Returns a set for the stream's device that is up to date, without changing one that the device
 * may still read. If too many are in that state, it returns NULL instead of waiting.
 */
enum femur_status femur_packet_set_obtain(struct femur_plan *plan, struct femur_stream *stream,
					  struct femur_packet_set **out_set);
/*
 * Submits the segment's packets from step *next on, with one doorbell, as far as the ring has room
 * and no step needs the stream. It advances *next.
 */
enum femur_status femur_packet_set_submit(const struct femur_packet_set *set,
					  const struct femur_plan *plan,
					  const struct femur_segment *segment,
					  struct femur_stream *stream, uint32_t *next);
/* No launch of the plan may be running. */
void femur_packet_sets_destroy(struct femur_plan *plan);

#endif
