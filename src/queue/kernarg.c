#include "queue/kernarg.h"

#include <stdlib.h>

#include "device/machine.h"
#include "queue/state.h"
#include "util/env.h"

/* ROCr's calls get slower with each allocation, so small blocks are cut from larger ones. */
#define SMALL_BLOCK_BYTES KIB(2)
#define SLAB_BYTES KIB(256)

/* On these GPUs, clr knows a read-back to suffice (rocsettings.cpp). */
bool femur_bar_is_writable(const struct femur_device *device)
{
	const struct femur_device_info *info = &device->info;

	return !femur_settings.safe && info->large_bar &&
	       (femur_is_gfx90a(info) || femur_is_cdna3_or_4(info));
}

/*
 * Kernels start sooner with their arguments in VRAM, and launches cost more. Like clr
 * (rocsettings.cpp) we choose that on gfx94x.
 */
bool femur_kernarg_in_vram(const struct femur_device *device)
{
	return femur_bar_is_writable(device) &&
	       femur_env_flag("HIP_FORCE_DEV_KERNARG", femur_is_cdna3_or_4(&device->info));
}

/*
 * The packet processor fetches arguments ahead, and on newer GPUs only from pages that may be
 * executed (clr, rocdevice.cpp).
 */
enum femur_status femur_kernarg_allocate(const struct femur_device *device, size_t bytes,
					 char **out_block)
{
	const hsa_agent_t agents[] = { device->agent, device->host->agent };
	const bool in_vram = device->queue->kernarg_in_vram;
	hsa_amd_memory_pool_t pool = in_vram		   ? device->pools.coarse
				     : femur_settings.safe ? device->host->pools.uncached
							   : device->host->pools.coarse;

	return femur_pool_allocate_executable(pool, bytes, agents, in_vram ? 2 : 1,
					      (void **)out_block);
}

/* The caller holds the lock of the device's queues. */
static struct femur_kernarg_block *take_small_block(const struct femur_device *device)
{
	struct femur_queue_state *state = device->queue;
	struct femur_kernarg_block *block = state->free_blocks;

	if (block) {
		state->free_blocks = block->next;
		return block;
	}
	if (state->slab_next == state->slab_end) {
		if (femur_kernarg_allocate(device, SLAB_BYTES, &state->slab_next))
			return NULL;
		state->slab_end = state->slab_next + SLAB_BYTES;
	}
	if ((block = malloc(sizeof(*block)))) {
		*block = (struct femur_kernarg_block){ state->slab_next,
						       .bytes = SMALL_BLOCK_BYTES };
		state->slab_next += SMALL_BLOCK_BYTES;
	}
	return block;
}

struct femur_kernarg_block *femur_kernarg_block_create(const struct femur_device *device,
						       size_t bytes)
{
	struct femur_kernarg_block *block;

	if (bytes <= SMALL_BLOCK_BYTES) {
		femur_mutex_lock(&device->queue->lock);
		block = take_small_block(device);
		femur_mutex_unlock(&device->queue->lock);
	} else if ((block = malloc(sizeof(*block)))) {
		block->bytes = bytes;
		if (femur_kernarg_allocate(device, bytes, &block->base)) {
			free(block);
			return NULL;
		}
	}
	return block;
}

void femur_kernarg_blocks_destroy(const struct femur_device *device,
				  struct femur_kernarg_block *list)
{
	for (struct femur_kernarg_block *block; (block = list);) {
		list = block->next;
		if (block->bytes == SMALL_BLOCK_BYTES) {
			femur_mutex_lock(&device->queue->lock);
			block->next = device->queue->free_blocks;
			device->queue->free_blocks = block;
			femur_mutex_unlock(&device->queue->lock);
		} else {
			femur_hsa.amd_memory_pool_free(block->base);
			free(block);
		}
	}
}

/*
 * Writes through the BAR are combined by the CPU and posted by PCIe. A read of the last byte, after
 * all others have left the CPU, returns only once they have landed (clr, rocsettings.cpp).
 */
void femur_bar_flush(volatile char *last_byte, char value)
{
	__builtin_ia32_sfence();
	*last_byte = value;
	__builtin_ia32_mfence();
	(void)*last_byte;
}

void femur_kernarg_flush(volatile char *last_byte)
{
	femur_bar_flush(last_byte, 0);
}
