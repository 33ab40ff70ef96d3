/*
 * How `femur debug` and the software GPUs of the program's processes work together. They share a
 * struct debug_control, which says what may run and where to stop. To stop, a process connects to
 * the command's socket and sends a struct debug_stop. It then answers requests, and goes on when
 * the command closes the connection.
 */
#ifndef SOFTGPU_DEBUG_WIRE_H
#define SOFTGPU_DEBUG_WIRE_H

#include <limits.h>
#include <stdatomic.h>

#include "softgpu/types.h"

/* The variable names a private folder, which holds the two files that follow it. */
#define DEBUG_VARIABLE "FEMUR_DEBUG"
#define DEBUG_SOCKET "gpu"
#define DEBUG_CONTROL "control"
/* If this is set, a finding of the checker raises SIGTRAP. */
#define DEBUG_TRAP_VARIABLE "FEMUR_CHECK_TRAP"

enum {
	DEBUG_MARKS = 1 << 20,
	/* The most bytes that one request reads or writes. */
	DEBUG_MAX_BYTES = 4096
};

/* Each wave has an id, which is unique among all processes. No wave has 0 or DEBUG_NO_WAVE. */
enum {
	DEBUG_NO_WAVE = 1
};

struct debug_control {
	atomic_uint last_id;
	/* Every wave is to stop before its next instruction. */
	atomic_bool interrupt;
	/* This changes whenever the four fields after it have been set. */
	atomic_uint generation;
	/* If this wave is given, the others run only while it waits for them. */
	u32 alone;
	/*
	 * This wave stops after one instruction. Unless range_end is 0, it goes on until it is
	 * outside the range with the lane in focus active.
	 */
	u32 stepping;
	u64 range_start, range_end;
	/* Waves stop at marked addresses. Several share a mark, so the command checks each stop. */
	atomic_bool marks[DEBUG_MARKS];
};

INLINE atomic_bool *debug_mark(struct debug_control *control, u64 address)
{
	return &control->marks[address / sizeof(u32) % DEBUG_MARKS];
}

enum debug_reason {
	/* A wave is about to run in a code object that the command has not been told of. */
	DEBUG_NEW_CODE,
	DEBUG_MARK,
	DEBUG_STEPPED,
	DEBUG_INTERRUPTED,
	/* The wave that was stepping or running alone has ended. */
	DEBUG_ENDED,
	DEBUG_FINDING,
	DEBUG_FAULT,
	DEBUG_TRAP,
	DEBUG_ILLEGAL,
};

struct debug_stop {
	enum debug_reason reason;
	u32 wave;
	/* For new code: what the loader has added to its addresses, and a copy of it. */
	u64 delta;
	char path[PATH_MAX];
};

/* A call that has not returned. */
struct debug_call {
	u64 return_address;
	u64 caller_frame;
};

enum debug_space {
	/* Global memory, and through their apertures the group's LDS and the lane's stack. */
	DEBUG_FLAT,
	DEBUG_SCALAR_REGISTERS,
	/* Each register takes 64 dwords. The accumulation registers follow the first 256. */
	DEBUG_VECTOR_REGISTERS,
	/* An array of struct debug_call, with the outermost first. */
	DEBUG_CALLS,
};

/* The answer is a byte that is 1 on success, followed by what was asked for. */
struct debug_request {
	enum {
		/* Asks for the struct debug_wave of the wave with the least id from `wave` up. */
		DEBUG_DESCRIBE,
		DEBUG_READ,
		DEBUG_WRITE,
		/* Puts the lane whose number is `address` in focus. */
		DEBUG_FOCUS,
	} kind;
	u32 wave;
	enum debug_space space;
	u32 size;
	u64 address;
	/* Only a write sends these. */
	u8 bytes[DEBUG_MAX_BYTES];
};

struct debug_wave {
	u32 id;
	u32 gpu;
	u32 index;
	u32 width;
	/* The lane in focus, and its place in the grid. */
	u32 lane;
	u32 thread[3];
	u32 block[3];
	u32 call_depth;
	u32 m0;
	u32 scc;
	bool at_barrier;
	u64 pc;
	/* The flat address of the frame of the innermost function. */
	u64 frame;
	/* The lanes that have a thread, and those of them that the source's control flow enables.
	 */
	u64 lanes;
	u64 active;
	u64 exec;
	u64 vcc;
};

#endif
