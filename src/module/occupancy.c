/* The sizes and granules here are those of LLVM's AMDGPUBaseInfo.cpp. */
#include "module/occupancy.h"

#define SCALAR_REGISTERS_PER_SIMD 800 /* From gfx10 on, each wave has its own. */
#define SCALAR_GRANULE 16

static uint32_t waves_per_simd(const struct femur_kernel *kernel)
{
	const struct femur_device_info *info = &kernel->device->info;
	uint32_t registers = femur_registers_per_simd(info);
	uint32_t granule = info->major == 10 && info->minor < 3 ? 8 : registers / 64;
	/* Some SIMDs have 10 or 20 wave slots, but AMD's runtime counts no more than this. */
	uint32_t waves = info->major < 10 ? 8 : 16;

	/* On a SIMD of 32 lanes, a wave of 64 takes two of each register. */
	if (info->major >= 10 && kernel->wave_size == 64) {
		registers /= 2;
		granule /= 2;
	}
	if (kernel->vector_registers)
		waves = MIN(waves, registers / ROUND_UP(kernel->vector_registers, granule));
	if (kernel->scalar_registers && info->major < 10)
		waves = MIN(waves, (uint32_t)SCALAR_REGISTERS_PER_SIMD /
					   ROUND_UP(kernel->scalar_registers, SCALAR_GRANULE));
	return waves;
}

static uint32_t lds_granule(const struct femur_device_info *info)
{
	return info->major == 9 && info->minor == 5 ? 1280 : 512;
}

/* Returns the number of compute units whose SIMDs and LDS one block of the kernel can use. */
static uint32_t cus_per_block(const struct femur_kernel *kernel)
{
	return kernel->cu_mode ? 1 : femur_cus_per_multiprocessor(&kernel->device->info);
}

static uint32_t cu_groups(const struct femur_kernel *kernel)
{
	return femur_cus_per_multiprocessor(&kernel->device->info) / cus_per_block(kernel);
}

uint32_t femur_occupancy(const struct femur_kernel *kernel, uint32_t threads, size_t shared_bytes)
{
	const struct femur_device_info *info = &kernel->device->info;

	if (!threads || threads > kernel->max_block_threads ||
	    shared_bytes > femur_kernel_max_dynamic_lds(kernel))
		return 0;

	uint32_t lds = ROUND_UP(kernel->lds_bytes + shared_bytes, lds_granule(info));
	uint32_t blocks = cus_per_block(kernel) * info->simds_per_cu * waves_per_simd(kernel) /
			  DIVIDE_UP(threads, kernel->wave_size);

	if (lds)
		blocks = MIN(blocks, cus_per_block(kernel) * info->lds_bytes / lds);
	return blocks * cu_groups(kernel);
}

uint32_t femur_occupancy_of_device(const struct femur_kernel *kernel, uint32_t threads,
				   size_t shared_bytes)
{
	const struct femur_device_info *info = &kernel->device->info;

	return femur_occupancy(kernel, threads, shared_bytes) *
	       (info->cooperative_compute_units / femur_cus_per_multiprocessor(info));
}

uint32_t femur_occupancy_best_block(const struct femur_kernel *kernel, uint32_t limit,
				    size_t shared_bytes)
{
	uint32_t best = 0, most = 0;

	for (uint32_t threads = MIN(limit, kernel->max_block_threads); threads;
	     threads = (threads - 1) / kernel->wave_size * kernel->wave_size) {
		uint32_t resident = threads * femur_occupancy(kernel, threads, shared_bytes);

		if (resident > most) {
			best = threads;
			most = resident;
		}
	}
	return best;
}

size_t femur_occupancy_shared_bytes(const struct femur_kernel *kernel, uint32_t threads,
				    uint32_t blocks)
{
	const struct femur_device_info *info = &kernel->device->info;
	uint32_t most = femur_occupancy(kernel, threads, 0);
	uint32_t sharers = DIVIDE_UP(MIN(blocks, most), cu_groups(kernel));

	if (!sharers)
		return 0;

	uint32_t each = cus_per_block(kernel) * info->lds_bytes / sharers;

	return MIN(each - each % lds_granule(info) - kernel->lds_bytes, kernel->max_shared_bytes);
}
