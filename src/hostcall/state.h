/* What each device keeps for hostcalls. */
#ifndef FEMUR_HOSTCALL_STATE_H
#define FEMUR_HOSTCALL_STATE_H

struct femur_hostcall_state {
	void *_Atomic heap; /* The bookkeeping of the device library's malloc, once it is needed. */
	struct femur_printf_buffer *_Atomic cached_printf_buffer;
};

#endif
