/* Arrays, mipmaps, batches, and the texture reference in the module that the argument names. */
#include "check.h"

static const char *module_path;

static void an_array_tells_its_shape(void **state)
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

		assert_ok(hipArray3DCreate(&array, shape));
		assert_ok(hipArrayGetInfo(&format, &extent, &flags, array));
		assert_memory_equal(&format, &channels[i], sizeof(format));
		assert_true(extent.width == 7 && extent.height == shape->Height &&
			    extent.depth == shape->Depth && flags == shape->Flags);
		assert_ok(hipArray3DGetDescriptor(&full, array));
		assert_true(full.Depth == shape->Depth && full.Format == shape->Format &&
			    full.Flags == shape->Flags);
		assert_ok(hipArrayGetDescriptor(&flat, array));
		assert_true(flat.Height == shape->Height && flat.NumChannels == shape->NumChannels);
		assert_ok(hipArrayDestroy(array));
		assert_int_equal(hipArrayGetInfo(NULL, NULL, &flags, array), hipErrorInvalidHandle);
		assert_int_equal(hipArrayDestroy(array), hipErrorContextIsDestroyed);
	}
}

static void an_array_that_cannot_be_is_refused(void **state)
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
		assert_invalid(hipArray3DCreate(&array, &shapes[i]));
}

static void a_run_of_bytes_goes_on_in_the_next_rows(void **state)
{
	uint8_t run[40], wanted[4][16] = { 0 }, found[4][16];
	hipArray_t array = new_array(4, 4, 0, 0);

	for (size_t i = 0; i < sizeof(run); i++)
		run[i] = i + 1;
	assert_ok(hipMemcpyToArray(array, 0, 0, wanted, sizeof(wanted), hipMemcpyHostToDevice));
	assert_ok(hipMemcpyToArray(array, 12, 0, run, sizeof(run), hipMemcpyHostToDevice));
	memcpy((uint8_t *)wanted + 12, run, sizeof(run));
	assert_ok(hipMemcpy2DFromArray(found, 16, array, 0, 0, 16, 4, hipMemcpyDeviceToHost));
	assert_memory_equal(found, wanted, sizeof(wanted));
	assert_invalid(hipMemcpyToArray(array, 12, 1, run, sizeof(run), hipMemcpyHostToDevice));
}

static void a_box_that_leaves_its_memory_is_refused(void **state)
{
	const hipMemcpyKind in = hipMemcpyHostToDevice;
	hipArray_t array = new_array(4, 4, 0, 0);
	char *device = on_device(256), host[512] = { 0 };

	assert_invalid(hipMemcpy2D(device, 64, host, 64, 64, 5, in));
	assert_invalid(hipMemcpy2D(device + 1, 64, host, 64, 64, 4, in));
	assert_int_equal(hipMemcpy2D(device, 32, host, 64, 64, 2, in), hipErrorInvalidPitchValue);
	assert_invalid(hipMemcpy2D(device, 64, host, 64, 64, SIZE_MAX / 32, in));
	assert_invalid(hipMemset2D(device, 64, 0, 64, 5));
	assert_invalid(hipMemsetD32(device, 0, SIZE_MAX / 4 + 2));
	assert_invalid(hipMemcpy2DToArray(array, 4, 0, host, 16, 16, 1, in));
	assert_invalid(hipMemcpy2DToArray(array, 0, SIZE_MAX, host, 16, 16, 2, in));
	assert_invalid(hipMemcpy3D(&(hipMemcpy3DParms){ .srcPtr = { host, 16, 16, 4 },
							.dstPtr = { device, 16, 16, 4 },
							.dstPos = { 0, 0, 4 },
							.extent = { 16, 4, 1 },
							.kind = in }));
}

static void a_batch_is_checked_before_any_of_it_runs(void **state)
{
	hipMemcpyAttributes attributes[] = { { hipMemcpySrcAccessOrderDuringApiCall },
					     { hipMemcpySrcAccessOrderStream } };
	int *device = on_device(3 * sizeof(int)), *pinned, found[3];
	size_t sizes[] = { 4, 4, 8 }, starts[] = { 0, 2 }, failed;

	assert_ok(hipHostMalloc((void **)&pinned, 4 * sizeof(int), 0));
	memcpy(pinned, (int[]){ 1, 2, 3 }, sizeof(found));
	assert_ok(hipMemset(device, 0, sizeof(found)));

	void *to[] = { device + 1, device, device + 2 },
	     *from[] = { pinned, pinned + 1, pinned + 2 };

	assert_invalid(
		hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 2, &failed, NULL));
	assert_int_equal(failed, 2);
	assert_ok(hipMemcpy(found, device, sizeof(found), hipMemcpyDeviceToHost));
	assert_true(!found[0] && !found[1]);
	sizes[2] = 4;
	assert_ok(hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 2, &failed, NULL));
	pinned[0] = pinned[1] = 0;
	assert_ok(hipMemcpy(found, device, sizeof(found), hipMemcpyDeviceToHost));
	assert_true(found[0] == 2 && found[1] == 1 && found[2] == 3 && failed == SIZE_MAX);
}

