#include "image/image.h"

#include <string.h>

/* SQ_IMG_RSRC_WORD3.TYPE. */
#define TYPE_SHIFT 28
#define TYPE_3D 10u
#define GFX12_ROW_ALIGNMENT 128

bool femur_device_has_images(const struct femur_device *device)
{
	struct femur_image_limits limits;

	femur_image_limits_read(device->agent, &limits);
	return limits.size_1d;
}

static bool is_width(unsigned count)
{
	return count == 1 || count == 2 || count == 4;
}

enum femur_status femur_image_check(const struct femur_image *image)
{
	const struct femur_format format = image->format;
	const struct femur_extent size = image->elements;
	struct femur_image_limits limits;

	femur_image_limits_read(image->device->agent, &limits);
	if (!limits.size_1d)
		return femur_fail(FEMUR_UNSUPPORTED, "device %d has no images",
				  image->device->ordinal);
	if (!is_width(format.channels) || !is_width(format.channel_bytes) ||
	    (format.type == FEMUR_FLOAT && format.channel_bytes == 1))
		return femur_fail(FEMUR_BAD_VALUE, "no image has such elements");

	const struct femur_extent largest[] = {
		[FEMUR_IMAGE_1D] = { limits.size_1d, 1, 1 },
		[FEMUR_IMAGE_2D] = { limits.size_2d[0], limits.size_2d[1], 1 },
		[FEMUR_IMAGE_3D] = { limits.size_3d[0], limits.size_3d[1], limits.size_3d[2] },
		[FEMUR_IMAGE_1D_LAYERED] = { limits.size_1d_layered, 1, limits.layers },
		[FEMUR_IMAGE_2D_LAYERED] = { limits.size_2d_layered[0], limits.size_2d_layered[1],
					     limits.layers },
		[FEMUR_IMAGE_BUFFER] = { limits.buffer / femur_element_bytes(format), 1, 1 },
	};
	const struct femur_extent limit = largest[image->geometry];

	if (femur_extent_empty(size) || size.width > limit.width || size.height > limit.height ||
	    size.depth > limit.depth)
		return femur_fail(
			FEMUR_BAD_VALUE,
			"an image of %zu x %zu x %zu; the device takes 1 to %zu x %zu x %zu",
			size.width, size.height, size.depth, limit.width, limit.height,
			limit.depth);
	return FEMUR_OK;
}

static bool is_layered(const struct femur_image *image)
{
	return image->geometry == FEMUR_IMAGE_1D_LAYERED ||
	       image->geometry == FEMUR_IMAGE_2D_LAYERED;
}

/*
 * From gfx10 on, the descriptor of an image with slices holds no pitch, so the layout must be the
 * one that the hardware works out. On gfx12 its rows are closer together than its slices suggest
 * (ROCr, Gfx12Lib::GetMipOffset).
 */
void femur_image_lay_out(struct femur_image *image)
{
	size_t row_bytes = image->elements.width * femur_element_bytes(image->format);

	image->layout.row_pitch = ROUND_UP(row_bytes, FEMUR_IMAGE_ALIGNMENT);
	image->layout.slice_pitch = image->layout.row_pitch * image->elements.height;
	if (image->device->info.major >= 12 &&
	    (is_layered(image) || image->geometry == FEMUR_IMAGE_3D))
		image->layout.row_pitch = ROUND_UP(row_bytes, GFX12_ROW_ALIGNMENT);
}

static hsa_ext_image_format_t hsa_format(struct femur_format format, bool normalized, bool srgb)
{
#define TYPE(name) HSA_EXT_IMAGE_CHANNEL_TYPE_##name
#define ORDER(name) HSA_EXT_IMAGE_CHANNEL_ORDER_##name
	static const hsa_ext_image_channel_type32_t types[][2][3] = {
		[FEMUR_SIGNED] = { { TYPE(SIGNED_INT8), TYPE(SIGNED_INT16), TYPE(SIGNED_INT32) },
				   { TYPE(SNORM_INT8), TYPE(SNORM_INT16), TYPE(SIGNED_INT32) } },
		[FEMUR_UNSIGNED] = { { TYPE(UNSIGNED_INT8), TYPE(UNSIGNED_INT16),
				       TYPE(UNSIGNED_INT32) },
				     { TYPE(UNORM_INT8), TYPE(UNORM_INT16),
				       TYPE(UNSIGNED_INT32) } },
		[FEMUR_FLOAT] = { { 0, TYPE(HALF_FLOAT), TYPE(FLOAT) },
				  { 0, TYPE(HALF_FLOAT), TYPE(FLOAT) } },
	};
	const hsa_ext_image_channel_order32_t orders[] = { ORDER(R), ORDER(RG),
							   srgb ? ORDER(SRGBA) : ORDER(RGBA) };
#undef TYPE
#undef ORDER

	return (hsa_ext_image_format_t){ types[format.type][normalized][format.channel_bytes / 2],
					 orders[format.channels / 2] };
}

