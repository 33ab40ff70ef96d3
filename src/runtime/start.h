/* Starting the runtime, and what happens to it at fork and at exit. */
#ifndef FEMUR_RUNTIME_START_H
#define FEMUR_RUNTIME_START_H

#include "device/machine.h"

/* As femur_start, but it returns even if the launcher has asked for a GPU that cannot be used. */
FEMUR_API enum femur_status femur_try_to_start(void);
FEMUR_API FEMUR_COLD enum femur_status femur_start_slowly(void);

/* Starts HSA at the first call. It must have succeeded before anything else in the core is used. */
static inline enum femur_status femur_start(void)
{
	if (likely(atomic_load_explicit(&femur_machine.ready, memory_order_acquire)))
		return FEMUR_OK;
	return femur_start_slowly();
}

/* Makes femur_shutting_down true before any of the exit handlers that exist by now runs. */
void femur_notice_exit_first(void);

#endif
