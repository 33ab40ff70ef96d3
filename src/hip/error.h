/* Translating the core's statuses, and keeping each thread's last error. */
#ifndef FEMUR_HIP_ERROR_H
#define FEMUR_HIP_ERROR_H

#include "hip/thread.h"

/* These are not marked as cold, which would split every entry point into two functions. */
hipError_t hip_translate_failure(enum femur_status status);
hipError_t hip_record_failure(hipError_t error, const char *function);
/* These start the core out of line, and return whether that has succeeded or why it has not. */
bool hip_start(void);
hipError_t hip_start_failure(void);
const char *hip_describe_error(hipError_t error);

static inline hipError_t hip_translate(enum femur_status status)
{
	return likely(!status) ? hipSuccess : hip_translate_failure(status);
}

/* As hip_translate, except that the status `special` becomes `error`. */
static inline hipError_t hip_translate_as(enum femur_status status, enum femur_status special,
					  hipError_t error)
{
	return status == special ? error : hip_translate(status);
}

static inline hipError_t hip_report(hipError_t error, const char *function)
{
	hip_thread.last_result = error;
	if (!ABI_KEEPS_LAST_ERROR)
		hip_thread.last_error = hipSuccess;
	return unlikely(error) ? hip_record_failure(error, function) : hipSuccess;
}

/* Stores a result through the program's pointer. It evaluates to an error if that is NULL. */
#define STORE_OUT(pointer, value) \
	((pointer) ? (*(pointer) = (value), hipSuccess) : hipErrorInvalidValue)

#endif
