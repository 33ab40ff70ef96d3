#include "runtime/execution_context.h"

#include "mempool/pool.h"
#include "runtime/submit.h"

/* The part of a context's work that none of its streams knows of. */
struct femur_context_work {
	femur_sync_points of_destroyed_streams;
	femur_sync_points awaited; /* Each is where an event that the context waits for is over. */
};

FEMUR_DEFINE_HANDLES(femur_execution_contexts, struct femur_execution_context);

/* It guards all contexts, and keeps the program's streams from being destroyed during a walk. */
static struct femur_mutex lock = FEMUR_LOCK(EXECUTION_CONTEXTS);
static struct femur_execution_context *primaries[FEMUR_MAX_DEVICES];

struct named_partition {
	struct femur_handle handle;
	struct femur_partition partition;
};

static struct femur_handles partitions;

void *femur_partition_handle(const struct femur_partition *partition)
{
	struct named_partition *named = NULL;

	while ((named = femur_handles_next(&partitions, named))) {
		if (!memcmp(&named->partition, partition, sizeof(*partition)))
			return named;
	}
	named = femur_handles_allocate(&partitions);
	if (named) {
		named->partition = *partition;
		femur_handle_publish(&named->handle);
	}
	return named;
}

const struct femur_partition *femur_partition_find(void *handle)
{
	const struct named_partition *named = femur_handles_find(&partitions, handle);

	return named ? &named->partition : NULL;
}

static bool is_primary(const struct femur_execution_context *context)
{
	return context == primaries[context->partition.device->ordinal];
}

struct femur_execution_context *femur_context_create(const struct femur_partition *partition)
{
	static _Atomic uint64_t last_id;
	struct femur_context_work *work = calloc(1, sizeof(*work));
	struct femur_execution_context *context =
		work ? femur_handles_allocate(&femur_execution_contexts) : NULL;

	if (!context) {
		free(work);
		return NULL;
	}
	context->id = ++last_id;
	context->partition = *partition;
	context->work = work;
	femur_handle_publish(&context->handle);
	return context;
}

struct femur_execution_context *femur_context_primary(struct femur_device *device)
{
	femur_mutex_lock(&lock);

	struct femur_execution_context *context = primaries[device->ordinal] =
		primaries[device->ordinal]
			?: femur_context_create(&(struct femur_partition){ .device = device });

	femur_mutex_unlock(&lock);
	return context;
}

/* Walks the context's streams that have a handle. The caller holds the lock. */
static struct femur_stream *next_stream(const struct femur_execution_context *context,
					struct femur_stream *stream)
{
	while ((stream = femur_handles_next(&femur_streams, stream))) {
		if (is_primary(context) ? stream->device == context->partition.device
					: stream->context_id == context->id)
			break;
	}
	return stream;
}

enum femur_status femur_context_destroy(struct femur_execution_context *context)
{
	femur_mutex_lock(&lock);

	const bool destroys = !is_primary(context) && femur_handle_revoke(&context->handle);

	for (struct femur_stream *stream = NULL;
	     destroys && (stream = next_stream(context, stream));) {
		stream->detached = true;
		/* Asking invalidates a capture. */
		femur_capture_allow_direct_work(stream);
	}
	femur_mutex_unlock(&lock);
	if (!destroys)
		return femur_fail(FEMUR_BAD_VALUE, "a primary context cannot be destroyed");
	free(context->work->of_destroyed_streams.items);
	free(context->work->awaited.items);
	free(context->work);
	femur_handles_free(&femur_execution_contexts, context);
	return FEMUR_OK;
}

/* Adds a point to a list that lasts, and drops those that have passed. */
static enum femur_status remember(femur_sync_points *points, struct femur_sync_point point)
{
	for (size_t i = points->count; i--;) {
		if (femur_sync_point_passed(points->items[i]))
			points->items[i] = points->items[--points->count];
	}
	return femur_sync_points_add(points, point) ? FEMUR_OK : FEMUR_NO_MEMORY;
}

static enum femur_status await_all(struct femur_stream *stream, const femur_sync_points *points)
{
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < points->count && !status; i++)
		status = femur_stream_await_point(stream, points->items[i]);
	return status;
}

static enum femur_status join(struct femur_stream *stream,
			      const struct femur_execution_context *context)
{
	return context ? await_all(stream, &context->work->awaited) : FEMUR_OK;
}

/* Until the process has had a context, nothing walks its streams and none has to be joined. */
static bool any_context(void)
{
	return femur_execution_contexts.used_bytes;
}

enum femur_status femur_create_stream(const struct femur_partition *partition,
				      struct femur_execution_context *context,
				      enum femur_stream_kind kind, enum femur_priority priority,
				      struct femur_stream **out_stream)
{
	struct femur_queue_traits traits = { .priority = priority };

	memcpy(traits.mask, partition->mask, sizeof(traits.mask));
	if (!any_context())
		return femur_stream_create_on(partition->device, kind, &traits, out_stream);
	femur_mutex_lock(&lock);

	enum femur_status status =
		femur_stream_create_on(partition->device, kind, &traits, out_stream);

