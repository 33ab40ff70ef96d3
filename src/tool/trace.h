/*
 * The tool behind `femur trace`. Each traced process appends records to the file that FEMUR_TRACE
 * names. A record is one write, so threads and processes need no lock, and a crash loses nothing
 * that was written.
 */
#ifndef FEMUR_TOOL_TRACE_H
#define FEMUR_TOOL_TRACE_H

#include "tool/events.h"

#define FEMUR_TRACE_VARIABLE "FEMUR_TRACE"

enum femur_record_kind {
	FEMUR_RECORD_PROCESS,
	FEMUR_RECORD_CALL,
	FEMUR_RECORD_CONSTRUCT,
	/* These three happen on a stream, and are in the order of enum femur_tool_work_kind. */
	FEMUR_RECORD_KERNEL,
	FEMUR_RECORD_COPY,
	FEMUR_RECORD_FILL,
	FEMUR_RECORD_KINDS,
};

struct femur_record {
	uint32_t kind, name_bytes; /* The name follows the record, with no terminator. */
	int32_t process, thread, device;
	int32_t error; /* What a call returned. For work on a stream, 1 if it never ended. */
	uint64_t stream;
	uint64_t begin, end; /* In nanoseconds of CLOCK_MONOTONIC. */
	uint64_t bytes;	     /* The bytes that were moved, or a kernel's dynamic shared memory. */
	uint32_t blocks[3], threads[3];
};

/* Opens the file and returns the tool, or NULL if this process is not traced. */
const struct femur_tool *femur_trace_open(void);

#endif
