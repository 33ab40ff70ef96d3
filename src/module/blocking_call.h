/*
 * Wrappers for the calls in which ROCr waits for a queue of its own. A kernel's fault stops that
 * queue too, and ROCr's call then never returns. A wrapper returns the fault instead, and nothing
 * that it was given may be freed after that. The caller must not hold a queue's lock.
 */
#ifndef FEMUR_MODULE_BLOCKING_CALL_H
#define FEMUR_MODULE_BLOCKING_CALL_H

#include "device/device.h"

enum femur_status femur_blocking_freeze(struct femur_device *device, hsa_executable_t executable,
					hsa_status_t *out_result);
/* Neither `to` nor `from` may point into the stack, because the copy can outlive the call. */
FEMUR_API enum femur_status femur_blocking_copy(struct femur_device *device, void *to,
						const void *from, size_t size);

#endif
