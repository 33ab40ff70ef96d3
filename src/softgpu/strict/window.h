/*
 * The packet processor of strict mode. It launches packets in order, as HSA requires, and no more:
 * those that no barrier bit keeps apart run in reverse, and a slot is given back before its kernel
 * starts.
 */
#ifndef SOFTGPU_STRICT_WINDOW_H
#define SOFTGPU_STRICT_WINDOW_H

#include "lookout.h"
#include "pace.h"

enum {
	WINDOW_FLIGHTS = 8
};

/* A dispatch that has been launched and has not completed. */
struct flight {
	enum {
		FLIGHT_NONE,
		FLIGHT_WAITING,
		FLIGHT_RUNNING,
		/* It counts as over, and its dispatch holds only the task. */
		FLIGHT_SKIPPED
	} state;
	u64 arguments_hash;
	u64 start_ticks;
	struct dispatch dispatch;
};

/* Ready for use when zeroed. */
struct window {
	struct pace pace;
	struct lookout lookout;
	struct flight flights[WINDOW_FLIGHTS];
	unsigned int in_flight;
	u64 last_start_ns;
};

/* Lets every GPU read the copies of packets that kernels are given. */
void window_map_copies(void);

bool window_advance(struct window *window, struct queue *queue, struct tlb *tlb);

/* The first waits for the engine, and the second must keep it out. */
void window_cancel(struct window *window);
void window_destroy(struct window *window);

#endif
