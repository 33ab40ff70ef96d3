/* Texture objects, with the types of HIP's runtime API, and surface objects. */
#include "hip/texture/object.h"

#include "image/mipmap.h"
#include "image/texture.h"

_Static_assert(offsetof(struct femur_texture, sampler) ==
		       HIP_SAMPLER_OBJECT_OFFSET_DWORD * sizeof(uint32_t),
	       "device code would not find the sampler");

static hipError_t image_of_array(hipArray_const_t handle, const struct femur_format *as,
				 struct femur_image *out_image)
{
	const struct femur_array *array = femur_array_find(handle);

	if (!array)
		return femur_fail(hipErrorInvalidValue, "%p is not an array", (void *)handle);
	*out_image = array->image;
	if (as && femur_element_bytes(*as) != femur_element_bytes(array->image.format))
		return femur_fail(hipErrorInvalidValue,
				  "a view's elements must have the size of the array's");
	if (as)
		out_image->format = *as;
	out_image->device = hip_device();
	return hipSuccess;
}

/* A descriptor covers one level, so the view and the sampler's clamps must leave only one. */
static hipError_t image_of_mipmap(const struct hip_texture_params *params,
				  const struct femur_format *as, struct femur_image *out_image)
{
	const struct femur_mipmap *mipmap = femur_mipmap_find(params->resource.res.mipmap.mipmap);
	const hipTextureDesc *sampler = &params->sampler;
	const unsigned first = params->view.firstMipmapLevel;

	if (!mipmap || !sampler->normalizedCoords)
		return femur_fail(hipErrorInvalidValue,
				  "the texture needs a mipmap and normalized coordinates");

	const unsigned last = params->has_view ? params->view.lastMipmapLevel : mipmap->count - 1;

	if (first > last || last >= mipmap->count)
		return femur_fail(hipErrorInvalidValue, "a view of levels %u to %u, among %u",
				  first, last, mipmap->count);

	const float top = (float)(last - first);
	const float high = MIN(MAX(sampler->maxMipmapLevelClamp, 0), top);
	const float low = MIN(MAX(sampler->minMipmapLevelClamp, 0), high);
	unsigned level = 0;

	while (level < last - first && (float)level < low)
		level++;
	if (low != high || (float)level != low)
		return femur_fail(hipErrorNotSupported,
				  "ROCr cannot sample across levels; clamp the texture to one");
	return image_of_array((hipArray_const_t)mipmap->levels[first + level], as, out_image);
}

static hipError_t image_of(const struct hip_texture_params *params, const struct femur_format *as,
			   struct femur_image *out_image)
{
	const __typeof__(params->resource.res) *res = &params->resource.res;

	switch (params->resource.resType) {
	case hipResourceTypeArray:
		return image_of_array(res->array.array, as, out_image);
	case hipResourceTypeMipmappedArray:
		return image_of_mipmap(params, as, out_image);
	case hipResourceTypeLinear: {
		struct femur_format format = hip_format_of_channels(res->linear.desc);
		size_t size = res->linear.sizeInBytes;

		if (!res->linear.devPtr || (uintptr_t)res->linear.devPtr % FEMUR_IMAGE_ALIGNMENT ||
		    size > UINT32_MAX || !res->linear.desc.x)
			return femur_fail(ABI_BAD_RESOURCE,
					  "no texture can be over %zu bytes at %p", size,
					  res->linear.devPtr);
		*out_image =
			(struct femur_image){ hip_device(),
					      { res->linear.devPtr, size, 0 },
					      { size / MAX(femur_element_bytes(format), 1), 1, 1 },
					      FEMUR_IMAGE_BUFFER,
					      format };
		return hipSuccess;
	}
	case hipResourceTypePitch2D:
		*out_image =
			(struct femur_image){ hip_device(),
					      { res->pitch2D.devPtr, res->pitch2D.pitchInBytes, 0 },
					      { res->pitch2D.width, res->pitch2D.height, 1 },
					      FEMUR_IMAGE_2D,
					      hip_format_of_channels(res->pitch2D.desc) };
		return hipSuccess;
	default:
		return hipErrorInvalidValue;
	}
}

/* Only normalized coordinates can wrap or be mirrored. */
static enum femur_address_mode address_mode_of(enum hipTextureAddressMode mode, bool normalized)
{
	if (mode == hipAddressModeBorder)
		return FEMUR_ADDRESS_BORDER;
	if (normalized && mode == hipAddressModeWrap)
		return FEMUR_ADDRESS_WRAP;
	return normalized && mode == hipAddressModeMirror ? FEMUR_ADDRESS_MIRROR
							  : FEMUR_ADDRESS_CLAMP;
}

/* Programs for AMD's runtime, which ignores the layers of a view, leave both at 0. */
static hipError_t choose_layers(const struct hipResourceViewDesc *view, struct femur_image *image)
{
	if ((image->geometry != FEMUR_IMAGE_1D_LAYERED &&
	     image->geometry != FEMUR_IMAGE_2D_LAYERED) ||
	    (!view->firstLayer && !view->lastLayer))
		return hipSuccess;
	if (view->firstLayer > view->lastLayer || view->lastLayer >= image->elements.depth)
		return femur_fail(hipErrorInvalidValue, "a view of layers %u to %u, among %zu",
				  view->firstLayer, view->lastLayer, image->elements.depth);
	image->layout.start += view->firstLayer * image->layout.slice_pitch;
	image->elements.depth = view->lastLayer - view->firstLayer + 1;
	return hipSuccess;
}

