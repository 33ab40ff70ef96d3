/* The description of a device. It is read from the HSA agent once, and is constant afterwards. */
#ifndef FEMUR_DEVICE_INFO_H
#define FEMUR_DEVICE_INFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hsa/table.h"

#define FEMUR_TARGET_BYTES 64
/* A UUID is "GPU-" and 16 hexadecimal digits, or "GPU-XX" for a GPU that has no unique number. */
#define FEMUR_UUID_BYTES 24
#define FEMUR_PCI_ADDRESS_BYTES 20

struct femur_device_info {
	/* The limits that a launch checks come first. */
	uint32_t max_block_threads;
	uint32_t lds_bytes;
	uint16_t max_block[3];
	uint32_t wave_size;

	char name[64];
	char target[FEMUR_TARGET_BYTES]; /* For example, gfx90a:sramecc+:xnack-. */
	char uuid[FEMUR_UUID_BYTES];
	char pci_address[FEMUR_PCI_ADDRESS_BYTES]; /* For example, 0000:c3:00.0. */
	uint32_t major, minor, stepping;
	uint32_t pci_domain, pci_bus, pci_device, pci_function;
	uint32_t chip_id, asic_revision;
	uint32_t driver_node; /* The GPU's number in the driver's topology. */
	uint32_t compute_units, cooperative_compute_units, xccs;
	uint32_t simds_per_cu, waves_per_cu;
	uint32_t cache_bytes[4];
	uint32_t clock_mhz, memory_clock_mhz, memory_bus_bits;
	uint64_t luid; /* Under WSL, Windows's identifier of the adapter. Elsewhere it is 0. */
	uint64_t wall_clock_hz;
	uint64_t max_scratch_bytes; /* This is 0 where ROCr has no adjustable limit. */
	size_t memory_bytes;
	/* The registers that flush the host data path: memory, then registers. */
	uint32_t *hdp_flush[2];
	bool integrated, full_profile, large_bar, fine_grained, host_atomics, cooperative;
	bool svm, svm_by_default, svm_host_access;
};

/* The largest image of each geometry, in elements. All are 0 on a device without images. */
struct femur_image_limits {
	uint32_t size_1d, size_1d_layered, buffer, size_2d[2], size_2d_layered[2], size_3d[3],
		layers;
};

/* How a GPU reaches a pool of memory. */
struct femur_link {
	bool accessible, atomics;
	uint32_t type; /* One of hsa_amd_link_info_type_t. */
	uint32_t hops, distance;
};

static inline bool femur_is_gfx90a(const struct femur_device_info *info)
{
	return info->major == 9 && info->minor == 0 && info->stepping == 10;
}

static inline bool femur_is_cdna3_or_4(const struct femur_device_info *info)
{
	return info->major == 9 && info->minor >= 4;
}

/* From gfx10 on, a block runs on a workgroup processor, which is a pair of compute units. */
static inline int femur_cus_per_multiprocessor(const struct femur_device_info *info)
{
	return info->major >= 10 ? 2 : 1;
}

/* The grids of a multi-device launch synchronize through atomics on host memory. */
static inline bool femur_has_multi_device_launch(const struct femur_device_info *info)
{
	return info->cooperative && info->host_atomics;
}

/*
 * Counts the vector registers of each lane of a SIMD. HSA does not tell (LLVM, getTotalNumVGPRs).
 */
static inline int femur_registers_per_simd(const struct femur_device_info *info)
{
	if (info->major < 10)
		return femur_is_gfx90a(info) || femur_is_cdna3_or_4(info) ? 512 : 256;
	if (info->major == 11)
		return info->stepping == 1 || (info->minor == 0 && info->stepping == 0) ? 1536
											: 1024;
	return info->major == 10 ? 1024 : 1536;
}

/* Fills in every field except those about memory, which femur_device_init sets. */
enum femur_status femur_device_info_read(hsa_agent_t agent, struct femur_device_info *info);
/*
 * The limits are read separately, because asking starts ROCr's image extension, which few programs
 * need.
 */
FEMUR_API void femur_image_limits_read(hsa_agent_t agent, struct femur_image_limits *out_limits);

bool femur_may_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool);
struct femur_link femur_link_read(hsa_agent_t agent, hsa_amd_memory_pool_t pool);

#endif
