/* Ties a debugger's stops to the reports that `femur check` prints. */
#ifndef SOFTGPU_DEBUG_FINDING_H
#define SOFTGPU_DEBUG_FINDING_H

#include <stdbool.h>

/*
 * Waits until the command has read the report that was just sent. Returns false if it has left the
 * report out, as it does with a repeated one.
 */
bool finding_is_shown(void);

/* Raises SIGTRAP in the calling thread if the report that was just sent is shown. */
void finding_raise_trap(void);

#endif
