/* The parts of texture objects that texture references and the driver API share. */
#ifndef FEMUR_HIP_TEXTURE_OBJECT_H
#define FEMUR_HIP_TEXTURE_OBJECT_H

#include "hip/texture/format.h"

/* The program's description of a texture, which is kept for the functions that read it back. */
struct hip_texture_params {
	hipResourceDesc resource;
	hipTextureDesc sampler;
	struct hipResourceViewDesc view;
	bool has_view;
};

/* Creates a texture. An array's elements are read in the format `as`, unless that is NULL. */
hipError_t hip_create_texture(const struct hip_texture_params *params,
			      const struct femur_format *as, hipTextureObject_t *out_texture);
/* Returns the texture's description, or NULL if the handle is not a live texture. */
const struct hip_texture_params *hip_texture_params(hipTextureObject_t handle);

/* These two convert between the HIP_TRSF flags and the three fields that they stand for. */
static inline unsigned hip_texture_flags(enum hipTextureReadMode mode, int normalized, int srgb)
{
	return (mode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
	       (normalized ? HIP_TRSF_NORMALIZED_COORDINATES : 0) | (srgb ? HIP_TRSF_SRGB : 0);
}

static inline void hip_take_texture_flags(unsigned flags, enum hipTextureReadMode *out_mode,
					  int *out_normalized, int *out_srgb)
{
	*out_mode = flags & HIP_TRSF_READ_AS_INTEGER ? hipReadModeElementType
						     : hipReadModeNormalizedFloat;
	*out_normalized = !!(flags & HIP_TRSF_NORMALIZED_COORDINATES);
	*out_srgb = !!(flags & HIP_TRSF_SRGB);
}

/* Copies the fields that every form of a sampler has under one name. */
#define HIP_COPY_SAMPLER(to, from) \
	do { \
		for (int axis = 0; axis < 3; axis++) \
			(to).addressMode[axis] = (unsigned)(from).addressMode[axis]; \
		(to).filterMode = (unsigned)(from).filterMode; \
		(to).maxAnisotropy = (from).maxAnisotropy; \
		(to).mipmapFilterMode = (unsigned)(from).mipmapFilterMode; \
		(to).mipmapLevelBias = (from).mipmapLevelBias; \
		(to).minMipmapLevelClamp = (from).minMipmapLevelClamp; \
		(to).maxMipmapLevelClamp = (from).maxMipmapLevelClamp; \
	} while (0)

#endif
