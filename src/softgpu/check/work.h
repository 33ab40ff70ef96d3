/*
 * Kernels, copies and fills, and the order that streams, events and waits put them in, as vector
 * clocks. All of the host's threads count as one, since what orders them cannot be seen.
 */
#ifndef SOFTGPU_CHECK_WORK_H
#define SOFTGPU_CHECK_WORK_H

#include <stdatomic.h>

#include "checker.h"
#include "report.h"

/* Streams whose ids differ by a multiple of this count as one. */
enum {
	CLOCK_STREAMS = 64
};

/* For each stream, the id of the latest work that comes before. */
struct clock {
	u32 after[CLOCK_STREAMS];
};

struct work {
	/* They rise, and have 28 bits. 0 stands for work whose order is not checked. */
	_Atomic u32 id;
	/* All work up to this id comes before it. */
	u32 horizon;
	u64 stream;
	bool on_null_stream, on_private_stream;
	enum femur_checked_work kind;
	/* It uses fences or polls, and so may order itself. */
	atomic_bool synchronizes;
	/* Its dispatches and DMA copies that have not ended. */
	atomic_uint parts;
	u64 kernel;
	struct trace trace; /* Unless it is a kernel. */
	struct clock clock;
};

/* The runtime's calls: see struct femur_checker. work_end gives the work once it is whole. */
void work_begin(const struct femur_checked_stream *stream, enum femur_checked_work kind);
void work_add_dispatch(const void *arguments);
struct work *work_end(void);
void work_add_transfer(const void *to, const void *from, size_t size);
void work_record(const struct femur_checked_stream *stream, const void *point);
void work_await(const struct femur_checked_stream *stream, const void *point);
void work_finish_stream(const struct femur_checked_stream *stream);
void work_finish_device(int device);
void work_lose_order(void);

/* What a stream's next work would follow or, for NULL, what the host has waited for. */
struct clock work_clock(const struct femur_checked_stream *stream);

/* The work that a packet is part of. What the runtime has not announced has one with id 0. */
struct work *work_of_dispatch(u64 arguments);
struct work *work_of_transfer(u64 to, u64 from, u64 size, bool *out_last);

/* The work with that id, if it is known and nothing puts it before the clock; otherwise NULL. */
const struct work *work_unordered(u32 id, const struct clock *clock);

/* "a copy" or "a fill". */
const char *work_name(const struct work *work);
/* A line that says what the work has done to some memory. */
void work_report(const struct work *work, const char *deed);
void work_report_stream(const struct work *work);

#endif
