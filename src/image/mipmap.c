#include "image/mipmap.h"

#include <stdlib.h>

FEMUR_DEFINE_HANDLES(femur_mipmaps, struct femur_mipmap);

/* Returns the shape of a level. The number of layers is the same in every level. */
static struct femur_image level_of(struct femur_image image, unsigned level)
{
	struct femur_extent *size = &image.elements;

	size->width = MAX(size->width >> level, 1);
	size->height = MAX(size->height >> level, 1);
	if (image.geometry == FEMUR_IMAGE_3D)
		size->depth = MAX(size->depth >> level, 1);
	return image;
}

static unsigned most_levels(const struct femur_image *image)
{
	size_t sizes = image->elements.width | image->elements.height;
	unsigned count = 0;

	if (image->geometry == FEMUR_IMAGE_3D)
		sizes |= image->elements.depth;
	for (; sizes; sizes >>= 1)
		count++;
	return count;
}

static enum femur_status free_mipmap(struct femur_mipmap *mipmap)
{
	enum femur_status status = FEMUR_OK;

	while (mipmap->count) {
		enum femur_status freed = femur_array_destroy(mipmap->levels[--mipmap->count]);

		status = status ? status : freed;
	}
	free((void *)mipmap->levels);
	femur_handles_free(&femur_mipmaps, mipmap);
	return status;
}

enum femur_status femur_mipmap_create(const struct femur_image *shape, unsigned flags,
				      unsigned count, struct femur_mipmap **out_mipmap)
{
	enum femur_status status = femur_image_check(shape);

	if (status)
		return status;
	if (!count || count > most_levels(shape))
		return femur_fail(FEMUR_BAD_VALUE, "%u levels, where the size allows 1 to %u",
				  count, most_levels(shape));

	struct femur_mipmap *mipmap = femur_handles_allocate(&femur_mipmaps);

	if (!mipmap)
		return FEMUR_NO_MEMORY;
	mipmap->levels = (struct femur_array **)calloc(count, sizeof(*mipmap->levels));
	status = mipmap->levels ? FEMUR_OK : FEMUR_NO_MEMORY;
	while (!status && mipmap->count < count) {
		const struct femur_image level = level_of(*shape, mipmap->count);

		status = femur_array_create(&level, flags, &mipmap->levels[mipmap->count]);
		if (!status)
			mipmap->levels[mipmap->count++]->is_level = true;
	}
	if (status) {
		free_mipmap(mipmap);
		return status;
	}
	femur_handle_publish(&mipmap->handle);
	*out_mipmap = mipmap;
	return FEMUR_OK;
}

enum femur_status femur_mipmap_destroy(struct femur_mipmap *mipmap)
{
	return femur_handle_revoke(&mipmap->handle) ? free_mipmap(mipmap) : FEMUR_BAD_HANDLE;
}

void femur_mipmaps_reset(const struct femur_device *device)
{
	struct femur_mipmap *mipmap = NULL;

	while ((mipmap = femur_handles_next(&femur_mipmaps, mipmap))) {
		if (mipmap->levels[0]->image.device == device)
			femur_mipmap_destroy(mipmap);
	}
}