hipError_t hip_create_texture(const struct hip_texture_params *params,
			      const struct femur_format *as, hipTextureObject_t *out_texture)
{
	const hipTextureDesc *desc = &params->sampler;
	struct femur_sampler sampler = {
		.linear = desc->filterMode == hipFilterModeLinear,
		.normalized_coordinates = desc->normalizedCoords,
		.normalized_values = desc->readMode == hipReadModeNormalizedFloat,
		.srgb = desc->sRGB,
	};
	struct femur_image image;
	struct femur_texture *texture;
	hipError_t error = image_of(params, as, &image) ?: choose_layers(&params->view, &image);

	if (error)
		return error;
	if (!ABI_EMPTY_TEXTURES && femur_extent_empty(image.elements))
		return femur_fail(hipErrorInvalidValue, "the texture has no elements");
	if (desc->maxAnisotropy > 1)
		return femur_fail(hipErrorNotSupported, "ROCr's samplers are not anisotropic");
	for (size_t i = 0; i < COUNT_OF(sampler.address_modes); i++)
		sampler.address_modes[i] =
			address_mode_of(desc->addressMode[i], desc->normalizedCoords);
	memcpy(sampler.border, desc->borderColor, sizeof(sampler.border));
	error = hip_translate(
		femur_texture_create(&image, &sampler, params, sizeof(*params), &texture));
	return error ? error : STORE_OUT(out_texture, (hipTextureObject_t)texture);
}

static hipError_t create(hipTextureObject_t *texture, const hipResourceDesc *resource,
			 const hipTextureDesc *sampler, const struct hipResourceViewDesc *view)
{
	if (!texture || !resource || !sampler)
		return ABI_BAD_RESOURCE;
	if (view && resource->resType != hipResourceTypeArray &&
	    resource->resType != hipResourceTypeMipmappedArray)
		return femur_fail(ABI_NEEDLESS_VIEW, "only an array can have a view");

	const struct hip_texture_params params = { *resource, *sampler,
						   view ? *view : (struct hipResourceViewDesc){ 0 },
						   view };
	const struct femur_format as = hip_format_of_view(params.view.format);

	return hip_create_texture(&params, params.view.format == hipResViewFormatNone ? NULL : &as,
				  texture);
}

hipError_t hipCreateTextureObject(hipTextureObject_t *texture, const hipResourceDesc *resource,
				  const hipTextureDesc *sampler,
				  const struct hipResourceViewDesc *view)
{
	return WITH_IMAGES(create(texture, resource, sampler, view));
}

hipError_t hipDestroyTextureObject(hipTextureObject_t texture)
{
	return WITH_GPU(texture ? hip_translate(femur_texture_destroy(texture, true)) : hipSuccess);
}

const struct hip_texture_params *hip_texture_params(hipTextureObject_t handle)
{
	const struct femur_texture *texture = femur_texture_find(handle, true);

	return texture ? (const void *)texture->api_params : NULL;
}

hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc *resource, hipTextureObject_t texture)
{
	const struct hip_texture_params *params = hip_texture_params(texture);

	return WITH_GPU(params ? STORE_OUT(resource, params->resource) : hipErrorInvalidValue);
}

hipError_t hipGetTextureObjectResourceViewDesc(struct hipResourceViewDesc *view,
					       hipTextureObject_t texture)
{
	const struct hip_texture_params *params = hip_texture_params(texture);

	return WITH_GPU(params ? STORE_OUT(view, params->view) : hipErrorInvalidValue);
}

hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc *sampler, hipTextureObject_t texture)
{
	const struct hip_texture_params *params = hip_texture_params(texture);

	return WITH_GPU(params ? STORE_OUT(sampler, params->sampler) : hipErrorInvalidValue);
}

static hipError_t create_surface(hipSurfaceObject_t *handle, const hipResourceDesc *resource)
{
	struct femur_image image;
	struct femur_texture *surface;

	if (!handle || !resource || resource->resType != hipResourceTypeArray)
		return hipErrorInvalidValue;

	const struct femur_array *array = femur_array_find(resource->res.array.array);
	hipError_t error = image_of_array(resource->res.array.array, NULL, &image);

	if (error)
		return error;
	if (array->flags && !(array->flags & hipArraySurfaceLoadStore))
		return femur_fail(hipErrorInvalidValue, "the array lacks hipArraySurfaceLoadStore");
	error = hip_translate(femur_texture_create(&image, NULL, NULL, 0, &surface));
	return error ? error : STORE_OUT(handle, (hipSurfaceObject_t)surface);
}

hipError_t hipCreateSurfaceObject(hipSurfaceObject_t *surface, const hipResourceDesc *resource)
{
	return WITH_IMAGES(create_surface(surface, resource));
}

hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface)
{
	return WITH_GPU(surface ? hip_translate(femur_texture_destroy(surface, false))
				: hipSuccess);
}
