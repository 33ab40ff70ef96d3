/* The breakpoints that gdb has set. The GPU's code is never changed. */
#ifndef FEMUR_CLI_DEBUG_BREAKPOINTS_H
#define FEMUR_CLI_DEBUG_BREAKPOINTS_H

#include "softgpu/debug/wire.h"

/* The conditions are as a Z0 packet has them. A breakpoint replaces any at the same address. */
bool breakpoint_set(u64 address, const char *conditions);
void breakpoint_remove(u64 address);
void breakpoint_remove_all(void);

/*
 * Returns whether the wave is at a breakpoint whose condition holds in an active lane. If so, such
 * a lane is then in focus, and otherwise the focus is as before.
 */
bool breakpoint_is_hit(const struct debug_wave *wave);

#endif
