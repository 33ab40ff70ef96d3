/*
 * The images, kernels and variables that a program registers as it starts, under the addresses that
 * stand for them on the host. Registering only records pointers; code loads at first use.
 */
#ifndef FEMUR_MODULE_REGISTRY_H
#define FEMUR_MODULE_REGISTRY_H

#include "module/module.h"

struct femur_binary;

/* The image, and the names below, must last until the binary is unregistered. NULL on failure. */
FEMUR_API struct femur_binary *femur_binary_register(const void *image);
/* Of several binaries that register one address, as for an inline kernel, the first counts. */
FEMUR_API enum femur_status femur_binary_add(struct femur_binary *binary, const void *address,
					     const char *name, bool is_kernel);
FEMUR_API void femur_binary_unregister(struct femur_binary *binary);

/* NULL unless femur_registry_kernel has succeeded for this address and device. */
FEMUR_API struct femur_kernel *femur_registry_loaded_kernel(const void *address,
							    const struct femur_device *device);
/* After the first time for an address and a device, these take no lock. */
FEMUR_API enum femur_status femur_registry_kernel(const void *address, struct femur_device *device,
						  struct femur_kernel **out_kernel);
FEMUR_API enum femur_status femur_registry_variable(const void *address,
						    struct femur_device *device,
						    struct femur_allocation **out_variable);

#endif
