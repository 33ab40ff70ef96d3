/*
 * Strict mode's AQL packet processor. It launches packets in order, as HSA requires, but promises
 * no more than that. Dispatches that no barrier bit keeps apart run in reverse order, and a
 * packet's slot in the ring is given back before its kernel starts.
 */
#ifndef SOFTGPU_STRICT_PROCESSOR_H
#define SOFTGPU_STRICT_PROCESSOR_H

#include "delay.h"
#include "monitor.h"

enum {
	MAX_INFLIGHT = 8
};

/* A dispatch that has been launched and has not completed. */
struct inflight_dispatch {
	enum {
		INFLIGHT_NONE,
		INFLIGHT_WAITING,
		INFLIGHT_RUNNING,
		/*
		 * The kernel is not executed. It counts as ended, and only `dispatch.task` is
		 * valid.
		 */
		INFLIGHT_SKIPPED
	} state;
	u64 arguments_hash;
	u64 start_ticks;
	struct dispatch dispatch;
};

/* Each queue has one, which is ready for use when zeroed. */
struct packet_processor {
	struct queue_delay delay;
	struct packet_monitor monitor;
	struct inflight_dispatch dispatches[MAX_INFLIGHT];
	unsigned int inflight_count;
	u64 last_start_ns;
};

/* Kernels are given copies of their packets. This maps the memory of those copies for every GPU. */
void processor_map_copies(void);

/*
 * Retires the dispatches that have ended, and takes new packets. Returns whether it made progress.
 */
bool processor_advance(struct packet_processor *processor, struct queue *queue, struct tlb *tlb);

/*
 * Stops the running dispatches. It waits for the worker, so the caller must not hold strict mode's
 * lock.
 */
void processor_cancel(struct packet_processor *processor);
/* The caller holds strict mode's lock. */
void processor_destroy(struct packet_processor *processor);

#endif
