/*
 * A plan as ready-made packets and one block of arguments. Hidden arguments name the queue, so each
 * queue has replays of its own. The caller holds the executable graph's lock.
 */
#ifndef FEMUR_GRAPH_REPLAY_H
#define FEMUR_GRAPH_REPLAY_H

#include "graph/arguments.h"
#include "graph/exec.h"

enum femur_way {
	FEMUR_WAY_SKIP,
	FEMUR_WAY_PACKET,
	FEMUR_WAY_STREAM, /* It is more than one packet, and so ends a batch. */
};

/* One for each task. */
struct femur_ready {
	hsa_kernel_dispatch_packet_t packet;
	size_t offset; /* Of its room in the block of arguments. */
	uint32_t room, level;
	enum femur_way way;
};

struct femur_replay {
	struct femur_replay *next;
	struct femur_queue *queue;
	uint64_t version;     /* The plan's, when it was last written; 0 if it never was. */
	uint32_t stack_bytes; /* The device's limit at that time. */
	uint64_t position;    /* The device reads the arguments until the queue gets here. */
	bool rewritten;	      /* The device may have old arguments in its caches. */
	struct femur_arguments arguments;
	struct femur_ready steps[];
};

/* Whether the task asks nothing of the device. */
static inline bool femur_task_is_idle(const struct femur_task *task)
{
	return task->disabled || task->work->kind == FEMUR_WORK_NOTHING ||
	       task->work->kind == FEMUR_WORK_CHILD || femur_work_is_memory(task->work);
}

/*
 * Gives a replay that is up to date, without changing one that the device may still read. If too
 * many are in that state, it gives NULL instead of waiting. A backlog has none.
 */
enum femur_status femur_replay_obtain(struct femur_plan *plan, struct femur_queue *queue,
				      struct femur_replay **out_replay);

/*
 * Publishes the packets from step *next on, with one doorbell, as far as the ring has room and no
 * step needs the stream. It advances *next. The caller has begun on the replay's queue.
 */
void femur_replay_publish(struct femur_replay *replay, uint32_t *next, uint32_t count);

/* No launch of the plan is running. */
void femur_replays_destroy(struct femur_plan *plan);

#endif
