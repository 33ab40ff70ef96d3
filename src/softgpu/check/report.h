/*
 * Writes the reports of faults. They hold addresses, which the command turns into names and lines.
 */
#ifndef SOFTGPU_CHECK_REPORT_H
#define SOFTGPU_CHECK_REPORT_H

#include "softgpu/types.h"

enum {
	TRACE_FRAMES = 14
};

/* The call stack of a host thread, with the innermost frame first. Unused frames are 0. */
struct stack_trace {
	u64 frames[TRACE_FRAMES];
};

/*
 * Where something happened. With a stack trace, that is in the host's code or in a copy or fill
 * that it submitted, and `name` says which. Without one, it is in a thread of a kernel.
 */
struct location {
	u64 kernel, pc;
	u32 block[3], thread[3];
	const char *name;
	const struct stack_trace *trace;
	/* "a read" or the like, if each kind of access is to have a report of its own. */
	const char *access;
};

/* A code object that ROCr has loaded. Adding `delta` to an address in the image gives the GPU's. */
struct loaded_code {
	u64 base, size, delta;
	const void *image;
	u64 image_size;
};

typedef void code_visitor(const struct loaded_code *code);

void stack_trace_take(struct stack_trace *trace);

/* Both call the visitor for each code object of the executable. */
void report_load_code(u64 executable, code_visitor *visit);
void report_unload_code(u64 executable, code_visitor *visit);
/*
 * For the debugger: returns the path of a copy of the code object that holds the address, and what
 * the loader has added to its addresses. Returns NULL if there is none. The caller frees the path.
 */
char *report_find_code(u64 address, u64 *out_delta);

/*
 * Starts a report, which report_end must finish. If this kind of fault has already been reported at
 * this location, it returns false instead.
 */
bool report_begin(const char *kind, const struct location *location);
void report_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Adds a text such as "a read of 4 bytes". */
void report_access_size(const char *name, u64 bytes);
void report_kernel(u64 descriptor);
void report_pc(u64 pc);
void report_stack_trace(const struct stack_trace *trace);
/* Adds a line that gives the source location, and for a kernel the block and the thread. */
void report_location(const struct location *location);
void report_end(void);
/* Finishes the report of a fault after which the program cannot go on, and ends the process. */
_Noreturn void report_end_program(void);

#endif
