#include "graph/capture.h"

/* How many of a stream's freed blocks an allocation looks at, the latest first. */
#define REUSE_SEARCH 32

atomic_uint femur_capture_count;
struct femur_capture_sequence *femur_capture_sequences;

static enum femur_status extend(femur_node_list *list, struct femur_node *const *nodes,
				size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!FEMUR_PUSH(*list, nodes[i]))
			return FEMUR_NO_MEMORY;
	}
	return FEMUR_OK;
}

/* Drops dependencies that are listed twice or were destroyed, and gives the serial that marks the
 * rest. */
static uint64_t deduplicate(struct femur_capture *capture)
{
	const uint64_t visit = femur_graphs_serial();
	femur_node_list *dependencies = &capture->dependencies;
	size_t kept = 0;

	for (size_t i = 0; i < dependencies->count; i++) {
		struct femur_node *node =
			femur_graph_find(capture->sequence->graph, dependencies->items[i]);

		if (node && node->visit != visit) {
			node->visit = visit;
			dependencies->items[kept++] = node;
		}
	}
	dependencies->count = capture->unique_count = kept;
	return visit;
}

/* Tidying only when the list has doubled keeps a long run of waits linear. */
static enum femur_status add_dependencies(struct femur_capture *capture,
					  struct femur_node *const *nodes, size_t count)
{
	if (capture->dependencies.count > 2 * capture->unique_count)
		deduplicate(capture);
	return extend(&capture->dependencies, nodes, count);
}

static bool has_graph(const struct femur_capture_sequence *sequence)
{
	return sequence->graph->handle.live && sequence->graph->serial == sequence->graph_serial;
}

static enum femur_status check(const struct femur_capture *capture)
{
	if (!capture)
		return femur_fail(FEMUR_BAD_STATE, "the stream is not capturing");
	if (capture->sequence->invalidated || !has_graph(capture->sequence))
		return femur_fail(FEMUR_CAPTURE_INVALIDATED,
				  "an earlier call has invalidated the capture");
	return FEMUR_OK;
}

enum femur_status femur_capture_of(struct femur_stream *stream, struct femur_capture **out_capture)
{
	struct femur_capture *capture = stream->capture;
	enum femur_status status = check(capture);

	if (!status)
		deduplicate(capture);
	*out_capture = capture;
	return status;
}

static enum femur_status join(struct femur_capture_sequence *sequence, struct femur_stream *stream)
{
	struct femur_capture *capture = calloc(1, sizeof(*capture));
	struct femur_capture **link =
		sequence->origin ? &sequence->origin->next : &sequence->origin;

	if (!capture)
		return FEMUR_NO_MEMORY;
	capture->sequence = sequence;
	capture->stream = stream;
	capture->next = *link;
	*link = capture;
	stream->capture = capture;
	return FEMUR_OK;
}

static void dissolve(struct femur_capture_sequence *sequence)
{
	struct femur_capture_sequence **link = &femur_capture_sequences;

	while (sequence->origin) {
		struct femur_capture *capture = sequence->origin;

		sequence->origin = capture->next;
		if (capture->stream)
			capture->stream->capture = NULL;
		free(capture->dependencies.items);
		free(capture->freed.items);
		free(capture);
	}
	while (sequence->events) {
		struct femur_captured_event *captured = sequence->events;

		sequence->events = captured->next;
		if (captured->event)
			captured->event->captured = NULL;
		free(captured->dependencies.items);
		free(captured);
	}
	if (sequence->owns_graph && has_graph(sequence))
		femur_graph_destroy(sequence->graph);
	while (*link != sequence)
		link = &(*link)->next;
	*link = sequence->next;
	femur_capture_count--;
	free(sequence->dropped.items);
	free(sequence);
}

enum femur_status femur_capture_begin(struct femur_stream *stream, enum femur_capture_mode mode,
				      struct femur_graph *graph, void *const *after, size_t count)
{
	if (stream->kind == FEMUR_STREAM_NULL)
		return femur_fail(FEMUR_CAPTURE_FORBIDS, "the null stream cannot capture");
	if (stream->capture)
		return femur_fail(FEMUR_BAD_STATE, "the stream is capturing already");

