/* Messages: what LIBOMPTARGET_INFO asks for, and error termination. */
#ifndef FEMUR_OMP_LLVM_REPORT_H
#define FEMUR_OMP_LLVM_REPORT_H

#include <stdatomic.h>

#include "omp/llvm/abi.h"
#include "util/status.h"

/* The bits of LIBOMPTARGET_INFO. */
enum offload_info_flag {
	INFO_CLAUSES = 0x1,
	INFO_MAPPING_FOUND = 0x2,
	INFO_TABLE = 0x4,
	INFO_MAPPING_CHANGED = 0x8,
	INFO_LAUNCH = 0x10,
	INFO_TRANSFER = 0x20,
};

extern atomic_uint offload_info_flags;

#define OFFLOAD_INFO(flag, ...) \
	(unlikely(offload_info_flags & (flag)) ? femur_warn(__VA_ARGS__) : (void)0)

struct offload_text {
	char text[384];
};

/* Turns the compiler's text for a list item, which may be NULL, into "a[0:n] (solver.c:12)". */
struct offload_text offload_describe_item(const char *name);
/* Returns a text such as "solver.c:40". */
struct offload_text offload_describe_location(const struct source_location *where);

/*
 * OpenMP's error termination. A construct has no way to return an error, and going on would compute
 * with wrong data.
 */
_Noreturn FEMUR_COLD void offload_terminate(const struct source_location *where, const char *format,
					    ...) FEMUR_PRINTF(2);

/* The same by SIGABRT, so that a debugger or a core file has the stack of the construct. */
_Noreturn FEMUR_COLD void offload_abort(const struct source_location *where, const char *format,
					...) FEMUR_PRINTF(2);

/* Ends the program unless the status is FEMUR_OK. `what` completes "failed while ...". */
void offload_check(const struct source_location *where, enum femur_status status, const char *what);

#endif
