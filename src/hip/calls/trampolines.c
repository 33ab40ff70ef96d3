/*
 * The exported symbol of each function that returns an error code is a trampoline. It tests a flag
 * and jumps to the function itself, or, if a tool has subscribed, to a wrapper that reports the
 * call. The layer's calls to itself pass no trampoline, so each call of the program is seen once.
 */
#include "hip/calls/log.h"
#include "runtime/call.h"

/* __builtin_classify_type gives this for a pointer. */
#define POINTER_CLASS 5

/* The first call clears this if there is no tool. */
__attribute__((used)) static atomic_bool may_have_tools = true;

static FEMUR_COLD void begin(struct femur_tool_call *call)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, hip_log_subscribe);
	if (!femur_any_tool())
		may_have_tools = false;
	femur_call_begin(call);
}

static FEMUR_COLD hipError_t end(struct femur_tool_call *call, hipError_t result)
{
	call->result = result;
	femur_call_end(call);
	return result;
}

#define ARGUMENT(type, name) \
	{ &name, sizeof(name), __builtin_classify_type(name) == POINTER_CLASS },

/* A trampoline is assembly because in C, gcc would copy the arguments that lie on the stack. */
#define CALL(name, declarations, names, text, list) \
	__attribute__((used)) static FEMUR_COLD hipError_t report_##name declarations \
	{ \
		struct femur_tool_call call = { \
			#name, text, .arguments = (struct femur_tool_argument[]){ list{ 0 } } \
		}; \
\
		begin(&call); \
		return end(&call, name names); \
	} \
	FEMUR_API void trampoline_##name(void) __asm__(#name); \
	__attribute__((naked)) void trampoline_##name(void) \
	{ \
		__asm__("cmpb $0, may_have_tools(%rip)\n" \
			"je femur_" #name "\n" \
			"jmp report_" #name); \
	}
#define SYNONYM(name, symbol) \
	FEMUR_API __typeof__(trampoline_##name) synonym_of_##name __asm__(#symbol) \
		__attribute__((alias(#name)));
/* These are the functions that only pass their arguments on: see `calls` in api.txt. */
#define FORWARD(name, declarations, value) \
	hipError_t name declarations \
	{ \
		return value; \
	}
#include ABI_CALLS
