/* A correlation id joins a call of the program to the work that the call gives the GPU. */
#ifndef FEMUR_TOOL_CORRELATION_H
#define FEMUR_TOOL_CORRELATION_H

#include <stdint.h>

#include "util/compiler.h"

/* This bit is set in the ids that Femur makes up, and not in those of an outside tracer. */
#define FEMUR_OWN_CORRELATION ((uint64_t)1 << 63)

/* Returns the id of the call that this thread is in, or 0. */
FEMUR_API uint64_t femur_correlation(void);
FEMUR_API void femur_correlation_set(uint64_t id);
/* Gives this thread's call an id that no other call of the process has. */
void femur_correlation_make_up(void);

#endif
