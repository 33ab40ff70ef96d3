#include "hip/calls/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "graph/exec.h"
#include "graph/user_object.h"
#include "hip/graph/node_type.h"
#include "image/array.h"
#include "image/mipmap.h"
#include "memory/virtual.h"
#include "mempool/pool.h"
#include "runtime/loader.h"
#include "stream/event.h"

struct text {
	char letters[900];
};

struct parameter {
	const char *type, *name;
	struct femur_tool_argument argument;
	uint64_t bits;
};

static FEMUR_PRINTF(2) void append(struct text *text, const char *format, ...)
{
	size_t used = strlen(text->letters);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text->letters + used, sizeof(text->letters) - used, format, arguments);
	va_end(arguments);
}

static bool is(const struct parameter *parameter, const char *type)
{
	return !strcmp(parameter->type, type);
}

/* Tells whether the parameter is an int or an enumeration. */
static bool is_signed(const struct parameter *parameter)
{
	return parameter->argument.bytes == sizeof(int) && *parameter->type != 'u' &&
	       !is(parameter, "float");
}

static void append_value(struct text *text, const struct parameter *parameter)
{
	const void *value = parameter->argument.value;
	const uint64_t bits = parameter->bits;
	const hipPitchedPtr *pitched = value;
	const hipMemLocation *location = value;
	const hipExtent *extent = value;
	const dim3 *sizes = value;

	if (parameter->argument.is_pointer && !bits)
		append(text, "NULL");
	else if (is(parameter, "const char *"))
		append(text, "\"%.200s\"", (const char *)bits);
	else if (parameter->argument.is_pointer || strstr(parameter->name, "flags"))
		append(text, "%#" PRIx64, bits);
	else if (is(parameter, "dim3"))
		append(text, "{%u, %u, %u}", sizes->x, sizes->y, sizes->z);
	else if (is(parameter, "hipExtent"))
		append(text, "{%zu, %zu, %zu}", extent->width, extent->height, extent->depth);
	else if (is(parameter, "hipPitchedPtr"))
		append(text, "{%p, pitch %zu}", pitched->ptr, pitched->pitch);
	else if (is(parameter, "hipMemLocation"))
		append(text, "{type %d, id %d}", location->type, location->id);
	else if (is(parameter, "float"))
		append(text, "%g", *(const float *)value);
	else if (parameter->argument.bytes > sizeof(bits))
		append(text, "{...}");
	else if (is_signed(parameter))
		append(text, "%d", (int)bits);
	else
		append(text, "%" PRIu64, bits);
}

