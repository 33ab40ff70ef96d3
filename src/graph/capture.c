#include "graph/capture.h"

/* How many of a stream's freed blocks an allocation looks at, the latest first. */
#define REUSE_SEARCH 32

/* An event's place in a recording: the tips of a stream when it was recorded there. */
struct femur_mark {
	struct femur_recording *recording;
	struct femur_mark *next;
	struct femur_event *event; /* NULL once it has moved on. */
	femur_node_list tips;
};

atomic_uint femur_recording_count;
struct femur_recording *femur_recordings;

static enum femur_status extend(femur_node_list *list, struct femur_node *const *nodes,
				size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!FEMUR_PUSH(*list, nodes[i]))
			return FEMUR_NO_MEMORY;
	}
	return FEMUR_OK;
}

/* Drops tips that are listed twice or were destroyed, and gives the serial that marks the rest. */
static uint64_t tidy(struct femur_capture *capture)
{
	const uint64_t visit = femur_graphs_serial();
	femur_node_list *tips = &capture->tips;
	size_t kept = 0;

	for (size_t i = 0; i < tips->count; i++) {
		struct femur_node *node =
			femur_graph_find(capture->recording->graph, tips->items[i]);

		if (node && node->visit != visit) {
			node->visit = visit;
			tips->items[kept++] = node;
		}
	}
	tips->count = capture->tidy_count = kept;
	return visit;
}

/* Tidying only when the list has doubled keeps a long run of waits linear. */
static enum femur_status add_tips(struct femur_capture *capture, struct femur_node *const *nodes,
				  size_t count)
{
	if (capture->tips.count > 2 * capture->tidy_count)
		tidy(capture);
	return extend(&capture->tips, nodes, count);
}

static bool has_graph(const struct femur_recording *recording)
{
	return recording->graph->handle.live && recording->graph->serial == recording->graph_serial;
}

static enum femur_status check(const struct femur_capture *capture)
{
	if (!capture)
		return femur_fail(FEMUR_BAD_STATE, "the stream is not capturing");
	if (capture->recording->spoilt || !has_graph(capture->recording))
		return femur_fail(FEMUR_CAPTURE_SPOILT, "an earlier call has spoilt the capture");
	return FEMUR_OK;
}

enum femur_status femur_capture_of(struct femur_stream *stream, struct femur_capture **out_capture)
{
	struct femur_capture *capture = stream->capture;
	enum femur_status status = check(capture);

	if (!status)
		tidy(capture);
	*out_capture = capture;
	return status;
}

static enum femur_status join(struct femur_recording *recording, struct femur_stream *stream)
{
	struct femur_capture *capture = calloc(1, sizeof(*capture));
	struct femur_capture **link =
		recording->origin ? &recording->origin->next : &recording->origin;

	if (!capture)
		return FEMUR_NO_MEMORY;
	capture->recording = recording;
	capture->stream = stream;
	capture->next = *link;
	*link = capture;
	stream->capture = capture;
	return FEMUR_OK;
}

static void dissolve(struct femur_recording *recording)
{
	struct femur_recording **link = &femur_recordings;

	while (recording->origin) {
		struct femur_capture *capture = recording->origin;

		recording->origin = capture->next;
		if (capture->stream)
			capture->stream->capture = NULL;
		free(capture->tips.items);
		free(capture->freed.items);
		free(capture);
	}
	while (recording->marks) {
		struct femur_mark *mark = recording->marks;

		recording->marks = mark->next;
		if (mark->event)
			mark->event->mark = NULL;
		free(mark->tips.items);
		free(mark);
	}
	if (recording->owns_graph && has_graph(recording))
		femur_graph_destroy(recording->graph);
	while (*link != recording)
		link = &(*link)->next;
	*link = recording->next;
	femur_recording_count--;
	free(recording->dropped.items);
	free(recording);
}

enum femur_status femur_capture_begin(struct femur_stream *stream, enum femur_capture_mode mode,
				      struct femur_graph *graph, void *const *after, size_t count)
{
	if (stream->kind == FEMUR_STREAM_NULL)
		return femur_fail(FEMUR_CAPTURE_FORBIDS, "the null stream cannot capture");
	if (stream->capture)
		return femur_fail(FEMUR_BAD_STATE, "the stream is capturing already");

