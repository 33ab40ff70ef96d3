/*
 * The tool behind hipRegisterTracerCallback, through which roctracer gets calls and the GPU's work.
 * The layouts and numbers are those of roctracer's prof_protocol.h and HIP's hip_prof_str.h.
 */
#include <stdlib.h>

#include "hip/calls/dispatch.h"
#include "hip/calls/wrappers.h"
#include "hip/entry.h"
#include "stream/timing.h"
#include "tool/correlation.h"

enum domain {
	WORK_DOMAIN = 2,
	CALL_DOMAIN = 3,
};

enum operation {
	DISPATCH,
	COPY,
	BARRIER,
};

/* The kinds of work, which are OpenCL's types of command. */
#define COMMANDS(X) \
	X(InternalMarker, 0) \
	X(KernelExecution, 0x11f0) \
	X(Task, 0x11f1) \
	X(CopyDeviceToHost, 0x11f3) \
	X(CopyHostToDevice, 0x11f4) \
	X(CopyDeviceToDevice, 0x11f5) \
	X(Marker, 0x11fe) \
	X(CopyDeviceToHost2D, 0x1201) \
	X(CopyHostToDevice2D, 0x1202) \
	X(CopyDeviceToDevice2D, 0x1203) \
	X(Barrier, 0x1205) \
	X(FillBuffer, 0x1207)

enum command {
#define X(name, value) name = (value),
	COMMANDS(X)
#undef X
};

struct activity {
	uint32_t domain, command, operation;
	uint64_t correlation, begin_ns, end_ns;
	int driver_node;
	uint64_t queue;
	union {
		size_t bytes;
		const char *kernel;
	};
};

/* The tracer fills in the correlation id and the two functions, and we the arguments. */
struct traced_call {
	uint64_t correlation;
	uint32_t phase;
	union hip_traced_arguments arguments;
	uint64_t for_tracer[3];
	void (*enter)(uint32_t id, struct traced_call *call);
	void (*exit)(uint32_t id, struct traced_call *call);
	/* The tracer does not know the rest. Calls nest if its own functions call HIP. */
	const struct femur_tool_call *call;
	struct traced_call *outer;
};

/* It returns 0 if it wants the event. */
typedef int tracer_function(uint32_t domain, uint32_t operation, void *data);

static tracer_function *_Atomic tracer;
static atomic_uint calls_under_way;
static _Thread_local struct traced_call *innermost;

static void update_subscription(void);

static void release(struct traced_call *traced)
{
	free(traced);
	if (!--calls_under_way && !tracer)
		update_subscription();
}

static void begin_call(const struct femur_tool_call *call)
{
	struct traced_call *traced = call->id ? malloc(sizeof(*traced)) : NULL;

	if (!traced)
		return;
	calls_under_way++;

	tracer_function *const report = tracer;

	traced->correlation = 0;
	traced->enter = traced->exit = NULL;
	if (!report || report(CALL_DOMAIN, call->id, traced))
		return release(traced);
	traced->call = call;
	traced->outer = innermost;
	innermost = traced;
	for (const struct femur_tool_argument *each = call->arguments; each->value; each++)
		memcpy((char *)&traced->arguments + each->offset, each->value, each->bytes);
	if (traced->enter)
		traced->enter(call->id, traced);
	femur_correlation_set(traced->correlation);
}

static void end_call(const struct femur_tool_call *call)
{
	struct traced_call *traced = innermost;

	if (!traced || traced->call != call)
		return;
	innermost = traced->outer;
	if (traced->exit)
		traced->exit(call->id, traced);
	release(traced);
}

static enum command command_of(const struct femur_tool_work *work)
{
	static const enum command copies[2][3] = {
		{ CopyDeviceToDevice, CopyHostToDevice, CopyDeviceToHost },
		{ CopyDeviceToDevice2D, CopyHostToDevice2D, CopyDeviceToHost2D },
	};

	switch (work->kind) {
	case FEMUR_TOOL_KERNEL:
		return KernelExecution;
	case FEMUR_TOOL_COPY:
		return copies[work->pitched][work->to_host ? 2 : work->from_host];
	case FEMUR_TOOL_FILL:
		return FillBuffer;
	default:
		return Marker;
	}
}

static void report_work(const struct femur_tool_work *work, uint64_t begin_ns, uint64_t end_ns,
			bool finished)
{
	tracer_function *const report = tracer;
	const enum operation operation = work->kind == FEMUR_TOOL_KERNEL    ? DISPATCH
					 : work->kind == FEMUR_TOOL_BARRIER ? BARRIER
									    : COPY;

	if (!report || !finished || report(WORK_DOMAIN, operation, NULL))
		return;

	struct activity activity = {
		WORK_DOMAIN,
		command_of(work),
		operation,
		work->correlation & FEMUR_OWN_CORRELATION ? 0 : work->correlation,
		femur_timing_on_hsa_clock(begin_ns),
		femur_timing_on_hsa_clock(end_ns),
		(int)femur_machine.devices[work->stream.device].info.driver_node,
		work->stream.id,
		{ work->bytes },
	};

	if (operation == DISPATCH)
		activity.kernel = work->name;
	report(WORK_DOMAIN, operation, &activity);
}

/* A tracer that has left still gets the end of each call whose beginning it saw. */
static void update_subscription(void)
{
	static const struct femur_tool tool = { .call_begin = begin_call,
						.call_end = end_call,
						.complete = report_work };
	static struct femur_mutex lock = FEMUR_LOCK(SETUP);

	femur_mutex_lock(&lock);
	if (tracer)
		femur_tool_subscribe(&tool);
	else if (!calls_under_way)
		femur_tool_unsubscribe(&tool);
	hip_dispatch_set_traced(tracer);
	femur_mutex_unlock(&lock);
}

FEMUR_API void hipRegisterTracerCallback(tracer_function *function);
FEMUR_API const char *hipGetCmdName(unsigned command);

void hipRegisterTracerCallback(tracer_function *function)
{
	femur_timing_collect();
	tracer = function;
	update_subscription();
}

const char *hipGetCmdName(unsigned command)
{
	switch (command) {
#define X(name, value) \
	case name: \
		return #name;
		COMMANDS(X)
#undef X
	default:
		return "Unknown command kind";
	}
}
