#include "queue/kernarg.h"

#include "device/machine.h"
#include "queue/state.h"
#include "util/env.h"

/*
 * Kernels start sooner with their arguments in VRAM, and launches cost more. Like clr
 * (rocsettings.cpp) we choose that on gfx94x, and allow it where a read-back is known to suffice.
 */
bool femur_kernarg_in_vram(const struct femur_device *device)
{
	const struct femur_device_info *info = &device->info;

	return !femur_machine.safe && info->large_bar &&
	       (femur_is_gfx90a(info) || femur_is_cdna3_or_4(info)) &&
	       femur_env_flag("HIP_FORCE_DEV_KERNARG", femur_is_cdna3_or_4(info));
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
	hsa_amd_memory_pool_t pool = in_vram		  ? device->pools.coarse
				     : femur_machine.safe ? device->host->pools.uncached
							  : device->host->pools.coarse;

	return femur_pool_allocate_executable(pool, bytes, agents, in_vram ? 2 : 1,
					      (void **)out_block);
}

/*
 * Writes through the BAR are combined by the CPU and posted by PCIe. A read of the last byte, after
 * all others have left the CPU, returns only once they have landed (clr, rocsettings.cpp).
 */
void femur_kernarg_flush(volatile char *last_byte)
{
	__builtin_ia32_sfence();
	*last_byte = 0;
	__builtin_ia32_mfence();
	(void)*last_byte;
}
