/*
 * Stream capture. A capture sequence begins on one stream, and others join it by waiting for its
 * events. A call that breaks a rule invalidates the sequence, which then yields no graph. The
 * caller holds the graphs' lock, unless a function says otherwise.
 */
#ifndef FEMUR_GRAPH_CAPTURE_H
#define FEMUR_GRAPH_CAPTURE_H

#include "graph/graph.h"

/* This says whose unsafe calls a sequence forbids, or which sequences a thread heeds. */
enum femur_capture_mode {
	FEMUR_CAPTURE_GLOBAL,
	FEMUR_CAPTURE_THREAD,
	FEMUR_CAPTURE_RELAXED,
};

struct femur_capture_sequence {
	struct femur_capture_sequence *next;
	struct femur_graph *graph;
	uint64_t graph_serial; /* The program can destroy the graph meanwhile. */
	uint64_t id;
	enum femur_capture_mode mode;
	pthread_t thread;
	bool invalidated, owns_graph;
	struct femur_capture *origin; /* The stream that began it, which heads the list of all. */
	struct femur_captured_event *events;
	femur_node_list dropped; /* Dependencies that the program replaced, and so need not join. */
};

/* One stream's part in a sequence. */
struct femur_capture {
	struct femur_capture_sequence *sequence;
	struct femur_capture *next;
	struct femur_stream *stream; /* It is NULL once the stream is destroyed. */
	/* The nodes that its next node will follow. Those past `unique_count` may be listed twice.
	 */
	femur_node_list dependencies;
	size_t unique_count;
	/* The allocations that it has freed, which its later nodes can therefore have again. */
	FEMUR_VECTOR(struct femur_graph_allocation *) freed;
};

/* An event's place in a sequence: the dependencies that a stream had when it recorded the event. */
struct femur_captured_event {
	struct femur_capture_sequence *sequence;
	struct femur_captured_event *next;
	struct femur_event
		*event; /* It is NULL once the event is recorded elsewhere or destroyed. */
	femur_node_list dependencies;
};

extern struct femur_capture_sequence *femur_capture_sequences;
extern FEMUR_API atomic_uint femur_capture_count;

/* While this is false, no call on a stream needs the graphs' lock. */
static inline bool femur_any_capture(void)
{
	return unlikely(atomic_load_explicit(&femur_capture_count, memory_order_relaxed));
}

/* Captures into a new graph if `graph` is NULL. */
FEMUR_API enum femur_status femur_capture_begin(struct femur_stream *stream,
						enum femur_capture_mode mode,
						struct femur_graph *graph, void *const *after,
						size_t count);
/* Unless the stream or the thread is the wrong one, the sequence is over, even on failure. */
FEMUR_API enum femur_status femur_capture_end(struct femur_stream *stream,
					      struct femur_graph **out_graph);

/* Returns the stream's part, with each dependency listed once. It fails for an invalidated one. */
FEMUR_API enum femur_status femur_capture_of(struct femur_stream *stream,
					     struct femur_capture **out_capture);
enum femur_status femur_capture_add(struct femur_stream *stream, struct femur_node_work *work);
FEMUR_API enum femur_status femur_capture_set_dependencies(struct femur_stream *stream,
							   void *const *nodes, size_t count,
							   bool replace);

/* Each returns FEMUR_NOT_READY if no capture is concerned, and the stream has to do it itself. */
enum femur_status femur_capture_record(struct femur_stream *stream, struct femur_event *event);
enum femur_status femur_capture_await(struct femur_stream *stream, struct femur_event *event);

/* The rest take the graphs' lock themselves. */

/* Returns a reference to an allocation of about that size that the stream has freed, or NULL. */
struct femur_graph_allocation *femur_capture_reuse(struct femur_stream *stream,
						   const struct femur_device *device,
						   uint64_t peers, size_t size);
/* The stream or event is about to be destroyed, or the device to be reset. */
void femur_capture_forget_stream(struct femur_stream *stream);
void femur_capture_forget_event(struct femur_event *event);
void femur_capture_forget_device(const struct femur_device *device);

#endif
