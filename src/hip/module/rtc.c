/*
 * Femur has no compiler. Programs may bind hiprtc's functions here, as AMD's library exported them
 * before 7, so each passes its call on to AMD's libhiprtc. So does hipLink*.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "hip/entry.h"

/* Their header is AMD's, and no other file of ours calls them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
	RTC_SUCCESS = 0,
	RTC_OUT_OF_MEMORY = 1,
	RTC_INVALID_INPUT = 3,
	RTC_INTERNAL_ERROR = 11,
};

static void *library;

/* A linker drops the library from a program whose every call it could bind here. */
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

#define PASS_ON_OR(otherwise, function, ...) \
	(find(#function) ? ((__typeof__(function) *)find(#function))(__VA_ARGS__) : (otherwise))
#define PASS_ON(...) PASS_ON_OR(RTC_INTERNAL_ERROR, __VA_ARGS__)

FEMUR_API const char *hiprtcGetErrorString(int result)
{
	return PASS_ON_OR("libhiprtc is not installed", hiprtcGetErrorString, result);
}

FEMUR_API int hiprtcVersion(int *major, int *minor)
{
	return PASS_ON(hiprtcVersion, major, minor);
}

FEMUR_API int hiprtcCreateProgram(void **program, const char *source, const char *name, int count,
				  const char **headers, const char **header_names)
{
	return PASS_ON(hiprtcCreateProgram, program, source, name, count, headers, header_names);
}

FEMUR_API int hiprtcDestroyProgram(void **program)
{
	return PASS_ON(hiprtcDestroyProgram, program);
}

FEMUR_API int hiprtcAddNameExpression(void *program, const char *expression)
{
	return PASS_ON(hiprtcAddNameExpression, program, expression);
}

FEMUR_API int hiprtcCompileProgram(void *program, int count, const char **options)
{
	return PASS_ON(hiprtcCompileProgram, program, count, options);
}

FEMUR_API int hiprtcGetLoweredName(void *program, const char *expression, const char **name)
{
	return PASS_ON(hiprtcGetLoweredName, program, expression, name);
}

FEMUR_API int hiprtcGetProgramLog(void *program, char *log)
{
	return PASS_ON(hiprtcGetProgramLog, program, log);
}

FEMUR_API int hiprtcGetProgramLogSize(void *program, size_t *size)
{
	return PASS_ON(hiprtcGetProgramLogSize, program, size);
}

FEMUR_API int hiprtcGetCode(void *program, char *code)
{
	return PASS_ON(hiprtcGetCode, program, code);
}

FEMUR_API int hiprtcGetCodeSize(void *program, size_t *size)
{
	return PASS_ON(hiprtcGetCodeSize, program, size);
}

FEMUR_API int hiprtcGetBitcode(void *program, char *bitcode)
{
	return PASS_ON(hiprtcGetBitcode, program, bitcode);
}

FEMUR_API int hiprtcGetBitcodeSize(void *program, size_t *size)
{
	return PASS_ON(hiprtcGetBitcodeSize, program, size);
}

FEMUR_API int hiprtcLinkCreate(unsigned count, void *options, void **values, void *state)
{
	return PASS_ON(hiprtcLinkCreate, count, options, values, state);
}

FEMUR_API int hiprtcLinkAddFile(void *state, int type, const char *path, unsigned count,
				void *options, void **values)
{
	return PASS_ON(hiprtcLinkAddFile, state, type, path, count, options, values);
}

FEMUR_API int hiprtcLinkAddData(void *state, int type, void *data, size_t size, const char *name,
				unsigned count, void *options, void **values)
{
	return PASS_ON(hiprtcLinkAddData, state, type, data, size, name, count, options, values);
}

FEMUR_API int hiprtcLinkComplete(void *state, void **image, size_t *size)
{
	return PASS_ON(hiprtcLinkComplete, state, image, size);
}

FEMUR_API int hiprtcLinkDestroy(void *state)
{
	return PASS_ON(hiprtcLinkDestroy, state);
}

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

/* The header is AMD's to give, and its users compile without one if it has no bytes. */
void __hipGetPCH(const char **pch, unsigned int *size)
{
	if (pch)
		*pch = NULL;
	if (size)
		*size = 0;
}
