/* Texture objects, with the types of HIP's driver API. */
#include <string.h>

#include "hip/texture/object.h"

/* The driver API's view has the layout of the runtime API's, followed by reserved words. */
_Static_assert(offsetof(HIP_RESOURCE_VIEW_DESC, reserved) == sizeof(struct hipResourceViewDesc),
	       "the views differ");

static hipResourceDesc runtime_resource(const HIP_RESOURCE_DESC *driver)
{
	const __typeof__(driver->res.pitch2D) *rows = &driver->res.pitch2D;
	hipResourceDesc resource = { .resType = (hipResourceType)driver->resType };

	/*
	 * In both APIs, `linear` has the layout of the start of `pitch2D`, with its size where the
	 * width is.
	 */
	if (driver->resType == HIP_RESOURCE_TYPE_LINEAR ||
	    driver->resType == HIP_RESOURCE_TYPE_PITCH2D)
		resource.res.pitch2D = (__typeof__(resource.res.pitch2D)){
			rows->devPtr,
			hip_channels_of(hip_format_of_driver(rows->format, rows->numChannels)),
			rows->width, rows->height, rows->pitchInBytes
		};
	else
		resource.res.array.array = driver->res.array.hArray;
	return resource;
}

static HIP_RESOURCE_DESC driver_resource(const hipResourceDesc *resource)
{
	const __typeof__(resource->res.pitch2D) *rows = &resource->res.pitch2D;
	HIP_RESOURCE_DESC driver = { .resType = (HIPresourcetype)resource->resType,
				     .res.reserved = { { 0 } } };

	/* A mipmap's handle lies where an array's does. */
	if (resource->resType == hipResourceTypeArray ||
	    resource->resType == hipResourceTypeMipmappedArray) {
		driver.res.array.hArray = resource->res.array.array;
		return driver;
	}

	const struct femur_format format = hip_format_of_channels(rows->desc);

	driver.res.pitch2D =
		(__typeof__(driver.res.pitch2D)){ rows->devPtr,	   hip_driver_format_of(format),
						  format.channels, rows->width,
						  rows->height,	   rows->pitchInBytes };
	return driver;
}

static HIP_TEXTURE_DESC driver_sampler(const hipTextureDesc *sampler)
{
	HIP_TEXTURE_DESC driver = { .flags = hip_texture_flags(sampler->readMode,
							       sampler->normalizedCoords,
							       sampler->sRGB) };

	HIP_COPY_SAMPLER(driver, *sampler);
	memcpy(driver.borderColor, sampler->borderColor, sizeof(driver.borderColor));
	return driver;
}

static HIP_RESOURCE_VIEW_DESC driver_view(const struct hipResourceViewDesc *view)
{
	HIP_RESOURCE_VIEW_DESC driver = { 0 };

	memcpy(&driver, view, sizeof(*view));
	return driver;
}

hipError_t hipTexObjectCreate(hipTextureObject_t *texture, const HIP_RESOURCE_DESC *resource,
			      const HIP_TEXTURE_DESC *sampler, const HIP_RESOURCE_VIEW_DESC *view)
{
	if (!texture || !resource || !sampler)
		return WITH_GPU(hipErrorInvalidValue);

	struct hip_texture_params params = { .resource = runtime_resource(resource) };
	hipTextureDesc *desc = &params.sampler;

	HIP_COPY_SAMPLER(*desc, *sampler);
	memcpy(desc->borderColor, sampler->borderColor, sizeof(desc->borderColor));
	hip_take_texture_flags(sampler->flags, &desc->readMode, &desc->normalizedCoords,
			       &desc->sRGB);
	if (view)
		memcpy(&params.view, view, sizeof(params.view));
	return hipCreateTextureObject(texture, &params.resource, desc, view ? &params.view : NULL);
}

hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC *resource, hipTextureObject_t texture)
{
	const struct hip_texture_params *params = hip_texture_params(texture);

	return WITH_GPU(params ? STORE_OUT(resource, driver_resource(&params->resource))
			       : hipErrorInvalidValue);
}

hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC *view, hipTextureObject_t texture)
{
	const struct hip_texture_params *params = hip_texture_params(texture);

	return WITH_GPU(params ? STORE_OUT(view, driver_view(&params->view))
			       : hipErrorInvalidValue);
}

hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC *sampler, hipTextureObject_t texture)
{
	const struct hip_texture_params *params = hip_texture_params(texture);

	return WITH_GPU(params ? STORE_OUT(sampler, driver_sampler(&params->sampler))
			       : hipErrorInvalidValue);
}
