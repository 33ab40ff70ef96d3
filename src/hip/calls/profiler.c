/* The built-in profiler, which keeps a record of each call and its work for the program to read. */
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "hip/calls/dispatch.h"
#include "hip/entry.h"
#include "queue/wait.h"
#include "stream/timing.h"
#include "util/clock.h"

#define CHUNK_RECORDS 1024
/* The program keeps the list's address, so the list cannot grow. Its unused pages cost nothing. */
#define MAX_CHUNKS (1 << 20)

_Static_assert(sizeof(hipApiRecordExt) == 256 && sizeof(hipGpuActivityExt) == 128,
	       "the sizes are AMD's");

struct chunk {
	hipApiRecordExt records[CHUNK_RECORDS];
	size_t unfinished; /* The calls and the work that have yet to write into it. */
};

/* Work whose times are to come. */
struct awaited {
	const struct femur_tool_work *work;
	hipGpuActivityExt *activity;
	struct chunk *chunk;
};

static struct femur_mutex lock; /* It guards the rest, but for a thread's own record. */
static struct chunk **chunks;
static size_t record_count, delivered_chunks, unfinished;
static unsigned sessions;
static bool delivering;
static hipProfilerChunkCallback consumer;
static void *consumer_data;
static void *awaited_tree, *name_tree;

/* The call that this thread is in. Calls that a tool or a callback makes within it are left out. */
static _Thread_local struct {
	const struct femur_tool_call *call;
	hipApiRecordExt *record;
	struct chunk *chunk;
	bool launches_graph;
	const struct femur_kernel
		*kernel; /* The kernel being submitted, and its packed arguments. */
	uint8_t *arguments;
	uint32_t argument_bytes;
} current;

static void update_subscription(void);

/* Returns the call's argument of that pointer type, or NULL. */
static void *argument_of_type(const struct femur_tool_call *call, const char *wanted)
{
	const char *type = call->parameters;

	for (const struct femur_tool_argument *each = call->arguments; each->value; each++) {
		if (!strcmp(type, wanted))
			return *(void *const *)each->value;
		type += strlen(type) + 1;
		type += strlen(type) + 1;
	}
	return NULL;
}

/* Returns false if memory ran out. The caller holds the lock. */
static bool take_record(void)
{
	const size_t index = record_count / CHUNK_RECORDS;

	if (index == MAX_CHUNKS ||
	    !(chunks[index] = chunks[index] ?: calloc(1, sizeof(struct chunk))))
		return false;
	current.chunk = chunks[index];
	current.record = &current.chunk->records[record_count % CHUNK_RECORDS];
	current.launches_graph =
		!strncmp(current.call->name, "hipGraphLaunch", strlen("hipGraphLaunch"));
	*current.record = (hipApiRecordExt){
		.api_name = current.call->name,
		.thread_id = gettid(),
		.start_ns = current.call->begin_ns,
		.stream = argument_of_type(current.call, "hipStream_t"),
		.memory1 = argument_of_type(current.call, "hipGraphExec_t"),
		.chunk_id = record_count++,
	};
	current.chunk->unfinished++;
	unfinished++;
	return true;
}

static void begin_call(const struct femur_tool_call *call)
{
	if (current.call || !call->arguments ||
	    !strncmp(call->name, "hipProfiler", strlen("hipProfiler")))
		return;
	current.call = call;
	femur_mutex_lock(&lock);

	const bool lost = sessions && !take_record();

	femur_mutex_unlock(&lock);
	if (lost)
		femur_warn("the profile lacks %s, for lack of memory", call->name);
}

static void free_arguments(const hipGpuActivityExt *activity)
{
	if (activity->op == HIP_OP_DISPATCH_EXT)
		free((void *)activity->kernel_args);
}

static void free_chunk(struct chunk *chunk)
{
	for (size_t i = 0; i < CHUNK_RECORDS; i++) {
		const hipGpuActivityExt *first = &chunk->records[i].gpu;

		free_arguments(first);
		for (const hipGpuActivityExt *each = first->next, *next; each; each = next) {
			next = each->next;
			free_arguments(each);
			free((void *)each);
		}
	}
	free(chunk);
}

/* One thread at a time hands chunks over, in their order. At exit, they may still be in use. */
static void deliver(bool at_exit)
{
	femur_mutex_lock(&lock);
	while (consumer && !delivering && delivered_chunks * CHUNK_RECORDS < record_count) {
		const size_t index = delivered_chunks, first = index * CHUNK_RECORDS;
		const size_t count = MIN(record_count - first, CHUNK_RECORDS);
		const hipProfilerChunkCallback function = consumer;
		void *const data = consumer_data;
		struct chunk *chunk = chunks[index];

		if (!at_exit && (count < CHUNK_RECORDS || chunk->unfinished))
			break;
		delivering = true;
		femur_mutex_unlock(&lock);
		function(chunk->records, count, first, data);
		femur_mutex_lock(&lock);
		delivering = false;
		delivered_chunks++;
		if (!at_exit) {
			chunks[index] = NULL;
			free_chunk(chunk);
		}
	}
	femur_mutex_unlock(&lock);
}

