/*
 * ROCr's calls that wait for a queue of its own. A kernel's fault stops that queue too, and the
 * call then never returns. These return the fault instead, after which nothing that they were given
 * may be freed. No queue of ours may be locked.
 */
#ifndef FEMUR_MODULE_BLOCKING_CALL_H
#define FEMUR_MODULE_BLOCKING_CALL_H

#include "device/device.h"

enum femur_status femur_blocking_freeze(struct femur_device *device, hsa_executable_t executable,
					hsa_status_t *out_result);
/* `to` and `from` are not on the stack. */
enum femur_status femur_blocking_copy(struct femur_device *device, void *to, const void *from,
				      size_t size);

#endif
