/* Making and freeing mipmaps, and finding their levels. */
#include "image/mipmap.h"

#include <string.h>

#include "hip/texture/array.h"

/* The struct behind the handle is public, and programs may read all but its first member. */
_Static_assert(offsetof(struct femur_mipmap, public_fields) == offsetof(hipMipmappedArray, desc) &&
		       offsetof(struct femur_mipmap, count) == sizeof(hipMipmappedArray),
	       "a mipmap no longer has the layout of HIP's");

static void fill_public_fields(struct femur_mipmap *mipmap)
{
	const HIP_ARRAY3D_DESCRIPTOR first = hip_describe_array(mipmap->levels[0]);
	const hipMipmappedArray public_fields = { .desc = hip_channels_of(
							  mipmap->levels[0]->image.format),
						  .width = first.Width,
						  .height = first.Height,
						  .depth = first.Depth,
						  .max_mipmap_level = mipmap->count - 1,
						  .flags = first.Flags,
						  .format = first.Format,
						  .num_channels = first.NumChannels };

	memcpy(mipmap->public_fields,
	       (const char *)&public_fields + offsetof(hipMipmappedArray, desc),
	       sizeof(mipmap->public_fields));
	for (unsigned i = 0; i < mipmap->count; i++)
		hip_fill_public_fields(mipmap->levels[i]);
}

static hipError_t create(hipMipmappedArray_t *handle, struct femur_format format, hipExtent extent,
			 unsigned flags, unsigned levels)
{
	struct femur_image shape;
	struct femur_mipmap *mipmap;
	hipError_t error =
		handle ? hip_shape_array(format, extent, flags, &shape) : hipErrorInvalidValue;

	/* CUDA documents that a request for no levels gives one. */
	if (!error)
		error = hip_translate(femur_mipmap_create(&shape, flags, MAX(levels, 1), &mipmap));
	if (error)
		return error;
	fill_public_fields(mipmap);
	*handle = (hipMipmappedArray_t)mipmap;
	return hipSuccess;
}

hipError_t hipMallocMipmappedArray(hipMipmappedArray_t *mipmap, const hipChannelFormatDesc *desc,
				   hipExtent extent, unsigned int num_levels, unsigned int flags)
{
	return WITH_GPU(
		desc ? create(mipmap, hip_format_of_channels(*desc), extent, flags, num_levels)
		     : hipErrorInvalidValue);
}

hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t *mipmap, HIP_ARRAY3D_DESCRIPTOR *desc,
				   unsigned int num_levels)
{
	if (!desc)
		return WITH_GPU(hipErrorInvalidValue);
	return WITH_GPU(create(mipmap, hip_format_of_driver(desc->Format, desc->NumChannels),
			       (hipExtent){ desc->Width, desc->Height, desc->Depth }, desc->Flags,
			       num_levels));
}

static hipError_t destroy(hipMipmappedArray_t handle)
{
	struct femur_mipmap *mipmap = femur_mipmap_find(handle);
	hipError_t error = handle ? hip_check_unsafe_call() : hipErrorInvalidValue;

	if (error)
		return error;
	return hip_translate_as(mipmap ? femur_mipmap_destroy(mipmap) : FEMUR_BAD_HANDLE,
				FEMUR_BAD_HANDLE, hipErrorContextIsDestroyed);
}

hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap)
{
	return WITH_GPU(destroy(mipmap));
}

static hipError_t get_requirements(hipArrayMemoryRequirements *requirements,
				   const struct femur_mipmap *mipmap)
{
	hipArrayMemoryRequirements sum = { .alignment = FEMUR_IMAGE_ALIGNMENT };

	if (!mipmap)
		return hipErrorInvalidHandle;
	for (unsigned i = 0; i < mipmap->count; i++) {
		const struct femur_image *image = &mipmap->levels[i]->image;

		sum.size +=
			ROUND_UP(image->layout.slice_pitch * image->elements.depth, sum.alignment);
	}
	return STORE_OUT(requirements, sum);
}

hipError_t hipMipmappedArrayGetMemoryRequirements(hipArrayMemoryRequirements *requirements,
						  hipMipmappedArray_t mipmap, hipDevice_t device)
{
	return WITH_DEVICE(device, get_requirements(requirements, femur_mipmap_find(mipmap)));
}

static hipError_t get_level(hipArray_t *array, const struct femur_mipmap *mipmap, unsigned level)
{
	if (!mipmap)
		return array ? hipErrorInvalidHandle : hipErrorInvalidValue;
	return level < mipmap->count ? STORE_OUT(array, (hipArray_t)mipmap->levels[level])
				     : hipErrorInvalidValue;
}

hipError_t hipGetMipmappedArrayLevel(hipArray_t *array, hipMipmappedArray_const_t mipmap,
				     unsigned int level)
{
	return WITH_GPU(get_level(array, femur_mipmap_find(mipmap), level));
}
