/* The interop construct. */
#include <stdlib.h>

#include "omp/llvm/report.h"
#include "omp/llvm/routines.h"
#include "omp/properties.h"

struct completion {
	void (*function)(struct interop *object, void *data);
	void *data;
};

struct interop {
	struct offload_device *device;
	struct femur_stream *stream;
	FEMUR_VECTOR(struct completion) completions; /* These run after the next wait. */
	struct interop *next;			     /* This links a thread's implicit objects. */
};

/* From LLVM 22 on, the calls take these two (LLVM, offload/include/OpenMP/InteropAPI.h). */
struct interop_context {
	uint32_t version;
	uint32_t flags; /* Bit 0 says that a dispatch construct needs the object. */
	int32_t thread;
};

struct interop_dependences {
	int32_t count, noalias_count;
	struct dependence *list, *noalias_list;
};

#define CONSTRUCT_PARAMETERS \
	const struct source_location *where, int32_t thread, struct interop **object
#define DEPEND_LIST int32_t count, struct dependence *dependences
#define CONTEXT_PARAMETERS \
	const struct interop_context *context, const struct interop_dependences *dependences

#pragma GCC visibility push(default)
void __tgt_interop_init(CONSTRUCT_PARAMETERS, int32_t type, int32_t number, DEPEND_LIST);
void __tgt_interop_use(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST);
void __tgt_interop_destroy(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST);
struct interop *__tgt_interop_get(const struct source_location *where, int32_t type, int64_t number,
				  int32_t preference_count, const void *preferences,
				  CONTEXT_PARAMETERS);
int __tgt_interop_use60(const struct source_location *where, struct interop *object,
			CONTEXT_PARAMETERS);
int __tgt_interop_release(const struct source_location *where, struct interop *object,
			  CONTEXT_PARAMETERS);
void __tgt_target_sync(const struct source_location *where, int thread, void *task, void *event);
int ompx_interop_add_completion_callback(struct interop *object,
					 void (*function)(struct interop *, void *), void *data);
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

/* The program never releases the objects of dispatch constructs, so a thread reuses them. */
static _Thread_local struct interop *implicit_objects;

/* Clang passes only the first of several types, so every object gets a stream. */
static struct interop *create(struct offload_device *device)
{
	struct interop *object = device ? calloc(1, sizeof(*object)) : NULL;

	if (!object || femur_stream_create(device->gpu, FEMUR_STREAM_INDEPENDENT,
					   FEMUR_PRIORITY_NORMAL, &object->stream)) {
		free(object);
		return NULL;
	}
	object->device = device;
	return object;
}

static void finish(const struct source_location *where, struct interop *object)
{
	if (!object)
		return;
	if (femur_handles_find(&femur_streams, object->stream))
		offload_check(where, femur_stream_finish(object->stream, true),
			      "waiting for an interop object's stream");
	for (size_t i = 0; i < object->completions.count; i++)
		object->completions.items[i].function(object, object->completions.items[i].data);
	object->completions.count = 0;
}

static void destroy(struct interop *object)
{
	if (!object)
		return;
	femur_stream_destroy(object->stream);
	free(object->completions.items);
	free(object);
}

void __tgt_interop_init(CONSTRUCT_PARAMETERS, int32_t type, int32_t number, DEPEND_LIST)
{
	(void)type;
	offload_wait_for_dependences(where, thread, count, dependences);
	*object = create(offload_device_for(where, number));
}

/* The construct comes after the tasks that it depends on, and after the work in the stream. */
void __tgt_interop_use(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST)
{
	(void)number;
	offload_wait_for_dependences(where, thread, count, dependences);
	finish(where, *object);
}

void __tgt_interop_destroy(CONSTRUCT_PARAMETERS, int32_t number, DEPEND_LIST)
{
	__tgt_interop_use(where, thread, object, number, count, dependences);
	destroy(*object);
	*object = NULL;
}

static void wait_for_dependences(const struct source_location *where, CONTEXT_PARAMETERS)
{
	if (context->version)
		offload_terminate(where, "an interop construct has version %u; Femur knows 0",
				  context->version);
	if (!dependences)
		return;
	offload_wait_for_dependences(where, context->thread, dependences->count, dependences->list);
	offload_wait_for_dependences(where, context->thread, dependences->noalias_count,
				     dependences->noalias_list);
}

/* The preferences are hints, and HIP is the only foreign runtime. */
struct interop *__tgt_interop_get(const struct source_location *where, int32_t type, int64_t number,
				  int32_t preference_count, const void *preferences,
				  CONTEXT_PARAMETERS)
{
	struct offload_device *device = offload_device_for(where, number);
	struct interop **link = &implicit_objects;

	(void)type, (void)preference_count, (void)preferences;
	wait_for_dependences(where, context, dependences);
	if (!(context->flags & 1))
		return create(device);
	while (*link && (*link)->device != device)
		link = &(*link)->next;
	return *link ?: (*link = create(device));
}

int __tgt_interop_use60(const struct source_location *where, struct interop *object,
			CONTEXT_PARAMETERS)
{
	wait_for_dependences(where, context, dependences);
	finish(where, object);
	return object ? OMP_SUCCESS : OMP_FAILURE;
}

int __tgt_interop_release(const struct source_location *where, struct interop *object,
			  CONTEXT_PARAMETERS)
{
	const int result = __tgt_interop_use60(where, object, context, dependences);

	destroy(object);
	return result;
}

/* libomp calls this at barriers and at taskwait constructs. */
void __tgt_target_sync(const struct source_location *where, int thread, void *task, void *event)
{
	(void)thread, (void)task, (void)event;
	for (struct interop *object = implicit_objects; object; object = object->next)
		finish(where, object);
}

int ompx_interop_add_completion_callback(struct interop *object,
					 void (*function)(struct interop *, void *), void *data)
{
	return object && FEMUR_PUSH(object->completions, (struct completion){ function, data })
		       ? PROPERTY_FOUND
		       : PROPERTY_ERROR;
}

static struct offload_property describe(const struct interop *object, int property)
{
	if (!object)
		return (struct offload_property){ .kind = PROPERTY_OF_EMPTY_OBJECT };
	return offload_property_describe(object->device->gpu, object->device->number,
					 object->stream, property);
}

/* This counts only the properties beyond the standard ones, and we have none. */
int omp_get_num_interop_properties(const struct interop *object)
{
	(void)object;
	return 0;
}

intptr_t omp_get_interop_int(const struct interop *object, int property, int *result)
{
	return offload_property_value(describe(object, property), PROPERTY_IS_INTEGER, result);
}

void *omp_get_interop_ptr(const struct interop *object, int property, int *result)
{
	return (void *)offload_property_value(describe(object, property), PROPERTY_IS_POINTER,
					      result);
}

const char *omp_get_interop_str(const struct interop *object, int property, int *result)
{
	return (const char *)offload_property_value(describe(object, property), PROPERTY_IS_STRING,
						    result);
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
	return result >= PROPERTY_ERROR && result <= PROPERTY_HAS_NO_VALUE
		       ? texts[result - PROPERTY_ERROR]
		       : NULL;
}
