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
	/* Ids rise with each submission, and have 28 bits. */
	_Atomic u32 id;
	/*
	 * All work with an id up to this one is ordered before this work, so its clock need not be
	 * read.
	 */
	u32 ordered_up_to;
	u64 stream;
	bool on_null_stream, on_private_stream;
	enum femur_tool_work_kind kind;
	/* True once the work has used a fence. `uses_flags` also counts coherent accesses. */
	atomic_bool fenced, uses_flags;
	/* True if something that the checker cannot see may order this work with other work. */
	atomic_bool order_unknown;
	/*
	 * For the kernel of an OpenMP construct, or the copies of a `target update`: when the
	 * construct began and ended, by a counter. The end is 0 until then.
	 */
	u32 construct_begin;
	_Atomic u32 construct_end;
	/* The number of its dispatches and DMA copies that have not ended. */
	atomic_uint parts;
	u64 kernel;
	/* Where the host submitted it. For a kernel, this is empty unless it was asked for. */
	struct stack_trace trace;
	struct clock clock;
};

/*
 * The runtime calls these, through the checker's table in runtime.c. work_begin and work_end may
 * nest. The outermost work_end returns the work, and the others NULL.
 */
void work_begin(const struct femur_tool_work *submitted, bool traces_kernel);
void work_add_dispatch(const void *arguments);
struct work *work_end(void);
void work_add_transfer(const void *to, const void *from, size_t size);
void work_record(const struct femur_tool_stream *stream, const void *point);
void work_await(const struct femur_tool_stream *stream, const void *point);
void work_finish_stream(const struct femur_tool_stream *stream);
void work_finish_device(int device);
void work_lose_order(void);
/* These surround an OpenMP construct. With `updates`, its copies are the program's own. */
void work_begin_construct(bool updates);
void work_end_construct(void);

/*
 * The work has set a flag that other work or the host may have waited for. From now on, it and all
 * work before it count as ordered with everything.
 */
void work_publish(const struct work *work);
/* The work has read a flag that the host or another process may have set. */
void work_follow_outside(struct work *work);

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
/* Returns the work with that id, or NULL if it is ordered with `work` or cannot be checked. */
const struct work *work_concurrent(u32 id, const struct work *work);

/* Returns "a copy" or "a fill". */
const char *work_name(const struct work *work);
/* Adds a line to a report that says that this work has "read" or "written" the memory. */
void work_report(const struct work *work, const char *verb);
/* Adds a text such as " on stream 2". */
void work_report_stream(const struct work *work);

#endif
