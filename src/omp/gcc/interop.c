/* The interop construct. */
#include "omp/gcc/abi.h"
#include "omp/gcc/device.h"
#include "omp/gcc/libgomp.h"
#include "omp/properties.h"

enum action {
	INIT,
	USE,
	DESTROY
};

/* The preferences are hints, and HIP is the only foreign runtime. */
void GOMP_OFFLOAD_interop(struct gcc_interop *object, int device, int action, bool targetsync,
			  const char *preferences)
{
	(void)preferences;
	if (action == INIT) {
		object->gpu = gcc_devices[device].gpu;
		object->runtime = OFFLOAD_RUNTIME_HIP;
		if (targetsync)
			gcc_check(femur_stream_create(object->gpu, FEMUR_STREAM_INDEPENDENT,
						      FEMUR_PRIORITY_NORMAL, &object->stream),
				  "creating an interop object's stream");
	} else if (femur_handles_find(&femur_streams, object->stream)) {
		gcc_check(femur_stream_finish(object->stream, true), "an interop object's stream");
		if (action == DESTROY)
			femur_stream_destroy(object->stream);
	}
}

static struct offload_property describe(const struct gcc_interop *object, int property)
{
	return offload_property_describe(object->gpu, object->device_number, object->stream,
					 property);
}

intptr_t GOMP_OFFLOAD_get_interop_int(const struct gcc_interop *object, int property, int *result)
{
	return offload_property_value(describe(object, property), PROPERTY_IS_INTEGER, result);
}

void *GOMP_OFFLOAD_get_interop_ptr(const struct gcc_interop *object, int property, int *result)
{
	return (void *)offload_property_value(describe(object, property), PROPERTY_IS_POINTER,
					      result);
}

const char *GOMP_OFFLOAD_get_interop_str(const struct gcc_interop *object, int property,
					 int *result)
{
	return (const char *)offload_property_value(describe(object, property), PROPERTY_IS_STRING,
						    result);
}

const char *GOMP_OFFLOAD_get_interop_type_desc(const struct gcc_interop *object, int property)
{
	return describe(object, property).type ?: "N/A";
}