/* Checks the image's memory, and gives its start as a GPU address. */
static enum femur_status locate(const struct femur_image *image, char **out_start)
{
	struct femur_extent bytes = image->elements;
	struct femur_pitched memory = femur_image_memory(image);

	bytes.width *= femur_element_bytes(image->format);

	enum femur_status status = femur_pitched_check(&memory, bytes);

	if (status)
		return status;
	*out_start = femur_pitched_for_gpu(&memory);
	if (!memory.allocation || !femur_pitched_reach(&memory, image->device))
		return femur_fail(FEMUR_BAD_VALUE, "%p is not in reach of device %d",
				  (void *)image->layout.start, image->device->ordinal);
	if ((uintptr_t)*out_start % FEMUR_IMAGE_ALIGNMENT ||
	    (image->geometry == FEMUR_IMAGE_2D &&
	     (image->layout.row_pitch % FEMUR_IMAGE_ALIGNMENT ||
	      image->layout.row_pitch < bytes.width)))
		return femur_fail(
			FEMUR_BAD_VALUE,
			"an image at %p with a pitch of %zu; both must be multiples of %d",
			(void *)image->layout.start, image->layout.row_pitch,
			FEMUR_IMAGE_ALIGNMENT);
	/* On gfx10.1, a descriptor holds no pitch (ROCr, ImageManagerNv::PopulateImageSrd). */
	if (image->device->info.major == 10 && image->device->info.minor < 3 && bytes.height > 1 &&
	    image->layout.row_pitch != ROUND_UP(bytes.width, FEMUR_IMAGE_ALIGNMENT))
		return femur_fail(FEMUR_UNSUPPORTED, "gfx10.1 takes only the smallest pitch");
	return FEMUR_OK;
}

enum femur_status femur_image_describe(const struct femur_image *image, bool normalized, bool srgb,
				       uint32_t out_words[FEMUR_IMAGE_WORDS])
{
	static const hsa_ext_image_geometry_t geometries[] = {
		[FEMUR_IMAGE_1D] = HSA_EXT_IMAGE_GEOMETRY_1D,
		[FEMUR_IMAGE_2D] = HSA_EXT_IMAGE_GEOMETRY_2D,
		[FEMUR_IMAGE_3D] = HSA_EXT_IMAGE_GEOMETRY_3D,
		[FEMUR_IMAGE_1D_LAYERED] = HSA_EXT_IMAGE_GEOMETRY_1DA,
		[FEMUR_IMAGE_2D_LAYERED] = HSA_EXT_IMAGE_GEOMETRY_2DA,
		[FEMUR_IMAGE_BUFFER] = HSA_EXT_IMAGE_GEOMETRY_1DB,
	};
	enum femur_status status = femur_image_check(image);
	char *start;

	if (!status)
		status = locate(image, &start);
	if (status)
		return status;

	/*
	 * ROCr 7 finds no linear layout for a 3D image on gfx11 (ImageManagerGfx11 asks for
	 * view3dAs2dArray). The descriptor of a layered image differs only in its type.
	 */
	const bool as_layers = image->geometry == FEMUR_IMAGE_3D && image->device->info.major == 11;
	const int geometry = as_layers ? FEMUR_IMAGE_2D_LAYERED : image->geometry;
	const hsa_ext_image_descriptor_t descriptor = {
		.geometry = geometries[geometry],
		.width = image->elements.width,
		.height = image->elements.height,
		.depth = geometry == FEMUR_IMAGE_3D ? image->elements.depth : 0,
		.array_size = is_layered(image) || as_layers ? image->elements.depth : 0,
		.format = hsa_format(image->format, normalized, srgb),
	};
	hsa_ext_image_t handle;

	/* ROCr refuses a format or a pitch that this GPU cannot have. */
	if (FEMUR_HSA(ext_image_create_with_layout, image->device->agent, &descriptor, start,
		      HSA_ACCESS_PERMISSION_RW, HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR,
		      ROUND_UP(image->layout.row_pitch, FEMUR_IMAGE_ALIGNMENT), 0, &handle))
		return FEMUR_BAD_VALUE;
	/* ROCr's handle is the address of the descriptor, which stays valid when copied. */
	memcpy(out_words, (const void *)handle.handle, FEMUR_IMAGE_WORDS * sizeof(*out_words));
	if (as_layers)
		out_words[3] = (out_words[3] & ~(~0u << TYPE_SHIFT)) | TYPE_3D << TYPE_SHIFT;
	/* ROCr counts NUM_RECORDS in bytes, but from gfx9 on an indexed fetch counts elements. */
	if (image->geometry == FEMUR_IMAGE_BUFFER)
		out_words[2] = image->elements.width;
	return FEMUR_HSA(ext_image_destroy, image->device->agent, handle);
}