	struct femur_recording *recording = malloc(sizeof(*recording));
	const bool owns_graph = !graph;

	if (!recording || (owns_graph && femur_graph_create(&graph))) {
		free(recording);
		return FEMUR_NO_MEMORY;
	}
	*recording = (struct femur_recording){
		.next = femur_recordings,
		.graph = graph,
		.graph_serial = graph->serial,
		.id = femur_graphs_serial(),
		.mode = mode,
		.thread = pthread_self(),
		.owns_graph = owns_graph,
	};
	femur_recordings = recording;
	femur_recording_count++;

	enum femur_status status = join(recording, stream);

	if (!status)
		status = femur_capture_set_tips(stream, after, count, true);
	if (status)
		dissolve(recording);
	return status;
}

/* A tip that has a successor leads to some other tip, which then decides. */
static enum femur_status check_joined(struct femur_capture *origin)
{
	const femur_node_list *dropped = &origin->recording->dropped;

	if (extend(&origin->tips, dropped->items, dropped->count))
		return FEMUR_NO_MEMORY;

	const uint64_t joined = tidy(origin);

	for (const struct femur_capture *other = origin->next; other; other = other->next) {
		for (size_t i = 0; i < other->tips.count; i++) {
			const struct femur_node *node =
				femur_graph_find(origin->recording->graph, other->tips.items[i]);

			if (node && node->visit != joined && TAILQ_EMPTY(&node->out))
				return femur_fail(FEMUR_CAPTURE_UNJOINED,
						  "the stream has not waited for stream %p",
						  (void *)other->stream);
		}
	}
	return FEMUR_OK;
}

enum femur_status femur_capture_end(struct femur_stream *stream, struct femur_graph **out_graph)
{
	struct femur_capture *capture = stream->capture;
	enum femur_status status = check(capture);

	if (!capture)
		return status;

	struct femur_recording *recording = capture->recording;

	if (capture != recording->origin)
		return femur_fail(FEMUR_CAPTURE_NOT_ORIGIN, "another stream began the capture");
	if (recording->mode != FEMUR_CAPTURE_RELAXED &&
	    !pthread_equal(recording->thread, pthread_self()))
		return femur_fail(FEMUR_CAPTURE_WRONG_THREAD, "another thread began the capture");
	if (!status)
		status = check_joined(capture);
	if (!status) {
		*out_graph = recording->graph;
		recording->owns_graph = false;
	}
	dissolve(recording);
	return status;
}

enum femur_status femur_capture_add(struct femur_stream *stream, struct femur_work *work)
{
	struct femur_capture *capture;
	struct femur_node *node;
	enum femur_status status = femur_capture_of(stream, &capture);

	if (status)
		return status;
	if (!FEMUR_RESERVE(capture->tips, 1))
		return FEMUR_NO_MEMORY;
	status = femur_graph_add(capture->recording->graph, work,
				 (void *const *)capture->tips.items, capture->tips.count, &node);
	if (status)
		return status;
	capture->tips.items[0] = node;
	capture->tips.count = capture->tidy_count = 1;
	/* If there is no room to note it, the block is merely not used again. */
	if (work->kind == FEMUR_WORK_FREE && work->block->allocated_by == node->graph->serial)
		(void)FEMUR_PUSH(capture->freed, work->block);
	return FEMUR_OK;
}

enum femur_status femur_capture_set_tips(struct femur_stream *stream, void *const *nodes,
					 size_t count, bool replace)
{
	struct femur_capture *capture = stream->capture;
	enum femur_status status = check(capture);

	if (status)
		return status;
	if (count && (!nodes || count > capture->recording->graph->nodes.count))
		return femur_fail(FEMUR_BAD_VALUE, "there are no %zu nodes to follow", count);

	/* The list may be the stream's own tips, which the program was shown. */
	femur_node_list list = { 0 };

	for (size_t i = 0; i < count && !status; i++) {
		struct femur_node *node = femur_graph_find(capture->recording->graph, nodes[i]);

		status = node ? extend(&list, &node, 1)
			      : femur_fail(FEMUR_BAD_VALUE, "%p is not in the capture", nodes[i]);
	}
	if (!status && replace)
		status = extend(&capture->recording->dropped, capture->tips.items,
				capture->tips.count);
	if (!status && replace)
		capture->tips.count = capture->tidy_count = capture->freed.count = 0;
	if (!status)
		status = add_tips(capture, list.items, list.count);
	free(list.items);
	return status;
}

