/*
 * ROCr has no images with several levels. As in AMD's runtime on Linux, none can be made, and so no
 * handle is one.
 */
#include "hip/entry.h"

static hipError_t refuse(void)
{
	return femur_fail(hipErrorNotSupported, "ROCr has no mipmapped images");
}

hipError_t hipMallocMipmappedArray(hipMipmappedArray_t *mipmap, const hipChannelFormatDesc *desc,
				   hipExtent extent, unsigned int num_levels, unsigned int flags)
{
	(void)extent, (void)num_levels, (void)flags;
	return WITH_GPU(mipmap && desc ? refuse() : hipErrorInvalidValue);
}

hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t *mipmap, HIP_ARRAY3D_DESCRIPTOR *desc,
				   unsigned int num_levels)
{
	(void)mipmap, (void)desc, (void)num_levels;
	return WITH_GPU(refuse());
}

hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap)
{
	(void)mipmap;
	return WITH_GPU(hipErrorInvalidValue);
}

hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap)
{
	return hipFreeMipmappedArray(mipmap);
}

hipError_t hipGetMipmappedArrayLevel(hipArray_t *array, hipMipmappedArray_const_t mipmap,
				     unsigned int level)
{
	(void)mipmap, (void)level;
	return WITH_GPU(array ? hipErrorInvalidHandle : hipErrorInvalidValue);
}

hipError_t hipMipmappedArrayGetLevel(hipArray_t *array, hipMipmappedArray_t mipmap,
				     unsigned int level)
{
	return hipGetMipmappedArrayLevel(array, mipmap, level);
}

hipError_t hipBindTextureToMipmappedArray(const textureReference *ref,
					  hipMipmappedArray_const_t mipmap,
					  const hipChannelFormatDesc *desc)
{
	return WITH_GPU(ref && mipmap && desc ? refuse() : hipErrorInvalidValue);
}

hipError_t hipTexRefSetMipmappedArray(textureReference *ref, hipMipmappedArray *mipmap,
				      unsigned int flags)
{
	return WITH_GPU(ref && mipmap && flags == HIP_TRSA_OVERRIDE_FORMAT ? refuse()
									   : hipErrorInvalidValue);
}

hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t *mipmap, const textureReference *ref)
{
	(void)mipmap, (void)ref;
	return WITH_GPU(hipErrorInvalidValue);
}
