/* Each GPU as a PCI device, with its DRM nodes and its sensors, as tools for monitoring read them.
 */
#ifndef SOFTGPU_DRIVER_PCI_H
#define SOFTGPU_DRIVER_PCI_H

#include "softgpu/machine.h"

#define SOFTGPU_PRODUCT_NAME "Femur software GPU"

/* The GPUs have a domain of their own, so that they hide none of the host's devices. */
#define PCI_DOMAIN 0x00fe
#define PCI_DOMAIN_TEXT "00fe"

enum {
	VENDOR_AMD = 0x1002,
	DRM_DEVICE_MAJOR = 226,
	RENDER_FIRST_MINOR = 128,
	MEMORY_MHZ = 1600,
};

INLINE unsigned int pci_bus(const struct gpu *gpu)
{
	return gpu->index + 1;
}

INLINE u64 pci_unique_id(const struct gpu *gpu)
{
	return 0xfe30000000000000u + gpu->id;
}

void pci_add_files(const struct gpu *gpu);

#endif