struct femur_block *femur_capture_reuse(struct femur_stream *stream,
					const struct femur_device *device, uint64_t peers,
					size_t size)
{
	struct femur_capture *capture = stream->capture;
	size_t count = check(capture) ? 0 : capture->freed.count;

	for (size_t i = count; i-- && count - i <= REUSE_SEARCH;) {
		struct femur_block *block = capture->freed.items[i];
		const struct femur_allocation *allocation = block->allocation;

		if (allocation->device == device && !(peers & ~allocation->mapped) &&
		    size <= allocation->size && size >= allocation->size / 2) {
			capture->freed.items[i] = capture->freed.items[--capture->freed.count];
			block->object->references++;
			return block;
		}
	}
	return NULL;
}

void femur_capture_forget_event(struct femur_event *event)
{
	if (event->mark)
		event->mark->event = NULL;
	event->mark = NULL;
}

enum femur_status femur_capture_record(struct femur_stream *stream, struct femur_event *event)
{
	struct femur_capture *capture;

	if (!stream->capture) {
		femur_capture_forget_event(event);
		return FEMUR_NOT_READY;
	}

	enum femur_status status = femur_capture_of(stream, &capture);

	if (status)
		return status;

	struct femur_recording *recording = capture->recording;

	if (!event->mark || event->mark->recording != recording) {
		struct femur_mark *mark = malloc(sizeof(*mark));

		if (!mark)
			return FEMUR_NO_MEMORY;
		femur_capture_forget_event(event);
		*mark = (struct femur_mark){ recording, recording->marks, .event = event };
		event->mark = recording->marks = mark;
	}
	event->mark->tips.count = 0;
	return extend(&event->mark->tips, capture->tips.items, capture->tips.count);
}

enum femur_status femur_capture_await(struct femur_stream *stream, struct femur_event *event)
{
	const struct femur_mark *mark = event->mark;
	struct femur_capture *capture = stream->capture;

	if (!mark)
		return capture && check(capture) ? FEMUR_CAPTURE_SPOILT : FEMUR_NOT_READY;
	if (stream->kind == FEMUR_STREAM_NULL) {
		mark->recording->spoilt = true;
		return femur_fail(FEMUR_CAPTURE_NULL_STREAM, "the null stream cannot capture");
	}
	if (capture && capture->recording != mark->recording) {
		capture->recording->spoilt = mark->recording->spoilt = true;
		return femur_fail(FEMUR_CAPTURE_MERGED, "the event is of another capture");
	}

	enum femur_status status = check(mark->recording->origin);

	if (!status && !capture)
		status = join(mark->recording, stream);
	return status ? status : add_tips(stream->capture, mark->tips.items, mark->tips.count);
}

enum femur_status femur_capture_allow_event_wait(struct femur_event *event)
{
	if (!event->mark)
		return FEMUR_OK;
	event->mark->recording->spoilt = true;
	return femur_fail(FEMUR_CAPTURE_EVENT, "the event was recorded in a capture");
}

void femur_capture_forget_stream(struct femur_stream *stream)
{
	struct femur_capture *capture = stream->capture;

	if (!capture)
		return;
	capture->stream = NULL;
	stream->capture = NULL;
	if (capture == capture->recording->origin)
		dissolve(capture->recording);
}

void femur_capture_forget_device(const struct femur_device *device)
{
	for (struct femur_recording *recording = femur_recordings, *next; recording;
	     recording = next) {
		next = recording->next;
		for (struct femur_mark *mark = recording->marks; mark; mark = mark->next) {
			if (mark->event && mark->event->device == device)
				femur_capture_forget_event(mark->event);
		}
		for (struct femur_capture *part = recording->origin->next; part;
		     part = part->next) {
			if (part->stream && part->stream->device == device) {
				recording->spoilt = true;
				femur_capture_forget_stream(part->stream);
			}
		}
		if (recording->origin->stream->device == device)
			dissolve(recording);
	}
}
