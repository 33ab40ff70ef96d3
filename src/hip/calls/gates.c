/*
 * The exported symbol of each function that returns an error code. It tests a flag and jumps to the
 * function itself, which abi.h has renamed; or for FEMUR_LOG and `femur trace`, it goes by way of
 * an observer. The layer's calls to itself pass no gate, so each of the program's is seen once.
 */
#include "hip/calls/explain.h"
#include "stream/traced.h"

/* What __builtin_classify_type gives. */
#define POINTER_CLASS 5

struct observation {
	uint64_t begin;
	unsigned reasons_given, failures;
};

/* The first call finds out. */
__attribute__((used)) static atomic_bool may_be_observed = true;

static FEMUR_COLD struct observation begin(void)
{
	if (!femur_tracing && !femur_logging())
		may_be_observed = false;
	hip_thread.observed = true;
	return (struct observation){ femur_trace_now(), femur_reasons_given(),
				     hip_thread.failures };
}

static FEMUR_COLD hipError_t end(const struct observation *observation, hipError_t result,
				 const char *function, const char *parameters,
				 const struct hip_argument *arguments)
{
	hip_thread.observed = false;
	/* hipGetLastError returns an error without having failed. */
	if (result && hip_thread.failures != observation->failures && femur_logging())
		hip_explain(function, parameters, arguments, result,
			    femur_reasons_given() != observation->reasons_given);
	if (femur_tracing)
		femur_trace_host((struct femur_record){ .kind = FEMUR_RECORD_CALL,
							.error = result,
							.begin = observation->begin },
				 function);
	return result;
}

#define ARGUMENT(name) { &name, sizeof(name), __builtin_classify_type(name) == POINTER_CLASS },
/* A gate is assembly because in C, gcc would copy the arguments that lie on the stack. */
#define CALL(name, parameters, names, arguments) \
	__attribute__((used)) static FEMUR_COLD hipError_t observe_##name parameters \
	{ \
		const struct observation observation = begin(); \
\
		return end(&observation, name names, #name, #parameters, \
			   (const struct hip_argument[]){ arguments{ 0 } }); \
	} \
	FEMUR_API void gate_##name(void) __asm__(#name); \
	__attribute__((naked)) void gate_##name(void) \
	{ \
		__asm__("cmpb $0, may_be_observed(%rip)\n" \
			"je femur_" #name "\n" \
			"jmp observe_" #name); \
	}
#include ABI_CALLS

/* Another symbol for a gate. The version script says which ABIs have it. */
#define SYNONYM(name, symbol) \
	FEMUR_API __typeof__(gate_##name) synonym_of_##name __asm__(symbol) \
		__attribute__((alias(#name)))

/* In every ABI, the symbols with the plain names take the old layout. */
SYNONYM(hipGetDevicePropertiesR0000, "hipGetDeviceProperties");
SYNONYM(hipChooseDeviceR0000, "hipChooseDevice");
/* Older headers declare these for C++ only. */
SYNONYM(hipExtModuleLaunchKernel,
	"_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
SYNONYM(hipHccModuleLaunchKernel,
	"_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
SYNONYM(hipCreateSurfaceObject, "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc");
SYNONYM(hipDestroySurfaceObject, "_Z23hipDestroySurfaceObjectP13__hip_surface");
