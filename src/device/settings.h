/* What AMD's environment variables ask for. src/hip/settings.txt describes each of them. */
#ifndef FEMUR_DEVICE_SETTINGS_H
#define FEMUR_DEVICE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

#define FEMUR_CU_MASK_WORDS 16
#define FEMUR_MAX_QUEUES_PER_PRIORITY 32

/* These are the bits of AMD_SERIALIZE_KERNEL and AMD_SERIALIZE_COPY. */
enum femur_serialize {
	FEMUR_WAIT_BEFORE = 1,
	FEMUR_WAIT_AFTER = 2,
};

struct femur_settings {
	uint8_t serialize_kernels, serialize_copies;
	bool safe; /* Every fence is the strongest, and nothing that was freed is cached. */
	bool dump_code, memory_pools, virtual_memory, graphs_use_virtual_memory;
	unsigned queues_per_priority, queue_packets;
	unsigned memory_percent, allocation_percent;
	size_t hidden_free_bytes;
	/* The smallest copies that use a DMA engine: to or from the host, and between GPUs. */
	size_t dma_from_bytes, peer_dma_from_bytes;
	/* The smallest pageable copy that is pinned, or 0 if the user left that open. */
	size_t pin_from_bytes;
	size_t pin_piece_bytes;
	long active_wait_ns; /* It is 0 if the user left that open. */
	/* A bit for each multiprocessor that any queue may use. All zeros stands for all. */
	uint32_t cu_mask[FEMUR_CU_MASK_WORDS];
};

/* This is constant once femur_start has succeeded. */
extern FEMUR_API struct femur_settings femur_settings;

/* Reads the variables. It names on stderr each one that is set in vain. */
void femur_settings_read(void);

#endif
