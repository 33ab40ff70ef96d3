/* The checks on each access to memory. */
#ifndef SOFTGPU_STRICT_WATCH_H
#define SOFTGPU_STRICT_WATCH_H

#include "softgpu/watcher.h"

/* For the TLB of waves, and for that of the packet processors and copy engines. */
extern const struct watcher watch_waves, watch_queues;

#endif
