/* The runtime's own background threads. */
#ifndef FEMUR_UTIL_THREAD_H
#define FEMUR_UTIL_THREAD_H

#include "util/status.h"

/* Starts a detached thread, on which none of the program's signal handlers will run. */
FEMUR_API enum femur_status femur_thread_start(const char *name, void *(*run)(void *), void *data);

#endif
