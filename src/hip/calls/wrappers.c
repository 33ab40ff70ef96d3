#include "hip/calls/wrappers.h"

#include "hip/entry.h"
#include "runtime/call.h"

/* __builtin_classify_type gives this for a pointer. */
#define POINTER_CLASS 5

#define MAX_PARAMETERS 16

/* There are hundreds of wrappers, so each is little more than these constants, with no pointer. */
struct signature {
	uint16_t id, parameter_count;
	struct parameter {
		uint16_t offset;
		uint8_t bytes;
		bool is_pointer;
	} parameters[];
	/* The function's name follows, and then femur_tool_call's `parameters`. */
};

struct frame {
	struct femur_tool_call call;
	struct femur_tool_argument arguments[MAX_PARAMETERS + 1];
	unsigned failures_before;
};

/* `values` has the arguments in the layout that AMD's tracers have for them. */
static FEMUR_NOINLINE void begin(struct frame *frame, const struct signature *signature,
				 char *values, const void *caller)
{
	const struct parameter *each = signature->parameters,
			       *last = each + signature->parameter_count;
	struct femur_tool_argument *argument = frame->arguments;
	const char *name = (const char *)last;

	for (; each < last; each++)
		*argument++ = (struct femur_tool_argument){ values + each->offset, each->bytes,
							    each->is_pointer, each->offset };
	argument->value = NULL;
	frame->call = (struct femur_tool_call){ name, name + strlen(name) + 1, frame->arguments,
						caller, .id = signature->id };
	frame->failures_before = hip_thread.failures;
	femur_call_begin(&frame->call);
}

/* A function such as hipGetLastError returns an error without having failed. */
static FEMUR_NOINLINE hipError_t end(struct frame *frame, hipError_t result)
{
	frame->call.result = result;
	if (result && hip_thread.failures != frame->failures_before)
		frame->call.error = hipGetErrorName(result);
	femur_call_end(&frame->call);
	return result;
}

#define CALL(name, slot, id, declarations, names, text, members, list, count, stores, loads) \
	static FEMUR_COLD hipError_t report_##name declarations \
	{ \
		__attribute__((unused)) typedef __typeof__( \
			(union hip_traced_arguments){ 0 }.name##_arguments) traced; \
		static const struct { \
			uint16_t trace_id, parameter_count; \
			struct parameter parameters[count]; \
			char words[sizeof(#name "\0" text)]; \
		} signature \
			__attribute__((aligned(2))) = { id, count, { list }, #name "\0" text }; \
		struct frame frame; \
		traced kept; \
\
		_Static_assert((count) <= MAX_PARAMETERS, #name " has too many parameters"); \
		stores; \
		begin(&frame, (const void *)&signature, (char *)&kept, \
		      __builtin_return_address(0)); \
		return end(&frame, name loads); \
	}
#define ARGUMENT(type, name) \
	{ offsetof(traced, name), sizeof(name), __builtin_classify_type(name) == POINTER_CLASS },
/* These are the functions that only pass their arguments on: see `calls` in api.txt. */
#define FORWARD(name, declarations, value) \
	hipError_t name declarations \
	{ \
		return value; \
	}
#include ABI_CALLS

/* A table of pointers would cost a relocation for each. */
void *hip_wrapper_at(size_t slot)
{
	switch (slot) {
#define CALL(name, its_slot, ...) \
	case its_slot: \
		return report_##name;
#include ABI_CALLS
	default:
		return NULL;
	}
}
