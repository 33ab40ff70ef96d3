/* Messages: what LIBOMPTARGET_INFO asks for, and error termination. */
#ifndef FEMUR_OMP_REPORT_H
#define FEMUR_OMP_REPORT_H

#include <stdatomic.h>

#include "omp/abi.h"
#include "util/status.h"

/* The bits of LIBOMPTARGET_INFO. */
enum offload_topic {
	TOPIC_CLAUSES = 0x1,
	TOPIC_MAPPING_FOUND = 0x2,
	TOPIC_TABLE = 0x4,
	TOPIC_MAPPING_CHANGED = 0x8,
	TOPIC_LAUNCH = 0x10,
	TOPIC_TRANSFER = 0x20,
};

extern atomic_uint offload_topics;

#define OFFLOAD_INFO(topic, ...) \
	(unlikely(offload_topics & (topic)) ? femur_warn(__VA_ARGS__) : (void)0)

struct offload_text {
	char text[384];
};

/* "a[0:n] (solver.c:12)", from the compiler's text for a list item, which may be NULL. */
struct offload_text offload_describe_item(const char *name);
/* "solver.c:40" */
struct offload_text offload_describe_place(const struct source_location *where);

/*
 * OpenMP's error termination. A construct has no way to return an error, and going on would compute
 * with wrong data.
 */
_Noreturn FEMUR_COLD void offload_terminate(const struct source_location *where, const char *format,
					    ...) FEMUR_PRINTF(2);

/* Terminates unless the status is FEMUR_OK. */
void offload_check(const struct source_location *where, enum femur_status status, const char *what);

#endif
