/* Arrays, mipmaps, batches, and the texture reference in picture.hip. */
#include "support.h"

CASE(on_femur, an_array_tells_its_shape)
{
	static const HIP_ARRAY3D_DESCRIPTOR shapes[] = {
		{ 7, 0, 0, HIP_AD_FORMAT_SIGNED_INT8, 1, 0 },
		{ 7, 5, 0, HIP_AD_FORMAT_HALF, 2, hipArrayTextureGather },
		{ 7, 5, 3, HIP_AD_FORMAT_FLOAT, 4, hipArraySurfaceLoadStore },
		{ 7, 0, 3, HIP_AD_FORMAT_UNSIGNED_INT16, 4, hipArrayLayered },
	};
	static const hipChannelFormatDesc channels[] = {
		{ 8, 0, 0, 0, hipChannelFormatKindSigned },
		{ 16, 16, 0, 0, hipChannelFormatKindFloat },
		{ 32, 32, 32, 32, hipChannelFormatKindFloat },
		{ 16, 16, 16, 16, hipChannelFormatKindUnsigned },
	};

	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		const HIP_ARRAY3D_DESCRIPTOR *shape = &shapes[i];
		HIP_ARRAY3D_DESCRIPTOR full;
		HIP_ARRAY_DESCRIPTOR flat;
		hipChannelFormatDesc format;
		hipExtent extent;
		hipArray_t array;
		unsigned flags;

		OK(hipArray3DCreate(&array, shape));
		OK(hipArrayGetInfo(&format, &extent, &flags, array));
		EXPECT(memcmp(&format, &channels[i], sizeof(format)) == 0);
		EXPECT(extent.width == 7 && extent.height == shape->Height &&
		       extent.depth == shape->Depth && flags == shape->Flags);
		OK(hipArray3DGetDescriptor(&full, array));
		EXPECT(full.Depth == shape->Depth && full.Format == shape->Format &&
		       full.Flags == shape->Flags);
		OK(hipArrayGetDescriptor(&flat, array));
		EXPECT(flat.Height == shape->Height && flat.NumChannels == shape->NumChannels);
		OK(hipArrayDestroy(array));
		GIVES(hipErrorInvalidHandle, hipArrayGetInfo(NULL, NULL, &flags, array));
		GIVES(hipErrorContextIsDestroyed, hipArrayDestroy(array));
	}
}

CASE(on_femur, an_array_that_cannot_be_is_refused)
{
	const hipArray_Format real = HIP_AD_FORMAT_FLOAT;
	const HIP_ARRAY3D_DESCRIPTOR shapes[] = {
		{ 0, 4, 0, real, 1, 0 },
		{ 4, 0, 4, real, 1, 0 },
		{ SIZE_MAX, SIZE_MAX, 0, real, 1, 0 },
		{ 4, 4, 0, real, 3, 0 },
		{ 4, 4, 0, 0x77, 1, 0 },
		{ 4, 4, 0, real, 1, hipArrayLayered },
		{ 4, 4, 6, real, 1, hipArrayCubemap },
		{ 4, 4, 4, real, 1, hipArrayTextureGather },
	};
	hipArray_t array;

	for (size_t i = 0; i < COUNT_OF(shapes); i++)
		GIVES(hipErrorInvalidValue, hipArray3DCreate(&array, &shapes[i]));
}

CASE(on_femur, a_run_of_bytes_goes_on_in_the_next_rows)
{
	uint8_t run[40], wanted[4][16] = { 0 }, found[4][16];
	hipArray_t array = new_array(4, 4, 0, 0);

	for (size_t i = 0; i < sizeof(run); i++)
		run[i] = i + 1;
	OK(hipMemcpyToArray(array, 0, 0, wanted, sizeof(wanted), hipMemcpyHostToDevice));
	OK(hipMemcpyToArray(array, 12, 0, run, sizeof(run), hipMemcpyHostToDevice));
	memcpy((uint8_t *)wanted + 12, run, sizeof(run));
	OK(hipMemcpy2DFromArray(found, 16, array, 0, 0, 16, 4, hipMemcpyDeviceToHost));
	EXPECT(memcmp(found, wanted, sizeof(wanted)) == 0);
	GIVES(hipErrorInvalidValue,
	      hipMemcpyToArray(array, 12, 1, run, sizeof(run), hipMemcpyHostToDevice));
}

