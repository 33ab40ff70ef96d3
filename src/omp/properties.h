/*
 * What OpenMP's routines tell about a device, and about an interop object. The foreign runtime is
 * HIP, whose handles are the core's own objects: the targetsync is a hipStream_t, the device a
 * hipDevice_t and its context a hipCtx_t.
 */
#ifndef FEMUR_OMP_PROPERTIES_H
#define FEMUR_OMP_PROPERTIES_H

#include "stream/stream.h"

/* These values are from OpenMP's "Additional Definitions". */
#define OFFLOAD_RUNTIME_HIP 5
#define OFFLOAD_VENDOR_AMD 1

#define OFFLOAD_NEEDS_XNACK "unified_shared_memory, which needs a GPU that runs with HSA_XNACK=1"

/* Returns the GPU's UUID, or its PCI address if it has none. */
const char *offload_unique_name(const struct femur_device *gpu);
/* Whether kernels on the GPU can use that range of addresses. */
bool offload_can_access(const struct femur_device *gpu, const void *pointer, size_t size);

/* This is omp_interop_rc_t. */
enum property_result {
	PROPERTY_ERROR = -6,
	PROPERTY_IS_STRING,
	PROPERTY_IS_POINTER,
	PROPERTY_IS_INTEGER,
	PROPERTY_OUT_OF_RANGE,
	PROPERTY_OF_EMPTY_OBJECT,
	PROPERTY_FOUND,
	PROPERTY_HAS_NO_VALUE,
};

struct offload_property {
	const char *name, *type;
	enum property_result kind;
	intptr_t value;
};

/* `property` is an omp_interop_property_t. The stream may be NULL. */
struct offload_property offload_property_describe(const struct femur_device *gpu, int device_number,
						  const struct femur_stream *stream, int property);

/* Returns the value if it is of the wanted kind, and otherwise 0. `out_result` may be NULL. */
static inline intptr_t offload_property_value(struct offload_property property,
					      enum property_result wanted, int *out_result)
{
	if (out_result)
		*out_result = property.kind == wanted ? PROPERTY_FOUND : property.kind;
	return property.kind == wanted ? property.value : 0;
}

#endif
