/* The status that core functions return, and the functions that explain a failure on stderr. */
#ifndef FEMUR_UTIL_STATUS_H
#define FEMUR_UTIL_STATUS_H

#include <stdbool.h>
#include <stddef.h>

#include "util/compiler.h"

enum femur_status {
	FEMUR_OK,
	FEMUR_NOT_READY,
	FEMUR_BAD_VALUE,
	FEMUR_BAD_HANDLE,
	FEMUR_NO_MEMORY,
	FEMUR_NO_DEVICE,
	FEMUR_FORKED,
	FEMUR_UNSUPPORTED,
	FEMUR_HSA_FAILED,
	FEMUR_NO_FILE,
	FEMUR_BAD_IMAGE,
	FEMUR_NO_BINARY,
	FEMUR_NO_SYMBOL,
	FEMUR_BAD_GRID,
	FEMUR_BAD_BLOCK,
	FEMUR_OVER_LAUNCH_BOUNDS,
	FEMUR_GRID_NOT_RESIDENT,
	FEMUR_BAD_STATE,
	/* Each of these reports a broken rule of stream capture. */
	FEMUR_CAPTURE_FORBIDS,
	FEMUR_CAPTURE_INVALIDATED,
	FEMUR_CAPTURE_MERGED,
	FEMUR_CAPTURE_NOT_ORIGIN,
	FEMUR_CAPTURE_UNJOINED,
	FEMUR_CAPTURE_NULL_STREAM,
	FEMUR_CAPTURE_EVENT,
	FEMUR_CAPTURE_WRONG_THREAD,
	/* The rest report a GPU fault. Once one has been returned, later calls return it too. */
	FEMUR_FAULT_ADDRESS,
	FEMUR_FAULT_ASSERT,
	FEMUR_FAULT_ECC,
	FEMUR_FAULT_RESOURCES,
	FEMUR_FAULT_QUEUE,
};

/* These are the bits of AMD_LOG_MASK. From AMD_LOG_LEVEL=3 on, the log also has what succeeds. */
enum femur_log_topic {
	FEMUR_LOG_CALLS = 1,
	FEMUR_LOG_WORK = 2,
	FEMUR_LOG_WAITS = 4,
};

FEMUR_API bool femur_logging(void);
/* Replaces the values of AMD_LOG_LEVEL and AMD_LOG_MASK. A level of 0 turns the log off. */
FEMUR_API void femur_log_set(size_t level, unsigned mask);
FEMUR_API bool femur_logs(enum femur_log_topic topic);
/* Counts this thread's calls of femur_log_reason and femur_warn. */
FEMUR_API unsigned femur_reasons_given(void);
/* Prints a line if the log is on. */
FEMUR_API FEMUR_COLD void femur_log(const char *format, ...) FEMUR_PRINTF(1);
/* As femur_log, for a line that explains why a call fails. */
FEMUR_API FEMUR_COLD void femur_log_reason(const char *format, ...) FEMUR_PRINTF(1);
/*
 * Always prints a line on stderr. It is for causes that a user could not infer from an error code.
 */
FEMUR_API FEMUR_COLD void femur_warn(const char *format, ...) FEMUR_PRINTF(1);

/* These print the reason for a failure where it arises, and evaluate to `status`. */
#define femur_fail(status, ...) (femur_log_reason(__VA_ARGS__), (status))
#define femur_fail_and_warn(status, ...) (femur_warn(__VA_ARGS__), (status))

#endif
