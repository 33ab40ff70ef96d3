/* What each device keeps for hostcalls. */
#ifndef FEMUR_HOSTCALL_STATE_H
#define FEMUR_HOSTCALL_STATE_H

#include "util/backoff.h"
#include "util/lock.h"
#include "util/ordered.h"

struct femur_hostcall_state {
	struct femur_mutex lock; /* It guards all that is not atomic. */
	void *_Atomic heap; /* The bookkeeping of the device library's malloc, once it is needed. */
	/* The blocks that the heap has been given, by address, and how many of them are slabs. */
	struct femur_ordered heap_blocks;
	size_t heap_bytes, slabs;

	struct femur_printf_buffer *_Atomic cached_printf_buffer;
	/* The numbers of buffers that launches have taken, and that have been printed. */
	_Atomic uint64_t printf_buffers_taken, printf_buffers_printed;
	struct femur_throttle printf_throttle;
};

#endif