static void each_level_is_half_the_last(void **state)
{
	HIP_ARRAY3D_DESCRIPTOR shape = { 9, 3, 5, HIP_AD_FORMAT_FLOAT, 1, 0 };
	hipMipmappedArray_t mipmap;
	hipArray_t level;
	hipExtent size;

	for (shape.Flags = 0; shape.Flags <= hipArrayLayered; shape.Flags += hipArrayLayered) {
		assert_invalid(hipMipmappedArrayCreate(&mipmap, &shape, 5));
		assert_ok(hipMipmappedArrayCreate(&mipmap, &shape, 4));
		assert_true(mipmap->width == 9 && mipmap->max_mipmap_level == 3);
		assert_invalid(hipMipmappedArrayGetLevel(&level, mipmap, 4));
		assert_ok(hipMipmappedArrayGetLevel(&level, mipmap, 2));
		assert_ok(hipFreeArray(level));
		assert_ok(hipArrayGetInfo(NULL, &size, NULL, level));
		assert_true(size.width == 2 && size.height == 1 &&
			    size.depth == (shape.Flags ? 5 : 1));
		assert_ok(hipMipmappedArrayDestroy(mipmap));
		assert_int_equal(hipArrayGetInfo(NULL, &size, NULL, level), hipErrorInvalidHandle);
		assert_int_equal(hipMipmappedArrayDestroy(mipmap), hipErrorContextIsDestroyed);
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

	assert_ok(hipModuleLoad(&sampler.module, module_path));
	assert_ok(hipModuleGetTexRef(&sampler.ref, sampler.module, "picture"));
	assert_ok(hipTexRefSetFlags(sampler.ref,
				    HIP_TRSF_READ_AS_INTEGER | HIP_TRSF_NORMALIZED_COORDINATES));
	return sampler;
}

static unsigned sample(struct sampler sampler, float x, float y)
{
	unsigned *result = on_device(sizeof(*result)), found;
	hipFunction_t kernel;

	assert_ok(hipModuleGetFunction(&kernel, sampler.module, "sample"));
	assert_ok(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL,
					(void *[]){ &result, &x, &y }, NULL));
	assert_ok(hipMemcpy(&found, result, sizeof(found), hipMemcpyDeviceToHost));
	assert_ok(hipFree(result));
	return found;
}

/* Element i of a square holds first + i. */
static void count_in(hipArray_t array, size_t side, unsigned first)
{
	unsigned texels[16];

	for (unsigned i = 0; i < COUNT_OF(texels); i++)
		texels[i] = first + i;
	assert_ok(hipMemcpyToArray(array, 0, 0, texels, side * side * 4, hipMemcpyHostToDevice));
}

static void a_modules_reference_reads_what_it_was_last_bound_to(void **state)
{
	const HIP_ARRAY_DESCRIPTOR rows = { 2, 2, HIP_AD_FORMAT_UNSIGNED_INT32, 1 };
	const struct sampler sampler = load_sampler();
	hipArray_t array = new_array(4, 4, 0, 0), bound;
	char *memory = on_device(512);
	textureReference *again;
	hipDeviceptr_t address;

	assert_int_equal(hipModuleGetTexRef(&again, sampler.module, "none"), hipErrorNotFound);
	assert_ok(hipModuleGetTexRef(&again, sampler.module, "picture"));
	assert_ptr_equal(again, sampler.ref);
	count_in(array, 4, 100);
	assert_ok(hipTexRefSetArray(sampler.ref, array, HIP_TRSA_OVERRIDE_FORMAT));
	assert_int_equal(sample(sampler, 0.3f, 0.6f), 109);
	assert_ok(hipTexRefGetArray(&bound, sampler.ref));
	assert_ptr_equal(bound, array);
	assert_invalid(hipTexRefGetAddress(&address, sampler.ref));
	assert_ok(hipMemsetD32(memory + 256, 77, 2));
	assert_ok(hipTexRefSetAddress2D(sampler.ref, &rows, memory, 256));
	assert_int_equal(sample(sampler, 0.3f, 0.6f), 77);
	assert_ok(hipTexRefGetAddress(&address, sampler.ref));
	assert_ptr_equal(address, memory);

	hipTextureObject_t texture = sampler.ref->textureObject;

	assert_ok(hipModuleUnload(sampler.module));
	assert_invalid(hipDestroyTextureObject(texture));
}