CASE(on_femur, a_box_that_leaves_its_memory_is_refused)
{
	const hipMemcpyKind in = hipMemcpyHostToDevice;
	hipArray_t array = new_array(4, 4, 0, 0);
	char *device = on_device(256), host[512] = { 0 };

	GIVES(hipErrorInvalidValue, hipMemcpy2D(device, 64, host, 64, 64, 5, in));
	GIVES(hipErrorInvalidValue, hipMemcpy2D(device + 1, 64, host, 64, 64, 4, in));
	GIVES(hipErrorInvalidPitchValue, hipMemcpy2D(device, 32, host, 64, 64, 2, in));
	GIVES(hipErrorInvalidValue, hipMemcpy2D(device, 64, host, 64, 64, SIZE_MAX / 32, in));
	GIVES(hipErrorInvalidValue, hipMemset2D(device, 64, 0, 64, 5));
	GIVES(hipErrorInvalidValue, hipMemsetD32(device, 0, SIZE_MAX / 4 + 2));
	GIVES(hipErrorInvalidValue, hipMemcpy2DToArray(array, 4, 0, host, 16, 16, 1, in));
	GIVES(hipErrorInvalidValue, hipMemcpy2DToArray(array, 0, SIZE_MAX, host, 16, 16, 2, in));
	GIVES(hipErrorInvalidValue,
	      hipMemcpy3D(&(hipMemcpy3DParms){ .srcPtr = { host, 16, 16, 4 },
					       .dstPtr = { device, 16, 16, 4 },
					       .dstPos = { 0, 0, 4 },
					       .extent = { 16, 4, 1 },
					       .kind = in }));
}

CASE(on_femur, a_batch_is_checked_before_any_of_it_runs)
{
	hipMemcpyAttributes attributes[] = { { hipMemcpySrcAccessOrderDuringApiCall },
					     { hipMemcpySrcAccessOrderStream } };
	int *device = on_device(3 * sizeof(int)), *pinned, found[3];
	size_t sizes[] = { 4, 4, 8 }, starts[] = { 0, 2 }, failed;

	OK(hipHostMalloc((void **)&pinned, 4 * sizeof(int), 0));
	memcpy(pinned, (int[]){ 1, 2, 3 }, sizeof(found));
	OK(hipMemset(device, 0, sizeof(found)));

	void *to[] = { device + 1, device, device + 2 },
	     *from[] = { pinned, pinned + 1, pinned + 2 };

	GIVES(hipErrorInvalidValue,
	      hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 2, &failed, NULL));
	EQUAL(failed, 2);
	OK(hipMemcpy(found, device, sizeof(found), hipMemcpyDeviceToHost));
	EXPECT(!found[0] && !found[1]);
	sizes[2] = 4;
	OK(hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 2, &failed, NULL));
	pinned[0] = pinned[1] = 0;
	OK(hipMemcpy(found, device, sizeof(found), hipMemcpyDeviceToHost));
	EXPECT(found[0] == 2 && found[1] == 1 && found[2] == 3 && failed == SIZE_MAX);
}

CASE(on_femur, each_level_is_half_the_last)
{
	HIP_ARRAY3D_DESCRIPTOR shape = { 9, 3, 5, HIP_AD_FORMAT_FLOAT, 1, 0 };
	hipMipmappedArray_t mipmap;
	hipArray_t level;
	hipExtent size;

	for (shape.Flags = 0; shape.Flags <= hipArrayLayered; shape.Flags += hipArrayLayered) {
		GIVES(hipErrorInvalidValue, hipMipmappedArrayCreate(&mipmap, &shape, 5));
		OK(hipMipmappedArrayCreate(&mipmap, &shape, 4));
		EXPECT(mipmap->width == 9 && mipmap->max_mipmap_level == 3);
		GIVES(hipErrorInvalidValue, hipMipmappedArrayGetLevel(&level, mipmap, 4));
		OK(hipMipmappedArrayGetLevel(&level, mipmap, 2));
		OK(hipFreeArray(level));
		OK(hipArrayGetInfo(NULL, &size, NULL, level));
		EXPECT(size.width == 2 && size.height == 1 && size.depth == (shape.Flags ? 5 : 1));
		OK(hipMipmappedArrayDestroy(mipmap));
		GIVES(hipErrorInvalidHandle, hipArrayGetInfo(NULL, &size, NULL, level));
		GIVES(hipErrorContextIsDestroyed, hipMipmappedArrayDestroy(mipmap));
	}
}

