/* Reports, which hold addresses. The command turns those into names and lines. */
#ifndef SOFTGPU_CHECK_REPORT_H
#define SOFTGPU_CHECK_REPORT_H

#include "softgpu/types.h"

enum {
	TRACE_FRAMES = 14
};

/* Addresses within a host thread's calls, innermost first, and then zeros. */
struct trace {
	u64 frames[TRACE_FRAMES];
};

/* Who does something: a thread of a kernel, or else the host or its copy, at a trace. */
struct culprit {
	u64 kernel, pc;
	u32 block[3], thread[3];
	const char *name;
	const struct trace *trace;
};

void trace_take(struct trace *trace);

void report_load_code(u64 executable);
void report_unload_code(u64 executable);

/* False if that kind was reported for that culprit's place. Otherwise report_end must follow. */
bool report_begin(const char *kind, const struct culprit *culprit);
void report_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* "a read of 4 bytes" */
void report_deed(const char *name, u64 bytes);
void report_kernel(u64 descriptor);
void report_pc(u64 pc);
void report_trace(const struct trace *trace);
/* A line that says who and where. */
void report_culprit(const struct culprit *culprit);
void report_end(void);
/* For a fault after which the program cannot go on. */
_Noreturn void report_end_program(void);

#endif
