/*
 * The file in which traced processes leave their records for `femur trace`. It is a row of chunks,
 * each of which one process maps and fills. A record thus costs no system call, and it is in the
 * file even if the process is killed. The first chunk only counts the others.
 */
#ifndef FEMUR_TOOL_RECORD_H
#define FEMUR_TOOL_RECORD_H

#include <stdatomic.h>

#include "tool/events.h"

/* This names the file. */
#define FEMUR_TRACE_VARIABLE "FEMUR_TRACE"
#define FEMUR_CHUNK_BYTES (256 << 10)
/* A longer text is cut short. */
#define FEMUR_MAX_RECORD_TEXT 60000

struct femur_record_file {
	_Atomic uint64_t chunks;
};

struct femur_record_chunk {
	_Atomic uint32_t used; /* The bytes of whole records that follow this header. */
	atomic_bool closed;    /* No more will follow. */
	int32_t process, unused;
};

enum femur_record_kind {
	FEMUR_RECORD_PROCESS,
	/* This gives the text that later records mean by its `name`. */
	FEMUR_RECORD_NAME,
	FEMUR_RECORD_CALL,
	FEMUR_RECORD_CONSTRUCT,
	FEMUR_RECORD_ANNOTATION,
	FEMUR_RECORD_ALLOCATE,
	FEMUR_RECORD_FREE,
	/* The rest happen on a stream, and are in the order of enum femur_tool_work_kind. */
	FEMUR_RECORD_KERNEL,
	FEMUR_RECORD_COPY,
	FEMUR_RECORD_FILL,
	FEMUR_RECORD_BARRIER,
	FEMUR_RECORD_KINDS,
};

/* What a call did. All but the first can be a waste. */
enum femur_record_effect {
	FEMUR_SUBMITTED_WORK = 1,
	FEMUR_COPIED_PAGEABLE = 2,
	FEMUR_WAITED_FOR_ONE_LAUNCH = 4,
	FEMUR_ALLOCATED = 8,
};

/* A record has only the member of the union that its kind uses, or else a text in that place. */
struct femur_record {
	uint16_t kind, bytes; /* The next record starts at a multiple of 8 after these bytes. */
	int32_t thread;
	uint64_t name;
	uint64_t begin, end; /* In nanoseconds of CLOCK_MONOTONIC. */
	union {
		struct {
			uint64_t correlation;
			/* This names lines of "ADDRESS FILE": the caller, and perhaps its callers.
			 */
			uint64_t site;
			int32_t result; /* For a construct, this is the device. */
			uint32_t effects;
		} call;
		struct {
			uint64_t correlation, stream;
			uint64_t bytes; /* Those moved, or a kernel's dynamic shared memory. */
			uint32_t blocks[3];
			uint16_t threads[3];
			uint8_t device;
			bool unfinished;
		} work;
		struct {
			uint64_t base, size;
			int32_t device;
			enum femur_tool_memory kind;
		} memory;
		/* An annotation has its id as `name`, and its kind as `end`. */
		char text[1];
	};
};

#endif
