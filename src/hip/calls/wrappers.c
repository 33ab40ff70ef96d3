#include "hip/calls/wrappers.h"

#include "hip/entry.h"
#include "runtime/call.h"

/* __builtin_classify_type gives this for a pointer. */
#define POINTER_CLASS 5

/* A function such as hipGetLastError returns an error without having failed. */
static FEMUR_NOINLINE hipError_t end(struct femur_tool_call *call, unsigned failures_before,
				     hipError_t result)
{
	call->result = result;
	if (result && hip_thread.failures != failures_before)
		call->error = hipGetErrorName(result);
	femur_call_end(call);
	return result;
}

#define ARGUMENT(type, name) \
	{ &name, sizeof(name), __builtin_classify_type(name) == POINTER_CLASS, \
	  offsetof(traced, name) },
#define CALL(name, slot, id, declarations, names, text, members, list) \
	static FEMUR_COLD hipError_t report_##name declarations \
	{ \
		__attribute__((unused)) typedef __typeof__( \
			(union hip_traced_arguments){ 0 }.name##_arguments) traced; \
		struct femur_tool_call call = { #name, \
						text, \
						(struct femur_tool_argument[]){ list{ 0 } }, \
						__builtin_return_address(0), \
						id, \
						.result = 0 }; \
		const unsigned failures_before = hip_thread.failures; \
\
		femur_call_begin(&call); \
		return end(&call, failures_before, name names); \
	}
/* These are the functions that only pass their arguments on: see `calls` in api.txt. */
#define FORWARD(name, declarations, value) \
	hipError_t name declarations \
	{ \
		return value; \
	}
#include ABI_CALLS

void hip_list_wrappers(void **wrappers)
{
#define CALL(name, slot, ...) wrappers[slot] = report_##name;
#include ABI_CALLS
}