/* The module's kernel reads its texture at one point. */
struct sampler {
	hipModule_t module;
	textureReference *ref;
};

static struct sampler load_sampler(void)
{
	struct sampler sampler;

	OK(hipModuleLoad(&sampler.module, "tests/copy/picture.co"));
	OK(hipModuleGetTexRef(&sampler.ref, sampler.module, "picture"));
	OK(hipTexRefSetFlags(sampler.ref,
			     HIP_TRSF_READ_AS_INTEGER | HIP_TRSF_NORMALIZED_COORDINATES));
	return sampler;
}

static unsigned sample(struct sampler sampler, float x, float y)
{
	unsigned *result = on_device(sizeof(*result)), found;
	hipFunction_t kernel;

	OK(hipModuleGetFunction(&kernel, sampler.module, "sample"));
	OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &result, &x, &y },
				 NULL));
	OK(hipMemcpy(&found, result, sizeof(found), hipMemcpyDeviceToHost));
	OK(hipFree(result));
	return found;
}

/* Element i of a square holds first + i. */
static void count_in(hipArray_t array, size_t side, unsigned first)
{
	unsigned texels[16];

	for (unsigned i = 0; i < COUNT_OF(texels); i++)
		texels[i] = first + i;
	OK(hipMemcpyToArray(array, 0, 0, texels, side * side * 4, hipMemcpyHostToDevice));
}

CASE(on_femur, a_modules_reference_reads_what_it_was_last_bound_to)
{
	const HIP_ARRAY_DESCRIPTOR rows = { 2, 2, HIP_AD_FORMAT_UNSIGNED_INT32, 1 };
	const struct sampler sampler = load_sampler();
	hipArray_t array = new_array(4, 4, 0, 0), bound;
	char *memory = on_device(512);
	textureReference *again;
	hipDeviceptr_t address;

	GIVES(hipErrorNotFound, hipModuleGetTexRef(&again, sampler.module, "none"));
	OK(hipModuleGetTexRef(&again, sampler.module, "picture"));
	EQUAL(again, sampler.ref);
	count_in(array, 4, 100);
	OK(hipTexRefSetArray(sampler.ref, array, HIP_TRSA_OVERRIDE_FORMAT));
	EQUAL(sample(sampler, 0.3f, 0.6f), 109);
	OK(hipTexRefGetArray(&bound, sampler.ref));
	EQUAL(bound, array);
	GIVES(hipErrorInvalidValue, hipTexRefGetAddress(&address, sampler.ref));
	OK(hipMemsetD32(memory + 256, 77, 2));
	OK(hipTexRefSetAddress2D(sampler.ref, &rows, memory, 256));
	EQUAL(sample(sampler, 0.3f, 0.6f), 77);
	OK(hipTexRefGetAddress(&address, sampler.ref));
	EQUAL(address, memory);

	hipTextureObject_t texture = sampler.ref->textureObject;

	OK(hipModuleUnload(sampler.module));
	GIVES(hipErrorInvalidValue, hipDestroyTextureObject(texture));
}

