/*
 * What traced processes append to the file that `femur trace` names in FEMUR_TRACE. Each record is
 * one write, so threads and processes need no lock, and a crash loses nothing that was written.
 */
#ifndef FEMUR_TRACE_RECORD_H
#define FEMUR_TRACE_RECORD_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "util/compiler.h"

#define FEMUR_TRACE_VARIABLE "FEMUR_TRACE"

enum femur_record_kind {
	FEMUR_RECORD_PROCESS,
	FEMUR_RECORD_CALL,
	FEMUR_RECORD_CONSTRUCT,
	/* These are on a stream, and the others on a thread. */
	FEMUR_RECORD_KERNEL,
	FEMUR_RECORD_COPY,
	FEMUR_RECORD_FILL,
	FEMUR_RECORD_KINDS,
};

struct femur_record {
	uint32_t kind, name_bytes; /* The name follows, with no terminator. */
	int32_t process, thread, device;
	int32_t error; /* That a call returned. For work, 1 if it never ended. */
	uint64_t stream;
	uint64_t begin, end; /* As femur_trace_now counts. */
	uint64_t bytes;	     /* Moved, or of dynamic shared memory. */
	uint32_t blocks[3], threads[3];
};

/* Constant from when the core is loaded. */
extern FEMUR_API bool femur_tracing;

static inline uint64_t femur_trace_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* Fills in the process, the thread and the name's length. */
void femur_trace_write(struct femur_record record, const char *name);

#endif
