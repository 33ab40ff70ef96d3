#include "omp/properties.h"

#include <string.h>

#include "memory/map.h"

enum property {
	TARGETSYNC = -9,
	DEVICE_CONTEXT,
	DEVICE,
	PLATFORM,
	DEVICE_NUMBER,
	VENDOR_NAME,
	VENDOR,
	RUNTIME_NAME,
	RUNTIME_ID,
};

const char *offload_unique_name(const struct femur_device *gpu)
{
	return strcmp(gpu->info.uuid, "GPU-XX") ? gpu->info.uuid : gpu->info.pci_address;
}

bool offload_can_access(const struct femur_device *gpu, const void *pointer, size_t size)
{
	struct femur_allocation *allocation = femur_map_find(pointer);

	if (!allocation)
		return gpu->info.svm_by_default;
	return femur_allocation_whole(allocation)->mapped & femur_device_mask(gpu) &&
	       (!allocation->gpu_shift || gpu->info.svm_by_default) &&
	       size <= (size_t)(allocation->base + allocation->size - (const char *)pointer);
}

static struct offload_property integer(const char *name, const char *type, int value)
{
	return (struct offload_property){ name, type, PROPERTY_IS_INTEGER, value };
}

static struct offload_property string(const char *name, const char *value)
{
	return (struct offload_property){ name, "const char *", PROPERTY_IS_STRING,
					  (intptr_t)value };
}

static struct offload_property pointer(const char *name, const char *type, const void *value)
{
	return (struct offload_property){ name, type,
					  value ? PROPERTY_IS_POINTER : PROPERTY_HAS_NO_VALUE,
					  (intptr_t)value };
}

struct offload_property offload_property_describe(const struct femur_device *gpu, int device_number,
						  const struct femur_stream *stream, int property)
{
	switch (property) {
	case RUNTIME_ID:
		return integer("fr_id", "int", OFFLOAD_RUNTIME_HIP);
	case RUNTIME_NAME:
		return string("fr_name", "hip");
	case VENDOR:
		return integer("vendor", "int", OFFLOAD_VENDOR_AMD);
	case VENDOR_NAME:
		return string("vendor_name", "amd");
	case DEVICE_NUMBER:
		return integer("device_num", "int", device_number);
	case PLATFORM:
		return pointer("platform", NULL, NULL);
	case DEVICE:
		return integer("device", "hipDevice_t", gpu->ordinal);
	case DEVICE_CONTEXT:
		return pointer("device_context", "hipCtx_t", gpu);
	case TARGETSYNC:
		return pointer("targetsync", "hipStream_t", stream);
	default:
		return (struct offload_property){ .kind = PROPERTY_OUT_OF_RANGE };
	}
}
