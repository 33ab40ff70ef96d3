/* The settings in a texture reference's shadow. They take effect when it is next bound. */
#include "hip/texture/object.h"

#define GET(pointer, value) WITH_IMAGES(ref ? STORE_OUT(pointer, value) : hipErrorInvalidValue)
#define SET(...) WITH_IMAGES(ref ? (__VA_ARGS__, hipSuccess) : hipErrorInvalidValue)

static bool is_axis(int dim)
{
	return dim >= 0 && dim < 3;
}

hipError_t hipTexRefGetAddressMode(enum hipTextureAddressMode *mode, const textureReference *ref,
				   int dim)
{
	return is_axis(dim) ? GET(mode, ref->addressMode[dim]) : WITH_GPU(hipErrorInvalidValue);
}

hipError_t hipTexRefSetAddressMode(textureReference *ref, int dim, enum hipTextureAddressMode mode)
{
	return is_axis(dim) ? SET(ref->addressMode[dim] = mode) : WITH_GPU(hipErrorInvalidValue);
}

hipError_t hipTexRefGetFilterMode(enum hipTextureFilterMode *mode, const textureReference *ref)
{
	return GET(mode, ref->filterMode);
}

hipError_t hipTexRefSetFilterMode(textureReference *ref, enum hipTextureFilterMode mode)
{
	return SET(ref->filterMode = mode);
}

hipError_t hipTexRefGetMaxAnisotropy(int *anisotropy, const textureReference *ref)
{
	return GET(anisotropy, (int)ref->maxAnisotropy);
}

hipError_t hipTexRefSetMaxAnisotropy(textureReference *ref, unsigned int anisotropy)
{
	return SET(ref->maxAnisotropy = anisotropy);
}

hipError_t hipTexRefGetMipmapFilterMode(enum hipTextureFilterMode *mode,
					const textureReference *ref)
{
	return GET(mode, ref->mipmapFilterMode);
}

hipError_t hipTexRefSetMipmapFilterMode(textureReference *ref, enum hipTextureFilterMode mode)
{
	return SET(ref->mipmapFilterMode = mode);
}

hipError_t hipTexRefGetMipmapLevelBias(float *bias, const textureReference *ref)
{
	return GET(bias, ref->mipmapLevelBias);
}

hipError_t hipTexRefSetMipmapLevelBias(textureReference *ref, float bias)
{
	return SET(ref->mipmapLevelBias = bias);
}

hipError_t hipTexRefGetFlags(unsigned int *flags, const textureReference *ref)
{
	return GET(flags, hip_texture_flags(ref->readMode, ref->normalized, ref->sRGB));
}

hipError_t hipTexRefSetFlags(textureReference *ref, unsigned int flags)
{
	return SET(hip_take_texture_flags(flags, &ref->readMode, &ref->normalized, &ref->sRGB));
}

hipError_t hipTexRefGetFormat(hipArray_Format *format, int *num_channels,
			      const textureReference *ref)
{
	return format && num_channels ? SET(*format = ref->format, *num_channels = ref->numChannels)
				      : WITH_GPU(hipErrorInvalidValue);
}

hipError_t hipTexRefSetFormat(textureReference *ref, hipArray_Format format, int num_channels)
{
	return SET(ref->format = format, ref->numChannels = num_channels);
}

hipError_t hipTexRefGetMipmapLevelClamp(float *min, float *max, const textureReference *ref)
{
	return min && max ? SET(*min = ref->minMipmapLevelClamp, *max = ref->maxMipmapLevelClamp)
			  : WITH_GPU(hipErrorInvalidValue);
}

hipError_t hipTexRefSetMipmapLevelClamp(textureReference *ref, float min, float max)
{
	return SET(ref->minMipmapLevelClamp = min, ref->maxMipmapLevelClamp = max);
}