	if (!status) {
		(*out_stream)->context_id = context ? context->id : 0;
		status = join(*out_stream, context)
				 ?: join(*out_stream, primaries[partition->device->ordinal]);
		if (status)
			femur_stream_destroy(*out_stream);
	}
	femur_mutex_unlock(&lock);
	return status;
}

/* A walk that found the stream before it was withdrawn still holds the lock. */
static enum femur_status destroy_plain_stream(struct femur_stream *stream)
{
	if (!femur_stream_withdraw(stream))
		return FEMUR_BAD_HANDLE;
	if (any_context()) {
		femur_mutex_lock(&lock);
		femur_mutex_unlock(&lock);
	}
	femur_stream_free(stream);
	return FEMUR_OK;
}

enum femur_status femur_destroy_stream(struct femur_stream *stream)
{
	struct femur_execution_context *context = NULL;
	enum femur_status status = FEMUR_OK;

	if (stream->capture)
		femur_capture_forget_stream(stream);
	if (!stream->context_id)
		return destroy_plain_stream(stream);
	femur_mutex_lock(&lock);
	while ((context = femur_handles_next(&femur_execution_contexts, context))) {
		if (context->id == stream->context_id)
			status = remember(&context->work->of_destroyed_streams,
					  femur_stream_tail(stream));
	}
	status = status ?: femur_stream_destroy(stream);
	femur_mutex_unlock(&lock);
	return status;
}

static enum femur_status check_captures(const struct femur_execution_context *context)
{
	enum femur_status status = FEMUR_OK;

	if (is_primary(context))
		return femur_capture_allow_device_wait(context->partition.device);
	for (struct femur_stream *stream = NULL; (stream = next_stream(context, stream));)
		status = femur_capture_allow_direct_work(stream) ?: status;
	return status;
}

static bool add_all(femur_sync_points *points, const femur_sync_points *more)
{
	bool complete = true;

	for (size_t i = 0; i < more->count && complete; i++)
		complete = femur_sync_points_add(points, more->items[i]);
	return complete;
}

static bool add_tails(const struct femur_execution_context *context, femur_sync_points *points)
{
	if (is_primary(context))
		return femur_device_tails(context->partition.device, points);

	bool complete = add_all(points, &context->work->of_destroyed_streams) &&
			add_all(points, &context->work->awaited);

	for (struct femur_stream *stream = NULL;
	     complete && (stream = next_stream(context, stream));)
		complete = femur_sync_points_add(points, femur_stream_tail(stream));
	return complete;
}

/* Lists the ends of the context's work. Tools know streams and devices, and nothing in between. */
static enum femur_status list_work(const struct femur_execution_context *context,
				   femur_sync_points *points)
{
	femur_mutex_lock(&lock);

	const enum femur_status status = check_captures(context)
						 ?: add_tails(context, points) ? FEMUR_OK
									       : FEMUR_NO_MEMORY;

	femur_mutex_unlock(&lock);
	FEMUR_NOTIFY(order_unknown);
	return status ?: femur_device_fault(context->partition.device);
}

enum femur_status femur_context_synchronize(struct femur_execution_context *context)
{
	femur_sync_points points = { 0 };
	const enum femur_status status = list_work(context, &points);

	return femur_pools_after(context->partition.device,
				 femur_sync_points_finish(&points, status, true), true);
}

enum femur_status femur_context_record(struct femur_execution_context *context,
				       struct femur_event *event)
{
	femur_sync_points points = { 0 };
	struct femur_stream *joint = NULL;
	enum femur_status status =
		list_work(context, &points)
			?: femur_stream_create_private(context->partition.device,
						       FEMUR_STREAM_INDEPENDENT, &joint);

	if (!status) {
		status = await_all(joint, &points)
				 ?: femur_submit_event(joint, event, FEMUR_NODE_RECORD, false);
		femur_stream_destroy(joint);
	}
	free(points.items);
	return status;
}

/* The event may be recorded again, so a stream of our own turns its present state into a point. */
static enum femur_status await_in_later_streams(struct femur_execution_context *context,
						struct femur_event *event)
{
	struct femur_stream *marker;
	enum femur_status status = femur_stream_create_private(context->partition.device,
							       FEMUR_STREAM_INDEPENDENT, &marker);

	if (status)
		return status;
	status = femur_stream_await_event(marker, event)
			 ?: remember(&context->work->awaited, femur_stream_tail(marker));
	femur_stream_destroy(marker);
	return status;
}

enum femur_status femur_context_await(struct femur_execution_context *context,
				      struct femur_event *event)
{
	FEMUR_NOTIFY(order_unknown);
	femur_mutex_lock(&lock);

	enum femur_status status = check_captures(context)
					   ?: femur_capture_allow_event_wait(event)
					   ?: await_in_later_streams(context, event);

	/* The threads' own streams have no handle, but they follow the null stream. */
	if (!status && is_primary(context))
		status = femur_stream_await_event(femur_null_stream(context->partition.device),
						  event);
	for (struct femur_stream *stream = NULL;
	     !status && (stream = next_stream(context, stream));)
		status = femur_stream_await_event(stream, event);
	femur_mutex_unlock(&lock);
	return status;
}