CASE(on_femur, a_mipmap_is_sampled_at_the_level_that_its_clamps_leave)
{
	const struct sampler sampler = load_sampler();
	hipMipmappedArray_t mipmap, bound;
	hipArray_t level;

	OK(hipMallocMipmappedArray(&mipmap, &words, (hipExtent){ 4, 4, 0 }, 3, 0));
	for (unsigned i = 0; i < 3; i++) {
		OK(hipGetMipmappedArrayLevel(&level, mipmap, i));
		count_in(level, 4 >> i, 100 * i);
	}
	OK(hipTexRefSetMipmappedArray(sampler.ref, mipmap, HIP_TRSA_OVERRIDE_FORMAT));
	EQUAL(sample(sampler, 0.3f, 0.6f), 9);
	OK(hipTexRefSetMipmapLevelClamp(sampler.ref, 1, 1));
	OK(hipBindTextureToMipmappedArray(sampler.ref, mipmap, &words));
	EQUAL(sample(sampler, 0.3f, 0.6f), 102);
	OK(hipTexRefSetMipmapLevelClamp(sampler.ref, 5, 9));
	OK(hipBindTextureToMipmappedArray(sampler.ref, mipmap, &words));
	EQUAL(sample(sampler, 0.3f, 0.6f), 200);
	OK(hipTexRefSetMipmapLevelClamp(sampler.ref, 0, 1));
	GIVES(hipErrorNotSupported, hipBindTextureToMipmappedArray(sampler.ref, mipmap, &words));
	OK(hipTexRefGetMipMappedArray(&bound, sampler.ref));
	EQUAL(bound, mipmap);
	OK(hipModuleUnload(sampler.module));
	OK(hipFreeMipmappedArray(mipmap));
}

CASE(on_femur, a_reference_keeps_its_settings)
{
	float color[4] = { 0.25f, 0.5f, 0.75f, 1 }, found[4], bias, low, high;
	const struct sampler sampler = load_sampler();
	textureReference *ref = sampler.ref;
	enum hipTextureFilterMode filter;
	int anisotropy;

	OK(hipTexRefSetBorderColor(ref, color));
	OK(hipTexRefSetMaxAnisotropy(ref, 4));
	OK(hipTexRefSetMipmapFilterMode(ref, hipFilterModeLinear));
	OK(hipTexRefSetMipmapLevelBias(ref, 0.5f));
	OK(hipTexRefSetMipmapLevelClamp(ref, 1, 2));
	OK(hipTexRefGetBorderColor(found, ref));
	OK(hipTexRefGetMaxAnisotropy(&anisotropy, ref));
	OK(hipTexRefGetMipmapFilterMode(&filter, ref));
	OK(hipTexRefGetMipmapLevelBias(&bias, ref));
	OK(hipTexRefGetMipmapLevelClamp(&low, &high, ref));
	for (size_t i = 0; i < COUNT_OF(color); i++)
		EXPECT(found[i] == color[i]);
	EXPECT(anisotropy == 4 && filter == hipFilterModeLinear);
	EXPECT(bias == 0.5f && low == 1 && high == 2);
	OK(hipModuleUnload(sampler.module));
}

CASE(on_femur, a_reset_ends_the_images_of_that_device_only)
{
	hipResourceDesc resource = { .resType = hipResourceTypeArray };
	hipMipmappedArray_t mipmaps[2];
	hipTextureObject_t textures[2];
	hipSurfaceObject_t surfaces[2];
	hipArray_t arrays[2];

	for (int i = 0; i < 2; i++) {
		OK(hipSetDevice(i));
		resource.res.array.array = arrays[i] = new_array(4, 4, 0, 0);
		OK(hipCreateTextureObject(&textures[i], &resource, &(hipTextureDesc){ 0 }, NULL));
		OK(hipCreateSurfaceObject(&surfaces[i], &resource));
		OK(hipMallocMipmappedArray(&mipmaps[i], &words, (hipExtent){ 4, 4, 0 }, 2, 0));
	}
	OK(hipDeviceReset());
	OK(hipSetDevice(0));
	for (int i = 0; i < 2; i++) {
		EQUAL(hipDestroyTextureObject(textures[i]) != hipSuccess, i);
		EQUAL(hipDestroySurfaceObject(surfaces[i]) != hipSuccess, i);
		EQUAL(hipFreeMipmappedArray(mipmaps[i]) != hipSuccess, i);
		EQUAL(hipFreeArray(arrays[i]) != hipSuccess, i);
	}
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
