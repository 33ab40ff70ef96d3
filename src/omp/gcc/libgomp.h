/* The functions of libgomp that the plugin calls, and how the plugin reports errors. */
#ifndef FEMUR_OMP_GCC_LIBGOMP_H
#define FEMUR_OMP_GCC_LIBGOMP_H

#include <stdint.h>
#include <stdlib.h>

#include "util/status.h"

/* Each is named without its prefix GOMP_PLUGIN_. */
extern struct gcc_libgomp {
	void (*target_task_completion)(void *task);
	void (*target_rev)(uint64_t function, uint64_t count, uint64_t addresses, uint64_t sizes,
			   uint64_t kinds, int device, void *queue);
	struct acc_thread *(*goacc_thread)(void);
	void (*goacc_profiling_dispatch)(void *profile, void *event, void *api);
} gcc_libgomp;

/* Finds them in the library that holds this address. A process may have several copies of it. */
bool gcc_libgomp_find(const void *caller);

/*
 * Returns whether the status is FEMUR_OK, and otherwise prints why not. After a GPU fault it
 * aborts, so that a debugger has the stack. `what` is the subject of "... failed".
 */
bool gcc_succeeded(enum femur_status status, const char *what);

/* The same for calls that have no way to return an error. It ends the program as libgomp would. */
static inline void gcc_check(enum femur_status status, const char *what)
{
	if (unlikely(status)) {
		gcc_succeeded(status, what);
		exit(EXIT_FAILURE);
	}
}

#endif
