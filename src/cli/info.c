/* `femur info`. A program of its own, because it needs the core and the launcher does not. */
#include <stdio.h>
#include <stdlib.h>

#include "device/machine.h"

static void show(const struct femur_device *device)
{
	const struct femur_device_info *info = &device->info;

	printf("Device %d: %s\n", device->ordinal, info->name);
	printf("  Target         %s\n", info->target);
	printf("  PCI address    %s\n", info->pci_address);
	printf("  UUID           %s\n", info->uuid);
	printf("  Compute units  %u at %u MHz, waves of %u\n", info->compute_units, info->clock_mhz,
	       info->wave_size);
	printf("  Memory         %zu MiB, %s BAR, nearest to host node %u\n",
	       info->memory_bytes >> 20, info->large_bar ? "large" : "small", device->host->node);
	printf("  Shared memory  %u KiB for a block\n", info->lds_bytes >> 10);
}

int main(void)
{
	if (femur_start()) {
		femur_say("no device can be used; FEMUR_LOG=1 shows why");
		return EXIT_FAILURE;
	}
	for (int i = 0; i < femur_machine.device_count; i++)
		show(femur_device_at(i));
	return EXIT_SUCCESS;
}
