/* Making, freeing and asking about arrays. */
#include "hip/texture/array.h"

#include <string.h>

struct public_fields {
	hipChannelFormatDesc desc;
	unsigned type, width, height, depth;
	hipArray_Format format;
	unsigned channels;
};

_Static_assert(offsetof(struct femur_array, public_fields) == 8 &&
		       offsetof(struct femur_array, flags) == 60,
	       "an array no longer has the layout of HIP 5's");

HIP_ARRAY3D_DESCRIPTOR hip_describe_array(const struct femur_array *array)
{
	const struct femur_image *image = &array->image;
	bool line = image->geometry == FEMUR_IMAGE_1D || image->geometry == FEMUR_IMAGE_1D_LAYERED;
	bool flat = image->geometry == FEMUR_IMAGE_1D || image->geometry == FEMUR_IMAGE_2D;

	return (HIP_ARRAY3D_DESCRIPTOR){ image->elements.width,
					 line ? 0 : image->elements.height,
					 flat ? 0 : image->elements.depth,
					 hip_driver_format_of(image->format),
					 image->format.channels,
					 array->flags };
}

void hip_fill_public_fields(struct femur_array *array)
{
	if (!ABI_HAS_PUBLIC_ARRAYS)
		return;

	const HIP_ARRAY3D_DESCRIPTOR d = hip_describe_array(array);
	const struct public_fields public_fields = { hip_channels_of(array->image.format),
						     0,
						     d.Width,
						     d.Height,
						     d.Depth,
						     d.Format,
						     d.NumChannels };

	memcpy(array->public_fields, &public_fields, sizeof(public_fields));
}

hipError_t hip_shape_array(struct femur_format format, hipExtent extent, unsigned flags,
			   struct femur_image *out_shape)
{
	enum femur_geometry geometry = extent.height ? FEMUR_IMAGE_2D : FEMUR_IMAGE_1D;

	if (flags & hipArrayLayered)
		geometry = extent.height ? FEMUR_IMAGE_2D_LAYERED : FEMUR_IMAGE_1D_LAYERED;
	else if (extent.depth)
		geometry = FEMUR_IMAGE_3D;
	*out_shape = (struct femur_image){
		.device = hip_device(),
		.elements = { extent.width, MAX(extent.height, 1), MAX(extent.depth, 1) },
		.geometry = geometry,
		.format = format,
	};
	if (!format.channels)
		return femur_fail(hipErrorInvalidValue, "no array has such elements");
	if (flags & ~(hipArrayLayered | hipArraySurfaceLoadStore | hipArrayTextureGather) ||
	    (flags & hipArrayLayered ? !extent.depth : extent.depth && !extent.height) ||
	    (flags & hipArrayTextureGather && geometry != FEMUR_IMAGE_2D))
		return femur_fail(hipErrorInvalidValue, "no array of %zu x %zu x %zu has flags %#x",
				  extent.width, extent.height, extent.depth, flags);
	return hip_check_unsafe_call();
}

static hipError_t create(hipArray_t *handle, struct femur_format format, hipExtent extent,
			 unsigned flags)
{
	struct femur_image shape;
	struct femur_array *array;
	hipError_t error =
		handle ? hip_shape_array(format, extent, flags, &shape) : hipErrorInvalidValue;

	if (!error)
		error = hip_translate_as(femur_array_create(&shape, flags, &array),
					 FEMUR_UNSUPPORTED, ABI_NO_IMAGES_FOR_ARRAY);
	if (error)
		return error;
	hip_fill_public_fields(array);
	*handle = (hipArray_t)array;
	return hipSuccess;
}

hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *desc, hipExtent extent,
			    unsigned int flags)
{
	return WITH_GPU(desc ? create(array, hip_format_of_channels(*desc), extent, flags)
			     : hipErrorInvalidValue);
}

hipError_t hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *desc, size_t width,
			  size_t height, unsigned int flags)
{
	return hipMalloc3DArray(array, desc, (hipExtent){ width, height, 0 }, flags);
}

hipError_t hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *desc)
{
	if (!desc)
		return WITH_GPU(hipErrorInvalidValue);
	return WITH_GPU(create(array, hip_format_of_driver(desc->Format, desc->NumChannels),
			       (hipExtent){ desc->Width, desc->Height, desc->Depth }, desc->Flags));
}

hipError_t hipArrayCreate(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *desc)
{
	if (!desc)
		return WITH_GPU(hipErrorInvalidValue);
	return hipArray3DCreate(array,
				&(HIP_ARRAY3D_DESCRIPTOR){ desc->Width, desc->Height, 0,
							   desc->Format, desc->NumChannels, 0 });
}

static hipError_t destroy(hipArray_t handle)
{
	struct femur_array *array = femur_array_find(handle);
	hipError_t error = hip_check_unsafe_call();

	if (error)
		return error;
	if (!array)
		return handle ? hipErrorContextIsDestroyed : hipErrorInvalidValue;
	/* AMD's runtime has programs free each level that they ask for. */
	if (array->is_level)
		return hipSuccess;
	return hip_translate_as(femur_array_destroy(array), FEMUR_BAD_HANDLE,
				hipErrorContextIsDestroyed);
}

hipError_t hipFreeArray(hipArray_t array)
{
	return WITH_GPU(destroy(array));
}

static hipError_t get_info(hipChannelFormatDesc *desc, hipExtent *extent, unsigned *flags,
			   const struct femur_array *array)
{
	if (!array)
		return hipErrorInvalidHandle;

	const HIP_ARRAY3D_DESCRIPTOR whole = hip_describe_array(array);

	if (desc)
		*desc = hip_channels_of(array->image.format);
	if (extent)
		*extent = (hipExtent){ whole.Width, whole.Height, whole.Depth };
	if (flags)
		*flags = whole.Flags;
	return hipSuccess;
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc *desc, hipExtent *extent, unsigned int *flags,
			   hipArray_t array)
{
	return WITH_GPU(get_info(desc, extent, flags, femur_array_find(array)));
}

hipError_t hipGetChannelDesc(hipChannelFormatDesc *desc, hipArray_const_t array)
{
	return WITH_GPU(desc ? get_info(desc, NULL, NULL, femur_array_find(array))
			     : hipErrorInvalidValue);
}

static hipError_t get_descriptor(HIP_ARRAY_DESCRIPTOR *flat, HIP_ARRAY3D_DESCRIPTOR *full,
				 const struct femur_array *array)
{
	if (!array)
		return hipErrorInvalidHandle;

	const HIP_ARRAY3D_DESCRIPTOR d = hip_describe_array(array);
	const HIP_ARRAY_DESCRIPTOR part = { d.Width, d.Height, d.Format, d.NumChannels };

	return flat ? STORE_OUT(flat, part) : STORE_OUT(full, d);
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *desc, hipArray_t array)
{
	return WITH_GPU(get_descriptor(desc, NULL, femur_array_find(array)));
}

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *desc, hipArray_t array)
{
	return WITH_GPU(get_descriptor(NULL, desc, femur_array_find(array)));
}
