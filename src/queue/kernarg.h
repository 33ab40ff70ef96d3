/* The memory from which a GPU reads the arguments of kernels. */
#ifndef FEMUR_QUEUE_KERNARG_H
#define FEMUR_QUEUE_KERNARG_H

#include "device/device.h"

/* Blocks of arguments are multiples of this, so that no cache line serves two launches. */
#define FEMUR_KERNARG_STEP 128
/* A queue takes its blocks from chunks of this size. */
#define FEMUR_KERNARG_CHUNK_BYTES KIB(256)

bool femur_kernarg_in_vram(const struct femur_device *device);
enum femur_status femur_kernarg_allocate(const struct femur_device *device, size_t bytes,
					 char **out_block);
/* Makes sure that arguments have arrived in VRAM. `last_byte` is an unused byte behind them. */
FEMUR_COLD void femur_kernarg_flush(volatile char *last_byte);

#endif
