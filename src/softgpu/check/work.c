#include "work.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "softgpu/config.h"
#include "softgpu/host.h"
#include "totals.h"

enum {
	/* Only this many pieces of work are remembered. Older work counts as ordered. */
	HISTORY_LENGTH = 1 << 15,
	LAST_ID = (1 << 28) - 1,
	PENDING_DISPATCHES = 1 << 14
};

struct sync_point {
	const void *name;
	struct clock clock;
};

struct pending_transfer {
	u64 to, from, size, left;
	struct work *work;
	struct pending_transfer *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct work *history, unknown = { .order_unknown = true };
static u32 last_id;
static atomic_bool order_lost;
static struct clock host, latest, streams[CLOCK_STREAMS];
/* The work that flags in memory may have ordered before any other. */
static struct clock published;
static struct device_clocks {
	struct clock null, blocking, all;
} devices[SOFTGPU_MAX_GPUS];
static void *sync_points;

/*
 * A hash table by the address of the arguments, with the oldest first in each list. The launches of
 * one graph share their arguments, and run in order.
 */
static struct pending_dispatch {
	u64 arguments;
	struct work *work;
	struct pending_dispatch *next;
} * dispatches[PENDING_DISPATCHES];
static struct pending_transfer *transfers;

static _Thread_local struct work *current;
static _Thread_local unsigned int depth;

static u32 construct_events, open_constructs;
/* The construct that this thread is running. `begin` is 0 if there is none. */
static _Thread_local struct {
	u32 begin, last_id, ordered_up_to;
	bool updates;
} construct;

static void merge(struct clock *clock, const struct clock *other)
{
	for (int i = 0; i < CLOCK_STREAMS; i++)
		clock->after[i] = MAX(clock->after[i], other->after[i]);
}

/*
 * Returns the stream's clock, after ordering it behind the host and applying the null stream's
 * implicit waits. The caller holds the lock, here and for the next two functions.
 */
static struct clock *update_stream_clock(const struct femur_tool_stream *stream)
{
	const struct device_clocks *device = &devices[stream->device % SOFTGPU_MAX_GPUS];
	struct clock *clock = &streams[stream->id % CLOCK_STREAMS];

