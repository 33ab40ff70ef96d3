/*
 * The interop construct. The foreign runtime is HIP, whose handles are the core's own objects: the
 * targetsync is a hipStream_t, the device a hipDevice_t and its context a hipCtx_t.
 */
#include <stdlib.h>

#include "omp/llvm/report.h"
#include "omp/llvm/routines.h"

/* These values are from OpenMP's "Additional Definitions". */
#define RUNTIME_HIP 5
#define VENDOR_AMD 1

enum property {
	FIRST_PROPERTY = -9,
	TARGETSYNC = FIRST_PROPERTY,
	DEVICE_CONTEXT,
	DEVICE,
	PLATFORM,
	DEVICE_NUMBER,
	VENDOR_NAME,
	VENDOR,
	RUNTIME_NAME,
	RUNTIME_ID,
};

enum result {
	OTHER_ERROR = -6,
	IS_STRING,
	IS_POINTER,
	IS_INTEGER,
	OUT_OF_RANGE,
	EMPTY,
	SUCCESS,
	NO_VALUE,
};

struct interop {
	struct offload_device *device;
	struct femur_stream *stream;
};

struct description {
	const char *name, *type;
	enum result kind;
	intptr_t value;
};

#define CONSTRUCT_PARAMETERS \
	const struct source_location *where, int32_t thread, struct interop **object
#define DEPEND_LIST int32_t count, struct dependence *dependences

#pragma GCC visibility push(default)
void __tgt_interop_init(CONSTRUCT_PARAMETERS, int32_t type, int32_t number, DEPEND_LIST);
void __tgt_interop_use(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST);
void __tgt_interop_destroy(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST);
int omp_get_num_interop_properties(const struct interop *object);
intptr_t omp_get_interop_int(const struct interop *object, int property, int *result);
void *omp_get_interop_ptr(const struct interop *object, int property, int *result);
const char *omp_get_interop_str(const struct interop *object, int property, int *result);
const char *omp_get_interop_name(const struct interop *object, int property);
const char *omp_get_interop_type_desc(const struct interop *object, int property);
const char *omp_get_interop_rc_desc(const struct interop *object, int result);
/* libomp looks for it under this name. */
const char *omp_get_interop_rec_desc(const struct interop *object, int result)
	__attribute__((alias("omp_get_interop_rc_desc")));
#pragma GCC visibility pop

/* Clang passes only the first of several types, so every object gets a stream. */
void __tgt_interop_init(CONSTRUCT_PARAMETERS, int32_t type, int32_t number, DEPEND_LIST)
{
	struct offload_device *device = offload_device_for(where, number);
	struct interop *made = device ? malloc(sizeof(*made)) : NULL;

	(void)type;
	offload_wait_for_dependences(where, thread, count, dependences);
	if (made && femur_stream_create(device->gpu, FEMUR_STREAM_INDEPENDENT,
					FEMUR_PRIORITY_NORMAL, &made->stream)) {
		free(made);
		made = NULL;
	}
	if (made)
		made->device = device;
	*object = made;
}

/* The construct comes after the tasks that it depends on, and after the work in the stream. */
void __tgt_interop_use(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST)
{
	(void)number;
	offload_wait_for_dependences(where, thread, count, dependences);
	if (*object && femur_handles_find(&femur_streams, (*object)->stream))
		offload_check(where, femur_stream_finish((*object)->stream, true),
			      "waiting for an interop object's stream");
}

void __tgt_interop_destroy(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST)
{
	__tgt_interop_use(where, thread, object, number, count, dependences);
	if (*object)
		femur_stream_destroy((*object)->stream);
	free(*object);
	*object = NULL;
}

static struct description describe(const struct interop *object, int property)
{
	if (!object)
		return (struct description){ .kind = EMPTY };

	const struct femur_device *gpu = object->device->gpu;

	switch (property) {
	case RUNTIME_ID:
		return (struct description){ "fr_id", "int", IS_INTEGER, RUNTIME_HIP };
	case RUNTIME_NAME:
		return (struct description){ "fr_name", "const char *", IS_STRING,
					     (intptr_t) "hip" };
	case VENDOR:
		return (struct description){ "vendor", "int", IS_INTEGER, VENDOR_AMD };
	case VENDOR_NAME:
		return (struct description){ "vendor_name", "const char *", IS_STRING,
					     (intptr_t) "amd" };
	case DEVICE_NUMBER:
		return (struct description){ "device_num", "int", IS_INTEGER,
					     object->device->number };
	case PLATFORM:
		return (struct description){ "platform", NULL, NO_VALUE, 0 };
	case DEVICE:
		return (struct description){ "device", "hipDevice_t", IS_INTEGER, gpu->ordinal };
	case DEVICE_CONTEXT:
		return (struct description){ "device_context", "hipCtx_t", IS_POINTER,
					     (intptr_t)gpu };
	case TARGETSYNC:
		return (struct description){ "targetsync", "hipStream_t", IS_POINTER,
					     (intptr_t)object->stream };
	default:
		return (struct description){ .kind = OUT_OF_RANGE };
	}
}

static intptr_t value_of(const struct interop *object, int property, enum result kind, int *result)
{
	struct description description = describe(object, property);

	if (result)
		*result = description.kind == kind ? SUCCESS : description.kind;
	return description.kind == kind ? description.value : 0;
}

/* This counts only the properties beyond the standard ones, and we have none. */
int omp_get_num_interop_properties(const struct interop *object)
{
	(void)object;
	return 0;
}

intptr_t omp_get_interop_int(const struct interop *object, int property, int *result)
{
	return value_of(object, property, IS_INTEGER, result);
}

void *omp_get_interop_ptr(const struct interop *object, int property, int *result)
{
	return (void *)value_of(object, property, IS_POINTER, result);
}

const char *omp_get_interop_str(const struct interop *object, int property, int *result)
{
	return (const char *)value_of(object, property, IS_STRING, result);
}

const char *omp_get_interop_name(const struct interop *object, int property)
{
	return describe(object, property).name;
}

const char *omp_get_interop_type_desc(const struct interop *object, int property)
{
	return describe(object, property).type;
}

const char *omp_get_interop_rc_desc(const struct interop *object, int result)
{
	static const char *const texts[] = {
		"an error",
		"the property is a string",
		"the property is a pointer",
		"the property is an integer",
		"there is no such property",
		"the object is empty",
		"success",
		"the property has no value",
	};

	(void)object;
	return result >= OTHER_ERROR && result <= NO_VALUE ? texts[result - OTHER_ERROR] : NULL;
}
