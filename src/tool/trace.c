#include "tool/trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool/correlation.h"
#include "tool/record_file.h"
#include "util/clock.h"
#include "util/status.h"

#define SITE_FRAMES 3
/* No more than these are the runtime's own frames and a site's. */
#define STACK_FRAMES 12

static _Thread_local struct {
	uint32_t effects; /* Those of the present call. */
	bool waited;
	/* The calls that submitted work since this thread last waited, and their kernels. */
	unsigned submissions, kernels;
} progress;

static uint64_t hash_of(const void *data, size_t bytes, uint64_t hash)
{
	for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
		uint64_t word = 0;

		if (bytes - done >= sizeof(word))
			memcpy(&word, (const char *)data + done, sizeof(word));
		else
			memcpy(&word, (const char *)data + done, bytes - done);
		hash = (hash ^ word) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 29;
	}
	return hash;
}

static uint64_t name_for(const char *text)
{
	const uint64_t name = hash_of(text, strlen(text), 1);

	if (!femur_record_has_name(name))
		femur_record_add_name(name, text);
	return name;
}

/* The byte before a return address belongs to the call's own line. */
static FEMUR_COLD void add_site(uint64_t name, const void *const *frames, size_t count)
{
	char text[SITE_FRAMES * (PATH_MAX + 20)] = "", path[PATH_MAX];
	const int error = errno;
	struct link_map *file;
	Dl_info found;

	for (size_t i = 0; i < count; i++) {
		if (dladdr1(frames[i], &found, (void **)&file, RTLD_DL_LINKMAP) &&
		    realpath(*file->l_name ? file->l_name : "/proc/self/exe", path))
			sprintf(strchr(text, 0), "%" PRIxPTR " %s\n",
				(uintptr_t)frames[i] - file->l_addr - 1, path);
	}
	femur_record_add_name(name, text);
	errno = error;
}

/* HIP's headers wrap the calls that allocate in templates, so those need the callers' callers. */
static uint64_t site_of(const struct femur_tool_call *call)
{
	const void *stack[STACK_FRAMES], *const *frames = &call->caller;
	const int depth =
		progress.effects & FEMUR_ALLOCATED ? backtrace((void **)stack, STACK_FRAMES) : 0;
	size_t count = 1;

	for (int i = depth; i-- > 0;) {
		if (stack[i] == call->caller) {
			frames = &stack[i];
			count = MIN(depth - i, SITE_FRAMES);
		}
	}

	const uint64_t name = hash_of(frames, count * sizeof(*frames), 2);

	if (!femur_record_has_name(name))
		add_site(name, frames, count);
	return name;
}

static void begin_call(const struct femur_tool_call *call)
{
	(void)call;
	progress.effects = progress.waited = 0;
}

static void end_call(const struct femur_tool_call *call)
{
	struct femur_record record = { call->arguments ? FEMUR_RECORD_CALL : FEMUR_RECORD_CONSTRUCT,
				       .begin = call->begin_ns, .end = femur_now_ns() };

	if (progress.effects & FEMUR_SUBMITTED_WORK)
		progress.submissions++;
	else if (progress.waited && progress.submissions == 1 && progress.kernels == 1)
		progress.effects |= FEMUR_WAITED_FOR_ONE_LAUNCH;
	if (progress.waited)
		progress.submissions = progress.kernels = 0;
	record.name = name_for(call->name);
	record.call.correlation = femur_correlation();
	record.call.result = call->arguments ? call->result : call->device;
	record.call.effects = progress.effects;
	if (call->caller && progress.effects > FEMUR_SUBMITTED_WORK)
		record.call.site = site_of(call);
	FEMUR_RECORD_APPEND(&record, call);
}

static void note_submission(const struct femur_tool_work *work)
{
	progress.effects |= FEMUR_SUBMITTED_WORK | (work->pageable ? FEMUR_COPIED_PAGEABLE : 0);
	progress.kernels += work->kind == FEMUR_TOOL_KERNEL;
}

static void note_stream_wait(const struct femur_tool_stream *stream)
{
	(void)stream;
	progress.waited = true;
}

static void note_device_wait(int device)
{
	(void)device;
	progress.waited = true;
}

static void note_event_wait(const struct femur_tool_stream *stream, const void *point)
{
	(void)point;
	progress.waited |= !stream;
}

static void write_work(const struct femur_tool_work *work, uint64_t begin_ns, uint64_t end_ns,
		       bool finished)
{
	const uint32_t *blocks = work->blocks, *threads = work->threads;
	const struct femur_record record = { FEMUR_RECORD_KERNEL + work->kind,
					     .name = name_for(work->name), .begin = begin_ns,
					     .end = end_ns,
					     .work = { work->correlation,
						       work->stream.id,
						       work->bytes,
						       { blocks[0], blocks[1], blocks[2] },
						       { threads[0], threads[1], threads[2] },
						       work->stream.device,
						       !finished } };

	FEMUR_RECORD_APPEND(&record, work);
}

static void write_allocation(const void *base, size_t size, enum femur_tool_memory kind,
			     const char *name, int device)
{
	const struct femur_record record = { FEMUR_RECORD_ALLOCATE, .begin = femur_now_ns(),
					     .memory = { (uintptr_t)base, size, device, kind } };

	(void)name;
	if (kind != FEMUR_TOOL_POOL_MEMORY && kind != FEMUR_TOOL_GRAPH_MEMORY)
		progress.effects |= FEMUR_ALLOCATED;
	FEMUR_RECORD_APPEND(&record, memory);
}

static void write_free(const void *base, const struct femur_tool_stream *stream)
{
	const struct femur_record record = { FEMUR_RECORD_FREE, .begin = femur_now_ns(),
					     .memory.base = (uintptr_t)base };

	(void)stream;
	FEMUR_RECORD_APPEND(&record, memory);
}

static void write_annotation(enum femur_tool_annotation kind, uint64_t id, const char *text)
{
	femur_record_append(&(struct femur_record){ FEMUR_RECORD_ANNOTATION, .name = id,
						    .begin = femur_now_ns(), .end = kind },
			    text, strlen(text));
}

const struct femur_tool *femur_trace_open(void)
{
	static const struct femur_tool tool = { .call_begin = begin_call,
						.call_end = end_call,
						.annotate = write_annotation,
						.memory_allocate = write_allocation,
						.memory_free = write_free,
						.submit_begin = note_submission,
						.complete = write_work,
						.stream_await = note_event_wait,
						.stream_finished = note_stream_wait,
						.device_finished = note_device_wait };
	const char *path = secure_getenv(FEMUR_TRACE_VARIABLE);

	if (!path)
		return NULL;
	if (!femur_records_open(path))
		return femur_fail_and_warn(NULL, "this process is not traced: %s: %s", path,
					   strerror(errno));
	femur_record_append(&(struct femur_record){ FEMUR_RECORD_PROCESS }, program_invocation_name,
			    strlen(program_invocation_name));
	return &tool;
}
