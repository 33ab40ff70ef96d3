/* Addresses and physical memory, which the program obtains apart and maps as it likes. */
#ifndef FEMUR_MEMORY_VIRTUAL_H
#define FEMUR_MEMORY_VIRTUAL_H

#include "memory/map.h"
#include "util/handles.h"

/* It lasts while the program has a reference to it or a mapping of it. */
struct femur_physical {
	struct femur_handle handle;
	struct femur_device *device;
	enum femur_memory_kind kind;
	unsigned flags; /* The entry layer's. */
	size_t size;	/* SIZE_MAX if it was imported: only the driver knows then. */
	struct femur_hsa_physical hsa;
	size_t references, mappings;
};

extern FEMUR_API struct femur_handles femur_physicals;

/* Nothing else here may be called without it. */
FEMUR_API bool femur_virtual_supported(void);
/* The size from which on the GPU's page tables serve the memory best. */
FEMUR_API size_t femur_virtual_best_granule(const struct femur_device *device);

/* Sizes and addresses are multiples of FEMUR_PAGE_BYTES. `hint` may be NULL, and `alignment` 0. */
FEMUR_API enum femur_status femur_virtual_reserve(void *hint, size_t size, size_t alignment,
						  void **out_start);
FEMUR_API enum femur_status femur_virtual_unreserve(void *start, size_t size);

/* These get physical memory from ROCr and give it back. It has none but on devices. */
enum femur_status femur_pages_obtain(const struct femur_device *device, enum femur_memory_kind kind,
				     size_t size, struct femur_hsa_physical *out_pages);
void femur_pages_release(const struct femur_device *device, struct femur_hsa_physical pages,
			 size_t size);

/* This is physical memory with a handle for the program. */
FEMUR_API enum femur_status femur_physical_create(struct femur_device *device,
						  enum femur_memory_kind kind, size_t size,
						  unsigned flags,
						  struct femur_physical **out_physical);
FEMUR_API enum femur_status femur_physical_import(struct femur_device *device, int descriptor,
						  unsigned flags,
						  struct femur_physical **out_physical);
FEMUR_API enum femur_status femur_physical_export(const struct femur_physical *physical,
						  int *out_descriptor);
/* Takes a reference to what is mapped at the pointer. */
FEMUR_API enum femur_status femur_physical_retain(const void *pointer,
						  struct femur_physical **out_physical);
FEMUR_API enum femur_status femur_physical_release(struct femur_physical *physical);

FEMUR_API enum femur_status femur_virtual_map(void *start, size_t size,
					      struct femur_physical *physical);
struct femur_physical *femur_virtual_physical(const struct femur_allocation *mapping);

/* In these two, the range is one or more whole mappings. A place is as for managed memory. */
FEMUR_API enum femur_status femur_virtual_unmap(void *start, size_t size);
FEMUR_API enum femur_status femur_virtual_set_access(void *start, size_t size, int place,
						     hsa_access_permission_t permission);
FEMUR_API enum femur_status femur_virtual_access(const void *pointer, int place,
						 hsa_access_permission_t *out_permission);

#endif
