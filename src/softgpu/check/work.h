/*
 * A piece of work is one kernel, copy or fill. Vector clocks track the order in which streams,
 * events and waits put those pieces. All of the host's threads count as one, because the checker
 * cannot see what orders them.
 */
#ifndef SOFTGPU_CHECK_WORK_H
#define SOFTGPU_CHECK_WORK_H

#include <stdatomic.h>

#include "report.h"
#include "tool/events.h"

/* Streams whose ids differ by a multiple of this count as one. */
enum {
	CLOCK_STREAMS = 64
};

/* A vector clock. For each stream, it holds the id of the latest work that is ordered before. */
struct clock {
	u32 after[CLOCK_STREAMS];
};

struct work {
	/*
	 * Ids rise with each submission, and have 28 bits. Work whose order is not checked has the
	 * id 0.
	 */
	_Atomic u32 id;
	/*
	 * All work with an id up to this one is ordered before this work, so its clock need not be
	 * read.
	 */
	u32 ordered_up_to;
	u64 stream;
	bool on_null_stream, on_private_stream;
	enum femur_tool_work_kind kind;
	/*
	 * True once the work has used a fence or a coherent access, and so may synchronize by
	 * itself.
	 */
	atomic_bool synchronizes;
	/* The number of its dispatches and DMA copies that have not ended. */
	atomic_uint parts;
	u64 kernel;
	/* Where the host submitted a copy or a fill. */
	struct stack_trace trace;
	struct clock clock;
};

/*
 * The runtime calls these, through the checker's table in check.c. work_begin and work_end may
 * nest. The outermost work_end returns the work, and the others NULL.
 */
void work_begin(const struct femur_tool_work *submitted);
void work_add_dispatch(const void *arguments);
struct work *work_end(void);
void work_add_transfer(const void *to, const void *from, size_t size);
void work_record(const struct femur_tool_stream *stream, const void *point);
void work_await(const struct femur_tool_stream *stream, const void *point);
void work_finish_stream(const struct femur_tool_stream *stream);
void work_finish_device(int device);
void work_lose_order(void);

/*
 * Returns the clock that the stream's next work would get, or the host's clock if `stream` is NULL.
 */
struct clock work_clock(const struct femur_tool_stream *stream);

/*
 * These return the work that a packet is part of. A packet that the runtime has not announced
 * belongs to work with the id 0.
 */
struct work *work_of_dispatch(u64 arguments);
struct work *work_of_transfer(u64 to, u64 from, u64 size, bool *out_last);

/* Returns the work with that id, or NULL if it is ordered before the clock or cannot be checked. */
const struct work *work_unordered(u32 id, const struct clock *clock);

/* Returns "a copy" or "a fill". */
const char *work_name(const struct work *work);
/* Adds a line to a report that says that this work has "read" or "written" the memory. */
void work_report(const struct work *work, const char *verb);
void work_report_stream(const struct work *work);

#endif
