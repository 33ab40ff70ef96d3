/*
 * Stream capture. A recording begins on one stream, and others join it by waiting for its events.
 * A call that breaks a rule spoils the recording, which then gives no graph. The caller holds the
 * graphs' lock, and needs to call at all only while femur_recording_count is not 0.
 */
#ifndef FEMUR_GRAPH_CAPTURE_H
#define FEMUR_GRAPH_CAPTURE_H

#include "graph/graph.h"

/* Whose unsafe calls a recording forbids, or which recordings a thread heeds. */
enum femur_capture_mode {
	FEMUR_CAPTURE_GLOBAL,
	FEMUR_CAPTURE_THREAD,
	FEMUR_CAPTURE_RELAXED,
};

struct femur_recording {
	struct femur_recording *next;
	struct femur_graph *graph;
	uint64_t graph_serial; /* The program can destroy the graph meanwhile. */
	uint64_t id;
	enum femur_capture_mode mode;
	pthread_t thread;
	bool spoilt, owns_graph;
	struct femur_capture *origin; /* The first of the list. */
	struct femur_mark *marks;
	femur_node_list dropped; /* Tips that the program replaced, and so need not join. */
};

/* One stream's part in a recording. */
struct femur_capture {
	struct femur_recording *recording;
	struct femur_capture *next;
	struct femur_stream *stream; /* NULL once it is destroyed. */
	/* What its next node will follow. Those past `tidy_count` may be listed twice. */
	femur_node_list tips;
	size_t tidy_count;
	/* Blocks that it has freed, which its later nodes can therefore have again. */
	FEMUR_VECTOR(struct femur_block *) freed;
};

extern struct femur_recording *femur_recordings;

/* Into a new graph, if `graph` is NULL. */
FEMUR_API enum femur_status femur_capture_begin(struct femur_stream *stream,
						enum femur_capture_mode mode,
						struct femur_graph *graph, void *const *after,
						size_t count);
/* Unless the stream or the thread is the wrong one, the recording is over, even on failure. */
FEMUR_API enum femur_status femur_capture_end(struct femur_stream *stream,
					      struct femur_graph **out_graph);

/* Gives the stream's part, with tidy tips. FEMUR_BAD_STATE if it has none, or CAPTURE_SPOILT. */
FEMUR_API enum femur_status femur_capture_of(struct femur_stream *stream,
					     struct femur_capture **out_capture);
FEMUR_API enum femur_status femur_capture_add(struct femur_stream *stream, struct femur_work *work);
FEMUR_API enum femur_status femur_capture_set_tips(struct femur_stream *stream, void *const *nodes,
						   size_t count, bool replace);
/* Instead of femur_block_create: one of about that size that the stream has freed, or NULL. */
FEMUR_API struct femur_block *femur_capture_reuse(struct femur_stream *stream,
						  const struct femur_device *device, uint64_t peers,
						  size_t size);

/* Each gives FEMUR_NOT_READY if no recording is concerned, and the stream has to do it itself. */
FEMUR_API enum femur_status femur_capture_record(struct femur_stream *stream,
						 struct femur_event *event);
FEMUR_API enum femur_status femur_capture_await(struct femur_stream *stream,
						struct femur_event *event);

/* Each says whether a thread in that mode may do so now, and if not, spoils what forbids it. */
FEMUR_API enum femur_status femur_capture_allow_unsafe(enum femur_capture_mode mode);
FEMUR_API enum femur_status femur_capture_allow_direct_work(struct femur_stream *stream);
FEMUR_API enum femur_status femur_capture_allow_stream_wait(struct femur_stream *stream,
							    enum femur_capture_mode mode);
FEMUR_API enum femur_status femur_capture_allow_event_wait(struct femur_event *event);
FEMUR_API enum femur_status femur_capture_allow_device_wait(const struct femur_device *device);
/* The null stream follows all blocking streams. A mere question `spoils` nothing. */
FEMUR_API enum femur_status femur_capture_allow_null_stream(const struct femur_device *device,
							    bool spoils);

/* Each is about to go, or to be reset. */
FEMUR_API void femur_capture_forget_stream(struct femur_stream *stream);
FEMUR_API void femur_capture_forget_event(struct femur_event *event);
FEMUR_API void femur_capture_forget_device(const struct femur_device *device);

#endif
