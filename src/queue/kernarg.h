/* The memory from which a GPU reads the arguments of kernels. */
#ifndef FEMUR_QUEUE_KERNARG_H
#define FEMUR_QUEUE_KERNARG_H

#include "device/device.h"

/* Blocks of arguments are multiples of this, so that no cache line serves two launches. */
#define FEMUR_KERNARG_STEP 128
/* A queue takes its blocks from chunks of this size. */
#define FEMUR_KERNARG_CHUNK_BYTES KIB(256)

/* Whether the host may write the GPU's memory itself, and then flush that with femur_bar_flush. */
bool femur_bar_is_writable(const struct femur_device *device);
/* Makes sure that the host's writes have arrived in VRAM. It stores `value` in the last of them. */
void femur_bar_flush(volatile char *last_byte, char value);

bool femur_kernarg_in_vram(const struct femur_device *device);
enum femur_status femur_kernarg_allocate(const struct femur_device *device, size_t bytes,
					 char **out_block);

/* Deferred queues keep their arguments in lists of these. */
struct femur_kernarg_block {
	char *base;
	size_t bytes;
	uint64_t end; /* Once the block is full, the position that frees it. */
	struct femur_kernarg_block *next;
};

/* Returns a block of at least that size, or NULL if memory ran out. */
struct femur_kernarg_block *femur_kernarg_block_create(const struct femur_device *device,
						       size_t bytes);
void femur_kernarg_blocks_destroy(const struct femur_device *device,
				  struct femur_kernarg_block *list);

/* Makes sure that arguments have arrived in VRAM. `last_byte` is an unused byte behind them. */
FEMUR_COLD void femur_kernarg_flush(volatile char *last_byte);

#endif
