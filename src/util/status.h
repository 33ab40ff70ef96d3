/* What core functions return, and how they say why. Entry layers translate a status once. */
#ifndef FEMUR_UTIL_STATUS_H
#define FEMUR_UTIL_STATUS_H

#include <stdbool.h>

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
	/* The rules of stream capture. */
	FEMUR_CAPTURE_FORBIDS,
	FEMUR_CAPTURE_INVALIDATED,
	FEMUR_CAPTURE_MERGED,
	FEMUR_CAPTURE_NOT_ORIGIN,
	FEMUR_CAPTURE_UNJOINED,
	FEMUR_CAPTURE_NULL_STREAM,
	FEMUR_CAPTURE_EVENT,
	FEMUR_CAPTURE_WRONG_THREAD,
	/* The last two are a device's fault: once returned, always returned. */
	FEMUR_FAULT_ADDRESS,
	FEMUR_FAULT_QUEUE,
};

FEMUR_API bool femur_logging(void);
/* How many lines this thread has given through femur_log_reason and femur_warn. */
FEMUR_API unsigned femur_reasons_given(void);
/* One line on stderr if FEMUR_LOG is on. */
FEMUR_API FEMUR_COLD void femur_log(const char *format, ...) FEMUR_PRINTF(1);
/* The same, for why something fails. */
FEMUR_API FEMUR_COLD void femur_log_reason(const char *format, ...) FEMUR_PRINTF(1);
/* One line on stderr, always: for causes that a user could not work out from an error code. */
FEMUR_API FEMUR_COLD void femur_warn(const char *format, ...) FEMUR_PRINTF(1);

/* Each gives the reason for a failure where it arises, and evaluates to the status. */
#define femur_fail(status, ...) (femur_log_reason(__VA_ARGS__), (status))
#define femur_fail_and_warn(status, ...) (femur_warn(__VA_ARGS__), (status))

#endif
