#include "image/texture.h"

#include <string.h>

#include "memory/memory.h"
#include "queue/fence.h"
#include "util/ordered.h"

#define ADDRESS_MODE_BITS 3
#define BORDER_TYPE_SHIFT 30

static struct femur_mutex lock = FEMUR_LOCK(SETUP);
static struct femur_ordered textures;

static bool reads_border(const struct femur_image *image, const struct femur_sampler *sampler)
{
	static const int axes[] = {
		[FEMUR_IMAGE_1D] = 1,	      [FEMUR_IMAGE_1D_LAYERED] = 1, [FEMUR_IMAGE_2D] = 2,
		[FEMUR_IMAGE_2D_LAYERED] = 2, [FEMUR_IMAGE_3D] = 3,	    [FEMUR_IMAGE_BUFFER] = 0
	};
	bool reads = false;

	for (int i = 0; i < axes[image->geometry]; i++)
		reads |= sampler->address_modes[i] == FEMUR_ADDRESS_BORDER;
	return reads;
}

/*
 * Returns the value of SQ_IMG_SAMP_WORD3.BORDER_COLOR_TYPE for the sampler, or -1. Any other colour
 * would need a table that only the driver can set up.
 */
static int border_type(const struct femur_image *image, const struct femur_sampler *sampler)
{
	static const float colours[][4] = { { 0, 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1, 1 } };

	if (!reads_border(image, sampler))
		return 0;
	for (int type = 0; type < (int)COUNT_OF(colours); type++) {
		bool equal = true;

		for (int i = 0; i < image->format.channels; i++)
			equal &= sampler->border[i] == colours[type][i];
		if (equal)
			return type;
	}
	return -1;
}

static enum femur_status describe_sampler(const struct femur_image *image,
					  const struct femur_sampler *sampler, uint32_t *out_words)
{
	/*
	 * These are the values of SQ_IMG_SAMP_WORD0.CLAMP_X, _Y and _Z, whose bits are the same on
	 * every GPU.
	 */
	static const uint32_t clamps[] = { [FEMUR_ADDRESS_WRAP] = 0,
					   [FEMUR_ADDRESS_MIRROR] = 1,
					   [FEMUR_ADDRESS_CLAMP] = 2,
					   [FEMUR_ADDRESS_BORDER] = 6 };
	const hsa_ext_sampler_descriptor_t descriptor = {
		.coordinate_mode = sampler->normalized_coordinates
					   ? HSA_EXT_SAMPLER_COORDINATE_MODE_NORMALIZED
					   : HSA_EXT_SAMPLER_COORDINATE_MODE_UNNORMALIZED,
		.filter_mode = sampler->linear ? HSA_EXT_SAMPLER_FILTER_MODE_LINEAR
					       : HSA_EXT_SAMPLER_FILTER_MODE_NEAREST,
		.address_mode = HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE,
	};
	const struct femur_device *device = image->device;
	const int border = border_type(image, sampler);
	hsa_ext_sampler_t handle;

	if (border < 0)
		return femur_fail(FEMUR_UNSUPPORTED,
				  "a border can be only transparent black, opaque black or white");
	enum femur_status status =
		FEMUR_HSA(ext_sampler_create, device->agent, &descriptor, &handle);

	if (status)
		return status;
	memcpy(out_words, (const void *)handle.handle, FEMUR_SAMPLER_WORDS * sizeof(*out_words));
	/*
	 * Before 6.4, ROCr takes one address mode for all three axes, so the modes are patched in
	 * here.
	 */
	out_words[0] &= ~0u << COUNT_OF(sampler->address_modes) * ADDRESS_MODE_BITS;
	for (size_t i = 0; i < COUNT_OF(sampler->address_modes); i++)
		out_words[0] |= clamps[sampler->address_modes[i]] << i * ADDRESS_MODE_BITS;
	out_words[3] |= (uint32_t)border << BORDER_TYPE_SHIFT;
	return FEMUR_HSA(ext_sampler_destroy, device->agent, handle);
}

/* Of the GPUs with images, only gfx90a cannot filter linearly between the slices of a 3D image. */
static bool can_filter(const struct femur_image *image)
{
	return image->geometry != FEMUR_IMAGE_3D || !femur_is_gfx90a(&image->device->info);
}

enum femur_status femur_texture_create(const struct femur_image *image,
				       const struct femur_sampler *sampler, const void *api_params,
				       size_t api_params_bytes, struct femur_texture **out_texture)
{
	struct femur_texture descriptors = { .device = image->device, .sampled = sampler };
	struct femur_allocation *memory;

	if (sampler && sampler->linear && !can_filter(image))
		return femur_fail(FEMUR_UNSUPPORTED, "gfx90a has no linear filter for a volume");

	enum femur_status status = FEMUR_OK;

	if (!femur_extent_empty(image->elements))
		status = femur_image_describe(image, sampler && sampler->normalized_values,
					      sampler && sampler->srgb, descriptors.image);
	if (!status && sampler)
		status = describe_sampler(image, sampler, descriptors.sampler);
	if (!status)
		status =
			femur_memory_allocate(image->device, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME,
					      sizeof(descriptors) + api_params_bytes, &memory);
	if (status)
		return status;

	struct femur_texture *texture = (struct femur_texture *)memory->base;

	*texture = descriptors;
	if (api_params_bytes)
		memcpy(texture->api_params, api_params, api_params_bytes);
	/* A GPU may have cached an earlier descriptor at this address. */
	femur_note_foreign_writes();
	femur_mutex_lock(&lock);
	status = femur_ordered_set(&textures, (uintptr_t)texture, texture) ? FEMUR_OK
									   : FEMUR_NO_MEMORY;
	femur_mutex_unlock(&lock);
	if (status)
		femur_memory_discard(texture, FEMUR_OWNER_RUNTIME);
	else
		*out_texture = texture;
	return status;
}

static struct femur_texture *find_texture(const void *handle, bool sampled, bool remove)
{
	femur_mutex_lock(&lock);

	struct femur_texture *texture = femur_ordered_get(&textures, (uintptr_t)handle);

	if (!texture || texture->sampled != sampled)
		texture = NULL;
	else if (remove)
		femur_ordered_remove(&textures, (uintptr_t)handle);
	femur_mutex_unlock(&lock);
	return texture;
}

struct femur_texture *femur_texture_find(const void *handle, bool sampled)
{
	return find_texture(handle, sampled, false);
}

enum femur_status femur_texture_destroy(void *handle, bool sampled)
{
	if (!find_texture(handle, sampled, true))
		return femur_fail(FEMUR_BAD_VALUE, "%p is not a %s", handle,
				  sampled ? "texture" : "surface");
	return femur_memory_free(handle, FEMUR_OWNER_RUNTIME);
}

void femur_textures_reset(const struct femur_device *device)
{
	struct femur_pair pair = { 0 };

	femur_mutex_lock(&lock);
	while ((pair = femur_ordered_above(&textures, pair.key)).key) {
		if (((struct femur_texture *)pair.value)->device == device) {
			femur_ordered_remove(&textures, pair.key);
			femur_memory_free(pair.value, FEMUR_OWNER_RUNTIME);
		}
	}
	femur_mutex_unlock(&lock);
}