	merge(clock, &host);
	if (stream->null || stream->blocking)
		merge(clock, stream->null ? &device->blocking : &device->null);
	return clock;
}

/* Adds the stream's clock to those that the null stream and a wait for the device follow. */
static void publish(const struct femur_tool_stream *stream, const struct clock *clock)
{
	struct device_clocks *device = &devices[stream->device % SOFTGPU_MAX_GPUS];

	merge(&device->all, clock);
	if (stream->null || stream->blocking)
		merge(stream->null ? &device->null : &device->blocking, clock);
}

static void place_in_order(struct work *work, const struct femur_tool_stream *stream, u32 id)
{
	struct clock *clock = update_stream_clock(stream);

	latest.after[stream->id % CLOCK_STREAMS] = clock->after[stream->id % CLOCK_STREAMS] = id;
	for (int i = 0; i < CLOCK_STREAMS; i++) {
		if (clock->after[i] < latest.after[i])
			work->ordered_up_to = MIN(work->ordered_up_to, clock->after[i]);
	}
	work->clock = *clock;
	publish(stream, clock);
}

/*
 * The runtime orders the copies that map and unmap data by its table of mappings, so only the rest
 * of a construct's work can race.
 */
static void place_in_construct(struct work *work)
{
	if (construct.begin && (work->kind == FEMUR_TOOL_KERNEL || construct.updates)) {
		work->construct_begin = construct.begin;
		work->ordered_up_to = construct.ordered_up_to;
		return;
	}
	work->order_unknown = true;
	if (work->kind == FEMUR_TOOL_KERNEL)
		totals_switch_off(CHECK_ORDER_OF_KERNEL);
}

void work_begin(const struct femur_tool_work *submitted, bool traces_kernel)
{
	const struct femur_tool_stream *stream = &submitted->stream;
	const enum femur_tool_work_kind kind = submitted->kind;

	if (depth++)
		return;
	pthread_mutex_lock(&lock);
	if (!history)
		history = host_allocate(HISTORY_LENGTH * sizeof(*history));
	if (last_id++ == LAST_ID) {
		last_id = 1;
		work_lose_order();
	}
	current = &history[last_id % HISTORY_LENGTH];
	*current = (struct work){ .ordered_up_to = last_id - 1,
				  .stream = stream->id,
				  .on_null_stream = stream->null,
				  .on_private_stream = stream->private,
				  .kind = kind };
	if (stream->private)
		place_in_construct(current);
	else if (!order_lost)
		place_in_order(current, stream, last_id);
	current->id = last_id;
	pthread_mutex_unlock(&lock);
	if (kind != FEMUR_TOOL_KERNEL || traces_kernel)
		stack_trace_take(&current->trace);
}

void work_begin_construct(bool updates)
{
	pthread_mutex_lock(&lock);
	construct.begin = ++construct_events;
	construct.last_id = last_id;
	construct.ordered_up_to = open_constructs++ ? 0 : last_id;
	construct.updates = updates;
	pthread_mutex_unlock(&lock);
}

void work_end_construct(void)
{
	pthread_mutex_lock(&lock);
	construct_events++;
	for (u32 i = 0; i < MIN(last_id - construct.last_id, HISTORY_LENGTH); i++) {
		struct work *work = &history[(last_id - i) % HISTORY_LENGTH];

		if (work->construct_begin == construct.begin)
			work->construct_end = construct_events;
	}
	open_constructs--;
	construct.begin = 0;
	pthread_mutex_unlock(&lock);
}

struct work *work_end(void)
{
	return --depth ? NULL : current;
}

static struct pending_dispatch **list_of(u64 arguments)
{
	return &dispatches[(arguments / 64 + arguments / (64 * PENDING_DISPATCHES) * 4099) %
			   PENDING_DISPATCHES];
}

void work_add_dispatch(const void *arguments)
{
	struct pending_dispatch *dispatch = host_allocate_small(sizeof(*dispatch));
	struct pending_dispatch **link = list_of((u64)arguments);

	*dispatch = (struct pending_dispatch){ (u64)arguments, current, NULL };
	current->parts++;
	pthread_mutex_lock(&lock);
	while (*link)
		link = &(*link)->next;
	*link = dispatch;
	pthread_mutex_unlock(&lock);
}

struct work *work_of_dispatch(u64 arguments)
{
	struct pending_dispatch **link = list_of(arguments), *dispatch;
	struct work *work = &unknown;

	pthread_mutex_lock(&lock);
	while ((dispatch = *link) && dispatch->arguments != arguments)
		link = &dispatch->next;
	if (dispatch) {
		work = dispatch->work;
		*link = dispatch->next;
		free(dispatch);
	}
	pthread_mutex_unlock(&lock);
	return work;
}

void work_add_transfer(const void *to, const void *from, size_t size)
{
	struct pending_transfer *transfer, **link = &transfers;

	if (!depth)
		return;
	transfer = host_allocate_small(sizeof(*transfer));
	*transfer = (struct pending_transfer){ (u64)to, (u64)from, size, size, current, NULL };
	current->parts++;
	pthread_mutex_lock(&lock);
	while (*link)
		link = &(*link)->next;
	*link = transfer;
	pthread_mutex_unlock(&lock);
}

/* ROCr may cut a copy into several packets. */
struct work *work_of_transfer(u64 to, u64 from, u64 size, bool *out_last)
{
	struct pending_transfer **link = &transfers, *transfer;
	struct work *work;

	pthread_mutex_lock(&lock);
	while ((transfer = *link) &&
	       (to - transfer->to >= transfer->size || to - transfer->to != from - transfer->from))
		link = &transfer->next;
	work = transfer ? transfer->work : &unknown;
	*out_last = transfer && !(transfer->left -= MIN(size, transfer->left));
	if (*out_last) {
		*link = transfer->next;
		free(transfer);
	}
	pthread_mutex_unlock(&lock);
	return work;
}

static int compare_sync_points(const void *left, const void *right)
{
	const struct sync_point *a = left, *b = right;

	return (a->name > b->name) - (a->name < b->name);
}

static struct clock *clock_of_sync_point(const void *name)
{
	struct sync_point key = { .name = name },
			  **node = tsearch(&key, &sync_points, compare_sync_points);