	struct femur_capture_sequence *sequence = malloc(sizeof(*sequence));
	const bool owns_graph = !graph;

	if (!sequence || (owns_graph && femur_graph_create(&graph))) {
		free(sequence);
		return FEMUR_NO_MEMORY;
	}
	*sequence = (struct femur_capture_sequence){
		.next = femur_capture_sequences,
		.graph = graph,
		.graph_serial = graph->serial,
		.id = femur_graphs_serial(),
		.mode = mode,
		.thread = pthread_self(),
		.owns_graph = owns_graph,
	};
	femur_capture_sequences = sequence;
	femur_capture_count++;

	enum femur_status status = join(sequence, stream);

	if (!status)
		status = femur_capture_set_dependencies(stream, after, count, true);
	if (status)
		dissolve(sequence);
	return status;
}

/* A tip that has a successor leads to some other tip, which then decides. */
static enum femur_status check_joined(struct femur_capture *origin)
{
	const femur_node_list *dropped = &origin->sequence->dropped;

	if (extend(&origin->dependencies, dropped->items, dropped->count))
		return FEMUR_NO_MEMORY;

	const uint64_t joined = deduplicate(origin);

	for (const struct femur_capture *other = origin->next; other; other = other->next) {
		for (size_t i = 0; i < other->dependencies.count; i++) {
			const struct femur_node *node = femur_graph_find(
				origin->sequence->graph, other->dependencies.items[i]);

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

	struct femur_capture_sequence *sequence = capture->sequence;

	if (capture != sequence->origin)
		return femur_fail(FEMUR_CAPTURE_NOT_ORIGIN, "another stream began the capture");
	if (sequence->mode != FEMUR_CAPTURE_RELAXED &&
	    !pthread_equal(sequence->thread, pthread_self()))
		return femur_fail(FEMUR_CAPTURE_WRONG_THREAD, "another thread began the capture");
	if (!status)
		status = check_joined(capture);
	if (!status) {
		*out_graph = sequence->graph;
		sequence->owns_graph = false;
	}
	dissolve(sequence);
	return status;
}

enum femur_status femur_capture_add(struct femur_stream *stream, struct femur_node_work *work)
{
	struct femur_capture *capture;
	struct femur_node *node;
	enum femur_status status = femur_capture_of(stream, &capture);

	if (status)
		return status;
	if (!FEMUR_RESERVE(capture->dependencies, 1))
		return FEMUR_NO_MEMORY;
	status = femur_graph_add(capture->sequence->graph, work,
				 (void *const *)capture->dependencies.items,
				 capture->dependencies.count, &node);
	if (status)
		return status;
	capture->dependencies.items[0] = node;
	capture->dependencies.count = capture->unique_count = 1;
	/* If there is no room to note it, the block is merely not used again. */
	if (work->kind == FEMUR_NODE_FREE &&
	    work->memory.allocation->allocated_by == node->graph->serial)
		(void)FEMUR_PUSH(capture->freed, work->memory.allocation);
	return FEMUR_OK;
}

enum femur_status femur_capture_set_dependencies(struct femur_stream *stream, void *const *nodes,
						 size_t count, bool replace)
{
	struct femur_capture *capture = stream->capture;
	enum femur_status status = check(capture);

	if (status)
		return status;
	if (count && (!nodes || count > capture->sequence->graph->nodes.count))
		return femur_fail(FEMUR_BAD_VALUE, "there are no %zu nodes to follow", count);

	/* The list may be the stream's own dependencies, which the program was shown. */
	femur_node_list list = { 0 };

	for (size_t i = 0; i < count && !status; i++) {
		struct femur_node *node = femur_graph_find(capture->sequence->graph, nodes[i]);

		status = node ? extend(&list, &node, 1)
			      : femur_fail(FEMUR_BAD_VALUE, "%p is not in the capture", nodes[i]);
	}
	if (!status && replace)
		status = extend(&capture->sequence->dropped, capture->dependencies.items,
				capture->dependencies.count);
	if (!status && replace)
		capture->dependencies.count = capture->unique_count = capture->freed.count = 0;
	if (!status)
		status = add_dependencies(capture, list.items, list.count);
	free(list.items);
	return status;
}

struct femur_graph_allocation *femur_capture_reuse(struct femur_stream *stream,
						   const struct femur_device *device,
						   uint64_t peers, size_t size)
{
	struct femur_graph_allocation *found = NULL;

	femur_graphs_lock();

	struct femur_capture *capture = stream->capture;
	size_t count = check(capture) ? 0 : capture->freed.count;

	for (size_t i = count; !found && i-- && count - i <= REUSE_SEARCH;) {
		const struct femur_allocation *memory = capture->freed.items[i]->memory;

		if (memory->device == device && !(peers & ~memory->mapped) &&
		    size <= memory->size && size >= memory->size / 2) {
			found = capture->freed.items[i];
			capture->freed.items[i] = capture->freed.items[--capture->freed.count];
			found->object->references++;
		}
	}
	femur_graphs_unlock();
	return found;
}

void femur_capture_forget_event(struct femur_event *event)
{
	femur_graphs_lock();
	if (event->captured)
		event->captured->event = NULL;
	event->captured = NULL;
	femur_graphs_unlock();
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

	struct femur_capture_sequence *sequence = capture->sequence;

	if (!event->captured || event->captured->sequence != sequence) {
		struct femur_captured_event *captured = malloc(sizeof(*captured));

		if (!captured)
			return FEMUR_NO_MEMORY;
		femur_capture_forget_event(event);
		*captured =
			(struct femur_captured_event){ sequence, sequence->events, .event = event };
		event->captured = sequence->events = captured;
	}
	event->captured->dependencies.count = 0;
	return extend(&event->captured->dependencies, capture->dependencies.items,
		      capture->dependencies.count);
}

enum femur_status femur_capture_await(struct femur_stream *stream, struct femur_event *event)
{
	const struct femur_captured_event *captured = event->captured;
	struct femur_capture *capture = stream->capture;

	if (!captured)
		return capture && check(capture) ? FEMUR_CAPTURE_INVALIDATED : FEMUR_NOT_READY;
	if (stream->kind == FEMUR_STREAM_NULL) {
		captured->sequence->invalidated = true;
		return femur_fail(FEMUR_CAPTURE_NULL_STREAM, "the null stream cannot capture");
	}
	if (capture && capture->sequence != captured->sequence) {
		capture->sequence->invalidated = captured->sequence->invalidated = true;
		return femur_fail(FEMUR_CAPTURE_MERGED, "the event is of another capture");
	}

	enum femur_status status = check(captured->sequence->origin);

	if (!status && !capture)
		status = join(captured->sequence, stream);
	return status ? status
		      : add_dependencies(stream->capture, captured->dependencies.items,
					 captured->dependencies.count);
}

void femur_capture_forget_stream(struct femur_stream *stream)
{
	femur_graphs_lock();

	struct femur_capture *capture = stream->capture;

	stream->capture = NULL;
	if (capture)
		capture->stream = NULL;
	if (capture && capture == capture->sequence->origin)
		dissolve(capture->sequence);
	femur_graphs_unlock();
}

void femur_capture_forget_device(const struct femur_device *device)
{
	femur_graphs_lock();
	for (struct femur_capture_sequence *sequence = femur_capture_sequences, *next; sequence;
	     sequence = next) {
		next = sequence->next;
		for (struct femur_captured_event *captured = sequence->events; captured;
		     captured = captured->next) {
			if (captured->event && captured->event->device == device)
				femur_capture_forget_event(captured->event);
		}
		for (struct femur_capture *part = sequence->origin->next; part; part = part->next) {
			if (part->stream && part->stream->device == device) {
				sequence->invalidated = true;
				femur_capture_forget_stream(part->stream);
			}
		}
		if (sequence->origin->stream->device == device)
			dissolve(sequence);
	}
	femur_graphs_unlock();
}