static void end_call(const struct femur_tool_call *call)
{
	if (call != current.call)
		return;
	femur_mutex_lock(&lock);
	if (current.record) {
		current.record->end_ns = femur_now_ns();
		current.chunk->unfinished--;
		unfinished--;
	}

	const bool is_over = !sessions && !unfinished;

	femur_mutex_unlock(&lock);
	free(current.arguments);
	current.arguments = NULL;
	current.record = NULL;
	deliver(false);
	current.call = NULL;
	if (is_over)
		update_subscription();
}

static void note_memory(const void *to, const void *from, size_t size)
{
	if (!current.record || current.record->memory1)
		return;
	current.record->memory1 = (void *)to;
	current.record->memory2 = (void *)from;
	current.record->size = size;
}

static void note_allocation(const void *base, size_t size, enum femur_tool_memory kind,
			    const char *name, int device)
{
	(void)kind, (void)name, (void)device;
	note_memory(base, NULL, size);
}

static void note_free(const void *base, const struct femur_tool_stream *stream)
{
	(void)stream;
	note_memory(base, NULL, 0);
}

static void note_submission(const struct femur_tool_work *work)
{
	current.kernel = work->kernel;
}

static void pack_arguments(const void *block)
{
	const struct femur_kernel *kernel = current.kernel;

	if (!current.record || !kernel || kernel->builtin)
		return;
	free(current.arguments);
	current.arguments =
		kernel->argument_count
			? malloc(kernel->argument_count * sizeof(uint32_t) + kernel->explicit_bytes)
			: NULL;
	current.argument_bytes = 0;
	for (size_t i = 0; current.arguments && i < kernel->argument_count; i++) {
		const struct femur_argument_copy *step = &kernel->steps[i];

		memcpy(mempcpy(current.arguments + current.argument_bytes, &step->size,
			       sizeof(step->size)),
		       (const char *)block + step->to, step->size);
		current.argument_bytes += sizeof(step->size) + step->size;
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Records outlive modules, so each name is copied once. Returns NULL if memory ran out. */
static const char *lasting_name(const char *name)
{
	char **found = tfind(name, &name_tree, compare_names), *copy = found ? NULL : strdup(name);

	if (copy && !(found = tsearch(copy, &name_tree, compare_names)))
		free(copy);
	return found ? *found : NULL;
}

static HipCopyKindExt copy_kind(const struct femur_tool_work *work)
{
	if (work->kind == FEMUR_TOOL_FILL)
		return HIP_COPY_KIND_FILL_EXT;
	if (work->to_host)
		return work->pitched ? HIP_COPY_KIND_D2H_RECT_EXT : HIP_COPY_KIND_D2H_EXT;
	if (work->from_host)
		return work->pitched ? HIP_COPY_KIND_H2D_RECT_EXT : HIP_COPY_KIND_H2D_EXT;
	return work->pitched ? HIP_COPY_KIND_D2D_RECT_EXT : HIP_COPY_KIND_D2D_EXT;
}

static void describe(hipGpuActivityExt *activity, const struct femur_tool_work *work)
{
	activity->is_graph = current.launches_graph;
	activity->device_id = work->stream.device;
	activity->queue_id = work->stream.id;
	if (work->kind == FEMUR_TOOL_BARRIER) {
		activity->op = HIP_OP_BARRIER_EXT;
	} else if (work->kind == FEMUR_TOOL_KERNEL) {
		activity->op = HIP_OP_DISPATCH_EXT;
		activity->kernel_name = lasting_name(work->name);
		activity->grid_x = work->blocks[0];
		activity->grid_y = work->blocks[1];
		activity->grid_z = work->blocks[2];
		activity->block_x = work->threads[0];
		activity->block_y = work->threads[1];
		activity->block_z = work->threads[2];
		activity->kernel_args = current.arguments;
		activity->kernel_args_size = current.arguments ? current.argument_bytes : 0;
		current.arguments = NULL;
	} else {
		activity->op = HIP_OP_COPY_EXT;
		activity->copy_kind = copy_kind(work);
		activity->bytes = work->bytes;
		activity->src = work->from;
		activity->dst = work->to;
		note_memory(work->to, work->from, work->bytes);
	}
}

/* A call's first piece of work lies in its record. Returns NULL if memory ran out. */
static hipGpuActivityExt *add_activity(hipApiRecordExt *record)
{
	hipGpuActivityExt *activity =
		record->has_gpu_activity ? calloc(1, sizeof(*activity)) : &record->gpu;

	if (!activity)
		return NULL;
	if (record->has_gpu_activity)
		((hipGpuActivityExt *)record->_spill_tail)->next = activity;
	record->_spill_tail = activity;
	record->has_gpu_activity = true;
	record->gpu.gpu_op_count++;
	return activity;
}

static int compare_awaited(const void *a, const void *b)
{
	const struct awaited *first = a, *second = b;

	return (first->work > second->work) - (first->work < second->work);
}

static void expect_work(const struct femur_tool_work *work)
{
	if (!current.record)
		return;

	struct awaited *awaited = malloc(sizeof(*awaited));
	hipGpuActivityExt *activity = awaited ? add_activity(current.record) : NULL;

	femur_mutex_lock(&lock);
	if (activity) {
		describe(activity, work);
		*awaited = (struct awaited){ work, activity, current.chunk };
	}

	const bool listed = activity && tsearch(awaited, &awaited_tree, compare_awaited);

	current.chunk->unfinished += listed;
	unfinished += listed;
	femur_mutex_unlock(&lock);
	if (!listed) {
		free(awaited);
		femur_warn("the profile lacks %s, for lack of memory", work->name);
	}
}

static void note_times(const struct femur_tool_work *work, uint64_t begin_ns, uint64_t end_ns,
		       bool finished)
{
	femur_mutex_lock(&lock);

	struct awaited **found =
		tfind(&(struct awaited){ .work = work }, &awaited_tree, compare_awaited);
	struct awaited *awaited = found ? *found : NULL;

	if (awaited) {
		tdelete(awaited, &awaited_tree, compare_awaited);
		awaited->activity->begin_ns = finished ? begin_ns : 0;
		awaited->activity->end_ns = finished ? end_ns : 0;
		awaited->chunk->unfinished--;
		unfinished--;
	}
	femur_mutex_unlock(&lock);
	free(awaited);
}

/* The tool stays until all that it has begun to record has ended. */
static void update_subscription(void)
{
	static const struct femur_tool tool = { .call_begin = begin_call,
						.call_end = end_call,
						.memory_allocate = note_allocation,
						.memory_free = note_free,
						.submit_begin = note_submission,
						.dispatch = pack_arguments,
						.will_complete = expect_work,
						.complete = note_times };
	static struct femur_mutex subscription_lock = FEMUR_LOCK(SETUP);

	femur_mutex_lock(&subscription_lock);
	femur_mutex_lock(&lock);

	const bool needed = sessions || unfinished;

	femur_mutex_unlock(&lock);
	(needed ? femur_tool_subscribe : femur_tool_unsubscribe)(&tool);
	hip_dispatch_refresh();
	femur_mutex_unlock(&subscription_lock);
}

static void deliver_at_exit(void)
{
	if (femur_machine.forked)
		return;
	femur_timing_collect();
	deliver(true);
}

static hipError_t enable(uint64_t *first_record)
{
	femur_mutex_lock(&lock);
	if (!chunks && (chunks = calloc(MAX_CHUNKS, sizeof(struct chunk *))))
		atexit(deliver_at_exit);

	const bool starts = chunks;

	sessions += starts;
	(void)STORE_OUT(first_record, record_count);
	femur_mutex_unlock(&lock);
	update_subscription();
	return starts ? hipSuccess : hipErrorOutOfMemory;
}

/* AMD reserves `state`, and ignores it. */
hipError_t hipProfilerEnableExt(uint64_t *first_record, uint64_t state)
{
	(void)state;
	return WITH_GPU(enable(first_record));
}

static hipError_t disable(uint64_t *end_record)
{
	femur_mutex_lock(&lock);

	const bool is_last = sessions && !--sessions;

	(void)STORE_OUT(end_record, record_count);
	femur_mutex_unlock(&lock);
	if (!is_last)
		return hipSuccess;

	enum femur_status status = FEMUR_OK;

	for (int i = 0; i < femur_machine.device_count; i++)
		status = femur_device_finish(femur_device_at(i), true) ?: status;
	femur_timing_collect();
	deliver(false);
	update_subscription();
	return hip_translate(status);
}

hipError_t hipProfilerDisableExt(uint64_t *end_record)
{
	return WITH_GPU(disable(end_record));
}

hipError_t hipProfilerGetRecordsExt(const hipApiRecordExt *const **out_chunks, size_t *chunk_count,
				    size_t *chunk_size, size_t *out_record_count)
{
	if (!out_chunks || !chunk_count || !chunk_size || !out_record_count)
		return REPORT(hipErrorInvalidValue);
	femur_timing_collect();
	femur_mutex_lock(&lock);
	*out_chunks = (const hipApiRecordExt *const *)chunks;
	*chunk_count = DIVIDE_UP(record_count, CHUNK_RECORDS);
	*chunk_size = CHUNK_RECORDS;
	*out_record_count = record_count;
	femur_mutex_unlock(&lock);
	return REPORT(hipSuccess);
}

hipError_t hipProfilerRegisterChunkCallbackExt(hipProfilerChunkCallback callback, void *user_data)
{
	femur_mutex_lock(&lock);
	consumer = callback;
	consumer_data = user_data;
	femur_mutex_unlock(&lock);
	return REPORT(hipSuccess);
}
