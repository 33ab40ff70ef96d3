/* The ring in host memory through which a kernel prints, calls the host, and says how it ended. */
#ifndef FEMUR_OMP_GCC_CONSOLE_H
#define FEMUR_OMP_GCC_CONSOLE_H

#include "device/device.h"

struct gcc_console;

enum femur_status gcc_console_create(struct femur_device *gpu, struct gcc_console **out_console);
void gcc_console_destroy(struct gcc_console *console);

/* Acts on the entries that have arrived, and returns whether there were any. */
bool gcc_console_serve(void *console);
/*
 * The kernel has ended. This acts on its last entries, and prepares the console for the next
 * kernel. If the kernel called exit or abort, so does this.
 */
void gcc_console_finish(struct gcc_console *console);

/* Whether this thread is running a region for a kernel, which is waiting for it. */
extern _Thread_local bool gcc_in_reverse_offload;

#endif
