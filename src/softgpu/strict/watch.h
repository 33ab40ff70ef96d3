/* The checks on each access to memory. */
#ifndef SOFTGPU_STRICT_WATCH_H
#define SOFTGPU_STRICT_WATCH_H

#include "softgpu/hooks.h"

/* For the TLB of waves, and for that of the packet processors and copy engines. */
extern const struct strict_hooks watch_waves, watch_queues;

#endif