	if (!node)
		host_abort("out of host memory");
	if (*node == &key) {
		*node = host_allocate_small(sizeof(key));
		**node = key;
	}
	return &(*node)->clock;
}

void work_record(const struct femur_tool_stream *stream, const void *point)
{
	struct clock *clock;

	pthread_mutex_lock(&lock);
	clock = update_stream_clock(stream);
	*clock_of_sync_point(point) = *clock;
	publish(stream, clock);
	pthread_mutex_unlock(&lock);
}

void work_await(const struct femur_tool_stream *stream, const void *point)
{
	struct clock *clock;

	pthread_mutex_lock(&lock);
	clock = stream ? update_stream_clock(stream) : &host;
	merge(clock, clock_of_sync_point(point));
	if (stream)
		publish(stream, clock);
	pthread_mutex_unlock(&lock);
}

void work_finish_stream(const struct femur_tool_stream *stream)
{
	pthread_mutex_lock(&lock);
	merge(&host, update_stream_clock(stream));
	pthread_mutex_unlock(&lock);
}

void work_finish_device(int device)
{
	pthread_mutex_lock(&lock);
	merge(&host, &devices[device % SOFTGPU_MAX_GPUS].all);
	pthread_mutex_unlock(&lock);
}

void work_lose_order(void)
{
	order_lost = true;
	totals_switch_off(CHECK_ORDER);
}

void work_publish(const struct work *work)
{
	if (work->on_private_stream) {
		((struct work *)work)->order_unknown = true;
	} else if (published.after[work->stream % CLOCK_STREAMS] < work->id) {
		pthread_mutex_lock(&lock);
		merge(&published, &work->clock);
		pthread_mutex_unlock(&lock);
	}
}

/* The host may have set the flag because it has waited for other work. */
void work_follow_outside(struct work *work)
{
	if (!work->order_unknown) {
		work->order_unknown = true;
		totals_switch_off(CHECK_ORDER_OF_KERNEL);
	}
	if (work->on_private_stream)
		return;
	pthread_mutex_lock(&lock);
	merge(&published, &host);
	pthread_mutex_unlock(&lock);
}

struct clock work_clock(const struct femur_tool_stream *stream)
{
	struct clock clock;

	pthread_mutex_lock(&lock);
	clock = stream ? *update_stream_clock(stream) : host;
	pthread_mutex_unlock(&lock);
	return clock;
}

static const struct work *checkable(u32 id)
{
	const struct work *work = id ? &history[id % HISTORY_LENGTH] : NULL;

	return work && work->id == id && !work->order_unknown ? work : NULL;
}

const struct work *work_unordered(u32 id, const struct clock *clock)
{
	const struct work *work = order_lost ? NULL : checkable(id);

	if (!work || work->on_private_stream ||
	    MAX(clock->after[work->stream % CLOCK_STREAMS],
		published.after[work->stream % CLOCK_STREAMS]) >= id)
		return NULL;
	return work;
}

/*
 * Two constructs that have run at the same time cannot depend on each other. For streams, both
 * directions are tested, since threads may submit work in another order than that of its ids.
 */
const struct work *work_concurrent(u32 id, const struct work *work)
{
	const struct work *other;

	if (!work->construct_begin) {
		other = work_unordered(id, &work->clock);
		return other && work_unordered(work->id, &other->clock) ? other : NULL;
	}
	other = work->order_unknown ? NULL : checkable(id);
	if (!other || !other->construct_begin || other->construct_begin == work->construct_begin)
		return NULL;
	return !other->construct_end || other->construct_end > work->construct_begin ? other : NULL;
}

const char *work_name(const struct work *work)
{
	return work->kind == FEMUR_TOOL_FILL ? "a fill" : "a copy";
}

void work_report_stream(const struct work *work)
{
	if (work->construct_begin)
		report_text(" in a target construct");
	else if (work->on_null_stream)
		report_text(" on the null stream");
	else
		report_text(" on stream %" PRIu64, work->stream);
}

void work_report(const struct work *work, const char *verb)
{
	report_text("\n  it was %s", verb);
	work_report_stream(work);
	report_text(" by ");
	if (work->kind == FEMUR_TOOL_KERNEL) {
		report_kernel(work->kernel);
	} else {
		report_text("%s at ", work_name(work));
		report_stack_trace(&work->trace);
	}
}
