/*
 * Femur has no compiler. Before HIP 7, AMD's libamdhip64 exported hiprtc's functions, so programs
 * may bind them here. Each passes its call on to AMD's libhiprtc, and so do the hipLink functions.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "hip/entry.h"

/* These functions are declared in AMD's header, and no other file of Femur calls them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
	RTC_SUCCESS = 0,
	RTC_OUT_OF_MEMORY = 1,
	RTC_INVALID_INPUT = 3,
	RTC_INTERNAL_ERROR = 11,
};

static void *library;

/*
 * The program may not have loaded libhiprtc: a linker drops it if this library resolves every call.
 */
static void open_library(void)
{
	char name[32];

	snprintf(name, sizeof(name), "libhiprtc.so.%d", HIP_ABI);
	library = dlsym(RTLD_NEXT, "hiprtcVersion") ? RTLD_NEXT : dlopen(name, RTLD_NOW);
	if (!library)
		femur_warn("run-time compilation needs AMD's %s, which does not load", name);
}

static void *find(const char *function)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_library);
	return library ? dlsym(library, function) : NULL;
}

#define FORWARD_OR(otherwise, function, ...) \
	(find(#function) ? ((__typeof__(function) *)find(#function))(__VA_ARGS__) : (otherwise))
#define DEFINE_FORWARDER(function, declarations, ...) \
	FEMUR_API int function declarations \
	{ \
		return FORWARD_OR(RTC_INTERNAL_ERROR, function, __VA_ARGS__); \
	}

FEMUR_API const char *hiprtcGetErrorString(int result)
{
	return FORWARD_OR("libhiprtc is not installed", hiprtcGetErrorString, result);
}

DEFINE_FORWARDER(hiprtcVersion, (int *major, int *minor), major, minor)
DEFINE_FORWARDER(hiprtcCreateProgram,
		 (void **program, const char *source, const char *name, int count,
		  const char **headers, const char **header_names),
		 program, source, name, count, headers, header_names)
DEFINE_FORWARDER(hiprtcDestroyProgram, (void **program), program)
DEFINE_FORWARDER(hiprtcAddNameExpression, (void *program, const char *expression), program,
		 expression)
DEFINE_FORWARDER(hiprtcCompileProgram, (void *program, int count, const char **options), program,
		 count, options)
DEFINE_FORWARDER(hiprtcGetLoweredName, (void *program, const char *expression, const char **name),
		 program, expression, name)
DEFINE_FORWARDER(hiprtcGetProgramLog, (void *program, char *log), program, log)
DEFINE_FORWARDER(hiprtcGetProgramLogSize, (void *program, size_t *size), program, size)
DEFINE_FORWARDER(hiprtcGetCode, (void *program, char *code), program, code)
DEFINE_FORWARDER(hiprtcGetCodeSize, (void *program, size_t *size), program, size)
DEFINE_FORWARDER(hiprtcGetBitcode, (void *program, char *bitcode), program, bitcode)
DEFINE_FORWARDER(hiprtcGetBitcodeSize, (void *program, size_t *size), program, size)
DEFINE_FORWARDER(hiprtcLinkCreate, (unsigned count, void *options, void **values, void *state),
		 count, options, values, state)
DEFINE_FORWARDER(hiprtcLinkAddFile,
		 (void *state, int type, const char *path, unsigned count, void *options,
		  void **values),
		 state, type, path, count, options, values)
DEFINE_FORWARDER(hiprtcLinkAddData,
		 (void *state, int type, void *data, size_t size, const char *name, unsigned count,
		  void *options, void **values),
		 state, type, data, size, name, count, options, values)
DEFINE_FORWARDER(hiprtcLinkComplete, (void *state, void **image, size_t *size), state, image, size)
DEFINE_FORWARDER(hiprtcLinkDestroy, (void *state), state)

/* Options and kinds of input have the same numbers in both interfaces. */
static hipError_t translate(int result)
{
	if (!library)
		return hipErrorNotSupported;
	if (result == RTC_INVALID_INPUT)
		return hipErrorInvalidValue;
	if (result == RTC_OUT_OF_MEMORY)
		return hipErrorOutOfMemory;
	return result == RTC_SUCCESS ? hipSuccess : hipErrorInvalidConfiguration;
}

hipError_t hipLinkCreate(unsigned int num_options, hipJitOption *options, void **values,
			 hipLinkState_t *state)
{
	return REPORT(translate(hiprtcLinkCreate(num_options, options, values, state)));
}

hipError_t hipLinkAddData(hipLinkState_t state, hipJitInputType type, void *data, size_t size,
			  const char *name, unsigned int num_options, hipJitOption *options,
			  void **values)
{
	if (!data || !size)
		return REPORT(hipErrorInvalidImage);
	return REPORT(translate(
		hiprtcLinkAddData(state, type, data, size, name, num_options, options, values)));
}

hipError_t hipLinkAddFile(hipLinkState_t state, hipJitInputType type, const char *path,
			  unsigned int num_options, hipJitOption *options, void **values)
{
	if (!state || !path)
		return REPORT(state ? hipErrorInvalidValue : hipErrorInvalidHandle);
	return REPORT(
		translate(hiprtcLinkAddFile(state, type, path, num_options, options, values)));
}

hipError_t hipLinkComplete(hipLinkState_t state, void **image, size_t *size)
{
	return REPORT(translate(hiprtcLinkComplete(state, image, size)));
}

hipError_t hipLinkDestroy(hipLinkState_t state)
{
	return REPORT(translate(hiprtcLinkDestroy(state)));
}

/* Femur has no precompiled header. Callers compile without one if its size is 0. */
void __hipGetPCH(const char **pch, unsigned int *size)
{
	if (pch)
		*pch = NULL;
	if (size)
		*size = 0;
}