static void a_mipmap_is_sampled_at_the_level_that_its_clamps_leave(void **state)
{
	const struct sampler sampler = load_sampler();
	hipMipmappedArray_t mipmap, bound;
	hipArray_t level;

	assert_ok(hipMallocMipmappedArray(&mipmap, &words, (hipExtent){ 4, 4, 0 }, 3, 0));
	for (unsigned i = 0; i < 3; i++) {
		assert_ok(hipGetMipmappedArrayLevel(&level, mipmap, i));
		count_in(level, 4 >> i, 100 * i);
	}
	assert_ok(hipTexRefSetMipmappedArray(sampler.ref, mipmap, HIP_TRSA_OVERRIDE_FORMAT));
	assert_int_equal(sample(sampler, 0.3f, 0.6f), 9);
	assert_ok(hipTexRefSetMipmapLevelClamp(sampler.ref, 1, 1));
	assert_ok(hipBindTextureToMipmappedArray(sampler.ref, mipmap, &words));
	assert_int_equal(sample(sampler, 0.3f, 0.6f), 102);
	assert_ok(hipTexRefSetMipmapLevelClamp(sampler.ref, 5, 9));
	assert_ok(hipBindTextureToMipmappedArray(sampler.ref, mipmap, &words));
	assert_int_equal(sample(sampler, 0.3f, 0.6f), 200);
	assert_ok(hipTexRefSetMipmapLevelClamp(sampler.ref, 0, 1));
	assert_int_equal(hipBindTextureToMipmappedArray(sampler.ref, mipmap, &words),
			 hipErrorNotSupported);
	assert_ok(hipTexRefGetMipMappedArray(&bound, sampler.ref));
	assert_ptr_equal(bound, mipmap);
	assert_ok(hipModuleUnload(sampler.module));
	assert_ok(hipFreeMipmappedArray(mipmap));
}

static void a_reference_keeps_its_settings(void **state)
{
	float color[4] = { 0.25f, 0.5f, 0.75f, 1 }, found[4], bias, low, high;
	const struct sampler sampler = load_sampler();
	textureReference *ref = sampler.ref;
	enum hipTextureFilterMode filter;
	int anisotropy;

	assert_ok(hipTexRefSetBorderColor(ref, color));
	assert_ok(hipTexRefSetMaxAnisotropy(ref, 4));
	assert_ok(hipTexRefSetMipmapFilterMode(ref, hipFilterModeLinear));
	assert_ok(hipTexRefSetMipmapLevelBias(ref, 0.5f));
	assert_ok(hipTexRefSetMipmapLevelClamp(ref, 1, 2));
	assert_ok(hipTexRefGetBorderColor(found, ref));
	assert_ok(hipTexRefGetMaxAnisotropy(&anisotropy, ref));
	assert_ok(hipTexRefGetMipmapFilterMode(&filter, ref));
	assert_ok(hipTexRefGetMipmapLevelBias(&bias, ref));
	assert_ok(hipTexRefGetMipmapLevelClamp(&low, &high, ref));
	assert_memory_equal(found, color, sizeof(color));
	assert_true(anisotropy == 4 && filter == hipFilterModeLinear);
	assert_true(bias == 0.5f && low == 1 && high == 2);
	assert_ok(hipModuleUnload(sampler.module));
}

static void a_reset_ends_the_images_of_that_device_only(void **state)
{
	hipResourceDesc resource = { .resType = hipResourceTypeArray };
	hipMipmappedArray_t mipmaps[2];
	hipTextureObject_t textures[2];
	hipSurfaceObject_t surfaces[2];
	hipArray_t arrays[2];

	for (int i = 0; i < 2; i++) {
		assert_ok(hipSetDevice(i));
		resource.res.array.array = arrays[i] = new_array(4, 4, 0, 0);
		assert_ok(hipCreateTextureObject(&textures[i], &resource, &(hipTextureDesc){ 0 },
						 NULL));
		assert_ok(hipCreateSurfaceObject(&surfaces[i], &resource));
		assert_ok(
			hipMallocMipmappedArray(&mipmaps[i], &words, (hipExtent){ 4, 4, 0 }, 2, 0));
	}
	assert_ok(hipDeviceReset());
	assert_ok(hipSetDevice(0));
	for (int i = 0; i < 2; i++) {
		assert_int_equal(hipDestroyTextureObject(textures[i]) != hipSuccess, i);
		assert_int_equal(hipDestroySurfaceObject(surfaces[i]) != hipSuccess, i);
		assert_int_equal(hipFreeMipmappedArray(mipmaps[i]) != hipSuccess, i);
		assert_int_equal(hipFreeArray(arrays[i]) != hipSuccess, i);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_array_tells_its_shape),
		cmocka_unit_test(an_array_that_cannot_be_is_refused),
		cmocka_unit_test(a_run_of_bytes_goes_on_in_the_next_rows),
		cmocka_unit_test(a_box_that_leaves_its_memory_is_refused),
		cmocka_unit_test(a_batch_is_checked_before_any_of_it_runs),
		cmocka_unit_test(each_level_is_half_the_last),
		cmocka_unit_test(a_modules_reference_reads_what_it_was_last_bound_to),
		cmocka_unit_test(a_mipmap_is_sampled_at_the_level_that_its_clamps_leave),
		cmocka_unit_test(a_reference_keeps_its_settings),
		cmocka_unit_test(a_reset_ends_the_images_of_that_device_only),
	};

	module_path = argv[argc - 1];
	return cmocka_run_group_tests(tests, NULL, NULL);
}
