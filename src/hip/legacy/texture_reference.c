/*
 * A texture reference is a device variable with a shadow on the host. Binding it makes a texture
 * object from the shadow's settings, and copies the shadow, with that handle, to the device.
 */
#include "hip/legacy/texture_reference.h"

#include <stdlib.h>
#include <string.h>

#include "hip/compiler.h"
#include "hip/copy/describe.h"
#include "hip/texture/object.h"
#include "image/mipmap.h"
#include "image/texture.h"
#include "util/ordered.h"

/* The state of a reference that its shadow has no fields for. */
struct record {
	struct binding {
		hipTextureObject_t texture;
		size_t offset;
	} bindings[FEMUR_MAX_DEVICES];
	float border[4];
	/*
	 * The rest is for a reference in a module that the program loaded, which comes with no
	 * shadow.
	 */
	const struct femur_module *module;
	struct femur_allocation *variable;
	textureReference shadow;
};

/* The lock guards the records. It is not held while waiting for a device. */
static struct femur_mutex lock;
static struct femur_ordered records; /* The key is the shadow's address. */

void __hipRegisterTexture(void *binary, const void *shadow, const char *host_name, const char *name)
{
	__hipRegisterVar(binary, shadow, host_name, name);
}

void __hipRegisterSurface(void *binary, const void *shadow, const char *host_name, const char *name)
{
	__hipRegisterVar(binary, shadow, host_name, name);
}

/*
 * The caller holds the lock. If `ref` is NULL, this creates a record that contains its own shadow.
 */
static struct record *find_locked(const textureReference *ref, bool create)
{
	struct record *record = femur_ordered_get(&records, (uintptr_t)ref);

	if (record || !create)
		return record;
	record = calloc(1, sizeof(*record));
	if (record &&
	    !femur_ordered_set(&records, (uintptr_t)(ref ? ref : &record->shadow), record)) {
		free(record);
		return NULL;
	}
	return record;
}

static struct record *find(const textureReference *ref, bool create)
{
	femur_mutex_lock(&lock);

	struct record *record = ref ? find_locked(ref, create) : NULL;

	femur_mutex_unlock(&lock);
	return record;
}

/* Returns the module's record for `variable`, or any if that is NULL. The caller holds the lock. */
static struct record *find_in_module(const struct femur_module *module,
				     const struct femur_allocation *variable)
{
	struct femur_pair pair = { 0 };

	while ((pair = femur_ordered_above(&records, pair.key)).key) {
		struct record *record = pair.value;

		if (record->module == module && (!variable || record->variable == variable))
			return record;
	}
	return NULL;
}

static hipError_t get_module_reference(textureReference **ref, hipModule_t handle, const char *name)
{
	struct femur_module *module = femur_handles_find(&femur_modules, handle);
	struct femur_allocation *variable;

	if (!ref || !name || !*name)
		return hipErrorInvalidValue;
	if (!module)
		return handle ? hipErrorNotFound : hipErrorInvalidHandle;
	if (!femur_device_has_images(hip_device()))
		return hipErrorNotSupported;
	if (femur_module_variable(module, name, &variable) || variable->size != sizeof(**ref))
		return femur_fail(hipErrorNotFound, "the module has no texture named %s", name);
	femur_mutex_lock(&lock);

	struct record *record = find_in_module(module, variable);

	if (!record && (record = find_locked(NULL, true))) {
		record->module = module;
		record->variable = variable;
		record->shadow = (textureReference){
			.readMode = hipReadModeNormalizedFloat,
			.addressMode = { hipAddressModeClamp, hipAddressModeClamp,
					 hipAddressModeClamp },
			.numChannels = 1,
			.format = HIP_AD_FORMAT_FLOAT,
		};
	}
	femur_mutex_unlock(&lock);
	return record ? STORE_OUT(ref, &record->shadow) : hipErrorOutOfMemory;
}

hipError_t hipModuleGetTexRef(textureReference **ref, hipModule_t module, const char *name)
{
	return AS_DRIVER_CALL(get_module_reference(ref, module, name));
}

hipError_t hipGetTextureReference(const textureReference **ref, const void *symbol)
{
	return WITH_IMAGES(STORE_OUT(ref, symbol));
}

void hip_forget_references(const struct femur_module *module)
{
	for (;;) {
		femur_mutex_lock(&lock);

		struct record *record = find_in_module(module, NULL);

		if (record)
			femur_ordered_remove(&records, (uintptr_t)&record->shadow);
		femur_mutex_unlock(&lock);
		if (!record)
			return;
		for (int i = 0; i < femur_machine.device_count; i++) {
			if (record->bindings[i].texture)
				femur_texture_destroy(record->bindings[i].texture, true);
		}
		free(record);
	}
}

void hip_unbind_references(const struct femur_device *device)
{
	struct femur_pair pair = { 0 };

	femur_mutex_lock(&lock);
	while ((pair = femur_ordered_above(&records, pair.key)).key)
		((struct record *)pair.value)->bindings[device->ordinal] = (struct binding){ 0 };
	femur_mutex_unlock(&lock);
}

/*
 * Replaces the current device's binding. Destroying the old one waits for the kernels that may use
 * it.
 */
