/*
 * The images, kernels and variables that a program registers as it starts, under the addresses that
 * stand for them on the host. Registering only records pointers; code loads at first use,
 * unless HIP_ENABLE_DEFERRED_LOADING is 0.
 */
#ifndef FEMUR_RUNTIME_REGISTRY_H
#define FEMUR_RUNTIME_REGISTRY_H

#include "runtime/loader.h"
#include "util/address_table.h"

struct femur_binary;

/*
 * Returns NULL on failure. With `kpack_index`, the image is a kpack marker and holds no code. Both,
 * and the names below, must last until the binary is unregistered.
 */
FEMUR_API struct femur_binary *femur_binary_register(const void *image,
						     const uint32_t *kpack_index);
/* Of several binaries that register one address, as for an inline kernel, the first counts. */
FEMUR_API enum femur_status femur_binary_add(struct femur_binary *binary, const void *address,
					     const char *name, bool is_kernel);
/*
 * Sets *pointer to the variable's memory, whose address then stands for it. With no GPU, that is
 * `home`, which holds its first value.
 */
FEMUR_API enum femur_status femur_binary_add_managed(struct femur_binary *binary, void **pointer,
						     void *home, const char *name, size_t size);
FEMUR_API void femur_binary_unregister(struct femur_binary *binary);

/* Unloads all binaries from an idle device. Each loads again at first use, with fresh variables. */
enum femur_status femur_registry_reset(const struct femur_device *device);

/* Loads nothing. NULL if the address stands for no kernel. */
FEMUR_API const char *femur_registry_kernel_name(const void *address);

/* From a kernel's address to an array with its record, or NULL, for each device. */
extern FEMUR_API struct femur_address_table femur_loaded_kernels;

/* NULL unless femur_registry_kernel has succeeded for this address and device. */
static inline struct femur_kernel *femur_registry_loaded_kernel(const void *address,
								const struct femur_device *device)
{
	void *_Atomic *loaded = femur_address_table_get(&femur_loaded_kernels, address);

	return likely(loaded) ? loaded[device->ordinal] : NULL;
}

/* After the first time for an address and a device, these take no lock. */
FEMUR_API enum femur_status femur_registry_kernel(const void *address, struct femur_device *device,
						  struct femur_kernel **out_kernel);
FEMUR_API enum femur_status femur_registry_variable(const void *address,
						    struct femur_device *device,
						    struct femur_allocation **out_variable);

#endif
