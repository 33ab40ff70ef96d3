/* The checker's table of the runtime's events. */
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "host_access.h"
#include "softgpu/driver/interpose.h"
#include "softgpu/driver/xnack.h"
#include "softgpu/host.h"
#include "totals.h"
#include "variables.h"

/* A construct on a helper thread waits this long, the first few times that it runs. */
enum {
	LINGER_NS = 50 * NS_PER_MS,
	LINGERING_RUNS = 4
};

static atomic_bool packed;

/* Programs make these calls to find something out, so the error is an answer and not a failure. */
static bool is_probe(const struct femur_tool_call *call)
{
	static const struct {
		const char *function, *error;
	} probes[] = {
		{ "*", "PeerAccessAlreadyEnabled" },
		{ "*", "PeerAccessNotEnabled" },
		{ "*", "HostMemoryAlreadyRegistered" },
		{ "*", "HostMemoryNotRegistered" },
		{ "*", "GraphExecUpdateFailure" },
		{ "*Get*", "NotFound" },
		{ "*Get*", "NotSupported" },
		{ "hipModuleLoad", "FileNotFound" },
		{ "hip*PointerGetAttribute*", "InvalidValue" },
		{ "hipDeviceGetAttribute", "InvalidValue" },
		{ "hipHostGet*", "InvalidValue" },
		{ "hipMemGetAddressRange", "InvalidValue" },
		{ "hipMemPtrGetInfo", "InvalidValue" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!fnmatch(probes[i].function, call->name, 0) &&
		    !strcmp(probes[i].error, call->error + strlen("hipError")))
			return true;
	}
	return false;
}

/* After a kernel has failed, every call returns its error. Only the first is worth a report. */
static bool repeats_fault(const struct femur_tool_call *call)
{
	static atomic_bool faulted;

	return (!strcmp(call->error, "hipErrorLaunchFailure") ||
		!strcmp(call->error, "hipErrorIllegalAddress") ||
		!strcmp(call->error, "hipErrorAssert")) &&
	       atomic_exchange(&faulted, true);
}

/*
 * Constructs are known to be unordered only if they overlap in time. One with `nowait` runs on a
 * helper thread, and lingers there so that those which do not depend on it can begin meanwhile.
 */
static void begin_call(const struct femur_tool_call *call)
{
	static atomic_uchar runs[1 << 12];
	struct stack_trace trace;
	u64 hash = 0;

	if (call->parameters)
		return;
	work_begin_construct(!strncmp(call->name, "target update", strlen("target update")));
	if (gettid() == getpid())
		return;
	stack_trace_take(&trace);
	for (int i = 0; i < TRACE_FRAMES; i++)
		hash = (hash + trace.frames[i]) * 0x9e3779b97f4a7c15;
	if (runs[hash >> 52] < LINGERING_RUNS) {
		runs[hash >> 52]++;
		nanosleep(&(struct timespec){ .tv_nsec = LINGER_NS }, NULL);
	}
}

static void end_call(const struct femur_tool_call *call)
{
	struct stack_trace trace;
	const struct location location = { .name = call->name, .trace = &trace };

	if (!call->parameters)
		return work_end_construct();
	if (!call->error || is_probe(call) || repeats_fault(call))
		return;
	stack_trace_take(&trace);
	if (!report_begin("failed call", &location))
		return;
	report_text("%s returns %s", call->name, call->error);
	report_location(&location);
	report_end();
}

static void refuse_code(const char *reason)
{
	struct stack_trace trace;
	const struct location location = { .name = "the call that needs the code",
					   .trace = &trace };

	stack_trace_take(&trace);
	if (!report_begin(WIRE_NOT_CHECKED, &location))
		return;
	report_text("%s", reason);
	report_location(&location);
	report_end();
}

static void load_code(u64 executable)
{
	report_load_code(executable, variables_add);
}

static void unload_code(u64 executable)
{
	report_unload_code(executable, variables_remove);
}

static void add_memory(const void *base, size_t size, enum femur_tool_memory kind, const char *name)
{
	struct region *region;

	if (packed)
		return region_free_range((u64)base, size, true);
	/* With XNACK, the GPU may use the pageable memory beside registered memory. */
	region = region_create((u64)base, size, kind, name,
			       kind != FEMUR_TOOL_REGISTERED_MEMORY || !xnack_is_on());
	if (region_on_host(region))
		host_watch(region);
	region_insert(region);
}

static void allocate(const void *base, size_t size, enum femur_tool_memory kind, const char *name,
		     int device)
{
	(void)device;
	add_memory(base, size, kind, name);
}

static void map(const void *base, size_t size, enum femur_tool_memory kind)
{
	add_memory(base, size, kind, NULL);
}

static void reuse(const void *base, const struct femur_tool_stream *stream)
{
	(void)stream;
	region_reuse(base);
}

static void stop_separating(void)
{
	packed = true;
	totals_switch_off(CHECK_NEW_ALLOCATIONS);
}

static void release(const void *base, const struct femur_tool_stream *stream)
{
	struct region *region = region_live_at(base);

	if (region && region->watch)
		host_unwatch(region);
	if (region)
		region_free(region, stream);
}

static void begin_work(const struct femur_tool_work *work)
{
	work_begin(work, host_watches_any());
}

static void end_work(void)
{
	const struct work *work = work_end();

	if (work)
		host_let_work_end(work);
}

static void await(const struct femur_tool_stream *stream, const void *point)
{
	if (stream)
		return work_await(stream, point);
	host_begin_wait();
	work_await(NULL, point);
	host_end_wait();
}

static void finish_stream(const struct femur_tool_stream *stream)
{
	host_begin_wait();
	work_finish_stream(stream);
	host_end_wait();
}

static void finish_device(int device)
{
	host_begin_wait();
	work_finish_device(device);
	host_end_wait();
}

EXPORT const struct femur_tool femur_softgpu_checker = {
	.needs_separate_allocations = true,
	.needs_separate_branches = true,
	.call_begin = begin_call,
	.call_end = end_call,
	.code_load = load_code,
	.code_unload = unload_code,
	.code_refused = refuse_code,
	.memory_allocate = allocate,
	.memory_map = map,
	.memory_reuse = reuse,
	.memory_packed = stop_separating,
	.memory_export = region_share,
	.memory_free = release,
	.submit_begin = begin_work,
	.submit_end = end_work,
	.dispatch = work_add_dispatch,
	.dma_copy = work_add_transfer,
	.stream_record = work_record,
	.stream_await = await,
	.stream_finished = finish_stream,
	.device_finished = finish_device,
	.order_unknown = work_lose_order,
};