static hipError_t replace(const textureReference *ref, struct record *record,
			  struct binding binding)
{
	femur_mutex_lock(&lock);

	hipTextureObject_t old = record->bindings[hip_thread.device].texture;

	record->bindings[hip_thread.device] = binding;
	((textureReference *)ref)->textureObject = binding.texture;
	femur_mutex_unlock(&lock);
	return old ? hip_translate(femur_texture_destroy(old, true)) : hipSuccess;
}

static hipError_t bind(const textureReference *ref, hipResourceDesc resource,
		       const struct femur_format *as, size_t offset)
{
	struct record *record = find(ref, false);
	struct femur_allocation *variable = record ? record->variable : NULL;
	struct binding binding = { .offset = offset };
	hipError_t error = ref ? hip_check_unsafe_call() : hipErrorInvalidValue;

	if (!error && !variable)
		error = hip_find_variable(ref, &variable);
	if (error)
		return error;
	if (variable->size != sizeof(*ref))
		return femur_fail(hipErrorInvalidSymbol, "the variable at %p is no texture",
				  (void *)ref);
	record = find(ref, true);
	if (!record)
		return hipErrorOutOfMemory;

	struct hip_texture_params params = {
		.resource = resource,
		.sampler = { .readMode = ref->readMode,
			     .sRGB = ref->sRGB,
			     .normalizedCoords = ref->normalized },
	};

	HIP_COPY_SAMPLER(params.sampler, *ref);
	error = hip_create_texture(&params, as, &binding.texture);
	if (!error)
		error = replace(ref, record, binding);
	return error ? error
		     : hip_translate(femur_stream_copy(femur_null_stream(variable->device),
						       variable->base, ref, sizeof(*ref),
						       FEMUR_SYNCHRONOUS));
}

/*
 * Binds `height` rows or, if that is 0, a buffer of `width` bytes. The texture starts at the
 * aligned address at or below `pointer`. If the two differ, the program must accept the difference
 * in *offset.
 */
static hipError_t bind_memory(size_t *offset, const textureReference *ref, const void *pointer,
			      struct femur_format format, size_t width, size_t height, size_t pitch)
{
	const size_t lead = (uintptr_t)pointer % FEMUR_IMAGE_ALIGNMENT;
	const size_t unit = height ? femur_element_bytes(format) : 1;
	const struct femur_allocation *allocation = femur_map_find(pointer);

	if (!ref)
		return hipErrorInvalidSymbol;
	if (!allocation || !format.channels || (lead && !offset) || width > PTRDIFF_MAX)
		return hipErrorInvalidValue;
	/* UINT_MAX is the default size in C++, and means the rest of the allocation. */
	if (!height && width == UINT_MAX)
		width = MIN(width,
			    (size_t)(allocation->base + allocation->size - (const char *)pointer));

	/* The members of `res.linear` lie where the first members of `res.pitch2D` do. */
	const hipResourceDesc resource = {
		.resType = height ? hipResourceTypePitch2D : hipResourceTypeLinear,
		.res.pitch2D = { (char *)pointer - lead, hip_channels_of(format),
				 width + lead / unit, height, pitch },
	};
	hipError_t error = bind(ref, resource, NULL, lead);

	if (!error && offset)
		*offset = lead;
	return error;
}

hipError_t hipBindTexture(size_t *offset, const textureReference *ref, const void *ptr,
			  const hipChannelFormatDesc *desc, size_t size)
{
	return WITH_IMAGES(
		desc ? bind_memory(offset, ref, ptr, hip_format_of_channels(*desc), size, 0, 0)
		     : hipErrorInvalidValue);
}

hipError_t hipBindTexture2D(size_t *offset, const textureReference *ref, const void *ptr,
			    const hipChannelFormatDesc *desc, size_t width, size_t height,
			    size_t pitch)
{
	if (!desc || !height)
		return WITH_IMAGES(hipErrorInvalidValue);
	return WITH_IMAGES(
		bind_memory(offset, ref, ptr, hip_format_of_channels(*desc), width, height, pitch));
}

hipError_t hipTexRefSetAddress(size_t *offset, textureReference *ref, hipDeviceptr_t ptr,
			       size_t size)
{
	if (!ref)
		return WITH_IMAGES(hipErrorInvalidValue);
	return WITH_IMAGES(bind_memory(
		offset, ref, ptr, hip_format_of_driver(ref->format, ref->numChannels), size, 0, 0));
}

hipError_t hipTexRefSetAddress2D(textureReference *ref, const HIP_ARRAY_DESCRIPTOR *desc,
				 hipDeviceptr_t ptr, size_t pitch)
{
	if (!ref || !desc)
		return WITH_IMAGES(hipErrorInvalidValue);

	const hipChannelFormatDesc channels =
		hip_channels_of(hip_format_of_driver(desc->Format, desc->NumChannels));

	return hipBindTexture2D(NULL, ref, ptr, &channels, desc->Width, desc->Height, pitch);
}

static hipResourceDesc resource_of(hipArray_const_t array)
{
	return (hipResourceDesc){ .resType = hipResourceTypeArray,
				  .res.array.array = (hipArray_t)array };
}

