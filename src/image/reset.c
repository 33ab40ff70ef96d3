#include "image/reset.h"

#include "image/mipmap.h"
#include "image/texture.h"

void femur_images_reset(const struct femur_device *device)
{
	femur_textures_reset(device);
	femur_mipmaps_reset(device);
	femur_arrays_reset(device);
}