/* If the parameter is a handle of no live object, returns the kind of object that it should be. */
static const char *dead_handle(const struct parameter *parameter)
{
#define KIND(type, handles, what) \
	if (is(parameter, #type)) \
		return femur_handles_find(&handles, (void *)parameter->bits) ? NULL : what;
	KIND(hipStream_t, femur_streams, "stream")
	KIND(hipEvent_t, femur_events, "event")
	KIND(hipGraph_t, femur_graphs, "graph")
	KIND(hipGraphNode_t, femur_nodes, "node")
	KIND(hipGraphExec_t, femur_execs, "executable graph")
	KIND(hipUserObject_t, femur_user_objects, "user object")
	KIND(hipModule_t, femur_modules, "module")
	KIND(hipLibrary_t, femur_modules, "library")
	KIND(hipFunction_t, femur_kernels, "kernel")
	KIND(hipArray_t, femur_arrays, "array")
	KIND(hipArray_const_t, femur_arrays, "array")
	KIND(hipMipmappedArray_t, femur_mipmaps, "mipmapped array")
	KIND(hipMemPool_t, femur_stream_pools, "pool")
	KIND(hipMemGenericAllocationHandle_t, femur_physicals, "allocation")
#undef KIND
	return NULL;
}

static bool is_default_stream(const struct parameter *parameter)
{
	hipStream_t stream = (hipStream_t)parameter->bits;

	return is(parameter, "hipStream_t") &&
	       (!stream || stream == hipStreamLegacy || stream == hipStreamPerThread);
}

static bool is_ordinal(const struct parameter *parameter)
{
	return is(parameter, "hipDevice_t") ||
	       (is(parameter, "int") &&
		(strstr(parameter->name, "device") || strstr(parameter->name, "ordinal") ||
		 strstr(parameter->name, "peer")));
}

static bool name_has(const struct parameter *parameter, const char *part)
{
	return strstr(parameter->name, part);
}

static bool counts_something(const struct parameter *parameter)
{
	static const char *const parts[] = {
		"size", "count", "length", "width", "height", "words"
	};

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (name_has(parameter, parts[i]))
			return !parameter->argument.is_pointer && !name_has(parameter, "shared");
	}
	return false;
}

static bool is_unknown_memory(const struct parameter *parameter)
{
	return (!strcmp(parameter->name, "ptr") || !strcmp(parameter->name, "host")) &&
	       !strstr(parameter->type, "**") && !strstr(parameter->type, "_t *") &&
	       !femur_map_find((const void *)parameter->bits);
}

static const char *kind_of_node(const struct femur_node *node)
{
	return hip_node_types[node->work->kind].phrase;
}

static void append_suspicion(struct text *text, const struct parameter *parameter, hipError_t error)
{
	const char *name = parameter->name, *kind = dead_handle(parameter);
	const bool bad_value = error == hipErrorInvalidValue;
	const uint64_t bits = parameter->bits;

	if (is_default_stream(parameter))
		return;
	if (parameter->argument.is_pointer && !bits)
		append(text, "; %s is NULL", name);
	else if (kind)
		append(text, "; %s is no %s, or no longer one", name, kind);
	else if (is_ordinal(parameter) && femur_machine.ready && !femur_device_at((int)bits))
		append(text, "; %s is not from 0 to %d", name, femur_machine.device_count - 1);
	else if (bad_value && counts_something(parameter) && !bits)
		append(text, "; %s is 0", name);
	else if (is_signed(parameter) && (int)bits < 0 && !name_has(parameter, "value") &&
		 !name_has(parameter, "priority"))
		append(text, "; %s is negative", name);
	else if (parameter->argument.is_pointer && is_unknown_memory(parameter))
		append(text, "; %s is in no memory that HIP knows", name);
	else if (bad_value && is(parameter, "hipGraphNode_t"))
		append(text, "; %s is %s node", name,
		       kind_of_node((const struct femur_node *)bits));
}

static _Thread_local unsigned reasons_before;

static void begin(const struct femur_tool_call *call)
{
	hip_thread.logged = call->parameters;
	reasons_before = femur_reasons_given();
}

/* Logs a call. For one that failed without giving a reason, it points out suspect arguments. */
static void end(const struct femur_tool_call *call)
{
	const struct femur_tool_argument *argument = call->arguments;
	struct text values = { "" }, suspicions = { "" };
	const bool failed = call->error;

	hip_thread.logged = false;
	if (!failed && (!call->parameters || !femur_logs(FEMUR_LOG_CALLS)))
		return;
	for (const char *next = call->parameters; *next; argument++) {
		struct parameter parameter = { next, strchr(next, 0) + 1, *argument, 0 };

		next = strchr(parameter.name, 0) + 1;
		memcpy(&parameter.bits, argument->value, MIN(argument->bytes, sizeof(uint64_t)));
		append(&values, "%s%s=", *values.letters ? ", " : "", parameter.name);
		append_value(&values, &parameter);
		if (failed && femur_reasons_given() == reasons_before)
			append_suspicion(&suspicions, &parameter, call->result);
	}
	femur_log("%s(%s) returns %s: %s%s", call->name, values.letters,
		  hipGetErrorName(call->result), hip_describe_error(call->result),
		  suspicions.letters);
}

static void log_work(const struct femur_tool_work *work)
{
	const uint32_t *blocks = work->blocks, *threads = work->threads;

	if (!femur_logs(FEMUR_LOG_WORK))
		return;
	if (work->kind == FEMUR_TOOL_KERNEL)
		femur_log("device %d, stream %" PRIu64
			  ": kernel %s, %u x %u x %u blocks of %u x %u x %u",
			  work->stream.device, work->stream.id, work->name, blocks[0], blocks[1],
			  blocks[2], threads[0], threads[1], threads[2]);
	else
		femur_log("device %d, stream %" PRIu64 ": %s of %" PRIu64 " bytes",
			  work->stream.device, work->stream.id,
			  work->kind == FEMUR_TOOL_COPY ? "copy" : "fill", work->bytes);
}

static void log_stream_wait(const struct femur_tool_stream *stream)
{
	if (femur_logs(FEMUR_LOG_WAITS))
		femur_log("device %d, stream %" PRIu64 ": all work has ended", stream->device,
			  stream->id);
}

static void log_device_wait(int device)
{
	if (femur_logs(FEMUR_LOG_WAITS))
		femur_log("device %d: all work has ended", device);
}

void hip_log_subscribe(void)
{
	static const struct femur_tool tool = { .call_begin = begin,
						.call_end = end,
						.submit_begin = log_work,
						.stream_finished = log_stream_wait,
						.device_finished = log_device_wait };

	if (femur_logging())
		femur_tool_subscribe(&tool);
	else
		femur_tool_unsubscribe(&tool);
}