static hipResourceDesc resource_of_mipmap(hipMipmappedArray_const_t mipmap)
{
	return (hipResourceDesc){ .resType = hipResourceTypeMipmappedArray,
				  .res.mipmap.mipmap = (hipMipmappedArray_t)mipmap };
}

static hipError_t bind_as(const textureReference *ref, hipResourceDesc resource,
			  const hipChannelFormatDesc *desc)
{
	if (!desc)
		return hipErrorInvalidValue;

	const struct femur_format as = hip_format_of_channels(*desc);

	return bind(ref, resource, &as, 0);
}

hipError_t hipBindTextureToArray(const textureReference *ref, hipArray_const_t array,
				 const hipChannelFormatDesc *desc)
{
	return WITH_IMAGES(bind_as(ref, resource_of(array), desc));
}

hipError_t hipBindTextureToMipmappedArray(const textureReference *ref,
					  hipMipmappedArray_const_t mipmap,
					  const hipChannelFormatDesc *desc)
{
	return WITH_IMAGES(bind_as(ref, resource_of_mipmap(mipmap), desc));
}

/* The reference takes the format of `array`. */
static hipError_t set_array(textureReference *ref, hipResourceDesc resource,
			    const struct femur_array *array, unsigned flags)
{
	hipError_t error = array && flags == HIP_TRSA_OVERRIDE_FORMAT ? bind(ref, resource, NULL, 0)
								      : hipErrorInvalidValue;

	if (error)
		return error;
	ref->format = hip_driver_format_of(array->image.format);
	ref->numChannels = array->image.format.channels;
	return hipSuccess;
}

hipError_t hipTexRefSetArray(textureReference *ref, hipArray_const_t array, unsigned int flags)
{
	return WITH_IMAGES(set_array(ref, resource_of(array), femur_array_find(array), flags));
}

hipError_t hipTexRefSetMipmappedArray(textureReference *ref, hipMipmappedArray *handle,
				      unsigned int flags)
{
	const struct femur_mipmap *mipmap = femur_mipmap_find(handle);

	return WITH_IMAGES(set_array(ref, resource_of_mipmap(handle),
				     mipmap ? mipmap->levels[0] : NULL, flags));
}

hipError_t hipUnbindTexture(const textureReference *ref)
{
	struct record *record = find(ref, false);

	if (!record)
		return WITH_IMAGES(ref ? hipSuccess : hipErrorInvalidValue);
	return WITH_IMAGES(replace(ref, record, (struct binding){ 0 }));
}

static struct binding binding_of(const textureReference *ref)
{
	const struct record *record = find(ref, false);

	return record ? record->bindings[hip_thread.device] : (struct binding){ 0 };
}

hipError_t hipGetTextureAlignmentOffset(size_t *offset, const textureReference *ref)
{
	return WITH_IMAGES(ref ? STORE_OUT(offset, binding_of(ref).offset) : ABI_NO_REFERENCE);
}

/*
 * Returns the resource that the reference is bound to, if it has that type. Pitched memory counts
 * as linear.
 */
static const hipResourceDesc *bound_resource(const textureReference *ref, hipResourceType type)
{
	const struct hip_texture_params *params = hip_texture_params(binding_of(ref).texture);

	if (!params)
		return NULL;

	const hipResourceType found = params->resource.resType;

	return (found == hipResourceTypePitch2D ? hipResourceTypeLinear : found) == type
		       ? &params->resource
		       : NULL;
}

hipError_t hipTexRefGetAddress(hipDeviceptr_t *ptr, const textureReference *ref)
{
	const hipResourceDesc *resource = bound_resource(ref, hipResourceTypeLinear);

	return WITH_IMAGES(resource ? STORE_OUT(ptr, resource->res.linear.devPtr)
				    : hipErrorInvalidValue);
}

hipError_t hipTexRefGetArray(hipArray_t *array, const textureReference *ref)
{
	const hipResourceDesc *resource = bound_resource(ref, hipResourceTypeArray);

	return WITH_IMAGES(resource ? STORE_OUT(array, resource->res.array.array)
				    : hipErrorInvalidValue);
}

hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t *mipmap, const textureReference *ref)
{
	const hipResourceDesc *resource = bound_resource(ref, hipResourceTypeMipmappedArray);

	return WITH_IMAGES(resource ? STORE_OUT(mipmap, resource->res.mipmap.mipmap)
				    : hipErrorInvalidValue);
}

static hipError_t move_border(const textureReference *ref, float *color, bool set)
{
	if (!ref || !color)
		return hipErrorInvalidValue;

	struct record *record = find(ref, true);

	if (!record)
		return hipErrorOutOfMemory;
	memcpy(set ? record->border : color, set ? color : record->border, sizeof(record->border));
	return hipSuccess;
}

hipError_t hipTexRefGetBorderColor(float *color, const textureReference *ref)
{
	return WITH_IMAGES(move_border(ref, color, false));
}

hipError_t hipTexRefSetBorderColor(textureReference *ref, float *color)
{
	return WITH_IMAGES(move_border(ref, color, true));
}
