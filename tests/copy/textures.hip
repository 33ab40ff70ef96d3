/* Textures, surfaces and references, read by kernels. The texture unit has tests of its own. */
#include <numeric>

#include "../hip/harness.h"

#pragma clang diagnostic ignored "-Wdeprecated-declarations" /* Texture references are. */

constexpr unsigned width = 70, height = 3, depth = 2;
#if HIP_VERSION_MAJOR >= 7
constexpr hipError_t bad_resource = hipErrorInvalidChannelDescriptor;
#else
constexpr hipError_t bad_resource = hipErrorInvalidValue;
#endif

texture<unsigned, hipTextureType1D, hipReadModeElementType> line_reference;
texture<unsigned, hipTextureType2D, hipReadModeElementType> plane_reference;

/* The compiler knows such a type, though HIP's headers have none. */
template <class T, int axes>
struct __attribute__((device_builtin_surface_type)) surface_variable : surfaceReference {
};

surface_variable<void, 2> unused_surface;

template <class F> __global__ void apply(F function, unsigned *result)
{
	*result = function();
}

template <class F> unsigned on_gpu(F function)
{
	static unsigned *result = shared<unsigned>();

	apply<<<1, 1>>>(function, result);
	OK(hipDeviceSynchronize());
	return *result;
}

static hipChannelFormatDesc words()
{
	return hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindUnsigned);
}

static unsigned *numbers()
{
	static unsigned all[1024];

	std::iota(all, std::end(all), 0);
	return all;
}

/* Each element holds its index. */
static unsigned *counting_memory()
{
	unsigned *memory;

	OK(hipMalloc(&memory, 4096));
	OK(hipMemcpy(memory, numbers(), 4096, hipMemcpyHostToDevice));
	return memory;
}

static hipResourceDesc counting_array(hipExtent size, unsigned flags = 0,
				      hipChannelFormatDesc format = words())
{
	hipResourceDesc resource = { hipResourceTypeArray };
	hipMemcpy3DParms copy = {};

	OK(hipMalloc3DArray(&copy.dstArray, &format, size, flags));
	copy.extent = { size.width, std::max<size_t>(size.height, 1),
			std::max<size_t>(size.depth, 1) };
	copy.srcPtr = { numbers(), size.width * 4, size.width, copy.extent.height };
	copy.kind = hipMemcpyHostToDevice;
	OK(hipMemcpy3D(&copy));
	resource.res.array.array = copy.dstArray;
	return resource;
}

static hipTextureObject_t texture_of(const hipResourceDesc &resource,
				     const hipTextureDesc &how = {},
				     const hipResourceViewDesc *view = nullptr)
{
	hipTextureObject_t texture;

	OK(hipCreateTextureObject(&texture, &resource, &how, view));
	return texture;
}

CASE(everywhere, a_kernel_finds_what_was_copied_into_an_array_of_each_shape)
{
	const hipExtent box = { width, height, depth };
	auto line = texture_of(counting_array({ width, 0, 0 }));
	auto plane = texture_of(counting_array({ width, height, 0 }));
	auto volume = texture_of(counting_array(box));
	auto planes = texture_of(counting_array(box, hipArrayLayered));

	EXPECT(on_gpu([=] __device__ { return tex1D<unsigned>(line, 69); }) == 69);
	EXPECT(on_gpu([=] __device__ { return tex2D<unsigned>(plane, 68, 2); }) == 208);
	EXPECT(on_gpu([=] __device__ { return tex3D<unsigned>(volume, 5, 2, 1); }) == 355);
	EXPECT(on_gpu([=] __device__ { return tex2DLayered<unsigned>(planes, 5, 1, 1); }) == 285);
}

CASE(on_femur, the_layers_of_a_line_are_slices_or_rows)
{
	const hipResourceDesc resource = counting_array({ width, 0, 3 }, hipArrayLayered);
	auto lines = texture_of(resource);
	unsigned found[2];

	EXPECT(on_gpu([=] __device__ { return tex1DLayered<unsigned>(lines, 5, 2); }) == 145);
	OK(hipMemcpy2DFromArray(found, 4, resource.res.array.array, 8, 1, 4, 2, hipMemcpyDefault));
	EXPECT(found[0] == 72 && found[1] == 142);
}

CASE(everywhere, a_texture_reads_linear_and_pitched_memory)
{
	hipResourceDesc linear = { hipResourceTypeLinear }, pitched = { hipResourceTypePitch2D };
	const hipTextureDesc how = {};
	unsigned *memory = counting_memory();

	linear.res.linear = { memory, words(), 4000 };
	pitched.res.pitch2D = { memory, words(), width, height, 512 };

	hipTextureObject_t run = texture_of(linear), rows = texture_of(pitched), none;

	EXPECT(on_gpu([=] __device__ { return tex1Dfetch<unsigned>(run, 999); }) == 999);
	EXPECT(on_gpu([=] __device__ { return tex2D<unsigned>(rows, 99, 2); }) == 256 + 69);
	linear.res.linear.devPtr = memory + 1;
	pitched.res.pitch2D.pitchInBytes = 500;
	GIVES(bad_resource, hipCreateTextureObject(&none, &linear, &how, nullptr));
	GIVES(hipErrorInvalidValue, hipCreateTextureObject(&none, &pitched, &how, nullptr));
	linear.res.linear = { memory, words(), 0 };
	GIVES(HIP_VERSION_MAJOR >= 7 ? hipSuccess : hipErrorInvalidValue,
	      hipCreateTextureObject(&none, &linear, &how, nullptr));
}

CASE(on_femur, a_fetch_past_the_end_of_linear_memory_gives_0)
{
	hipResourceDesc linear = { hipResourceTypeLinear };

	linear.res.linear = { counting_memory(), words(), 400 };

	auto run = texture_of(linear);

	EQUAL(on_gpu([=] __device__ { return tex1Dfetch<unsigned>(run, 99); }), 99);
	EQUAL(on_gpu([=] __device__ { return tex1Dfetch<unsigned>(run, 100); }), 0);
}

CASE(on_femur, a_view_chooses_layers)
{
	const hipResourceDesc resource = counting_array({ width, height, 4 }, hipArrayLayered);
	hipResourceViewDesc view = { hipResViewFormatUnsignedInt1, width, height, 4, 0, 0, 1, 2 };
	const hipTextureDesc how = {};
	auto inner = texture_of(resource, how, &view);

	EQUAL(on_gpu([=] __device__ { return tex2DLayered<unsigned>(inner, 5, 0, 0); }), 215);
	EQUAL(on_gpu([=] __device__ { return tex2DLayered<unsigned>(inner, 5, 0, 1); }), 425);
	view.lastLayer = 4;
	GIVES(hipErrorInvalidValue, hipCreateTextureObject(&inner, &resource, &how, &view));
}

CASE(on_femur, a_border_has_its_colour_or_is_refused)
{
	const hipResourceDesc resource = counting_array({ width, 0, 0 });
	hipTextureDesc how = { { hipAddressModeBorder } };
	hipTextureObject_t texture;

	how.borderColor[0] = 0.5f;
	GIVES(hipErrorNotSupported, hipCreateTextureObject(&texture, &resource, &how, nullptr));
	how.addressMode[0] = hipAddressModeClamp;
	OK(hipCreateTextureObject(&texture, &resource, &how, nullptr));
}

CASE(on_femur, each_axis_has_its_own_address_mode)
{
	const hipResourceDesc resource = counting_array({ 4, 4, 4 });
	hipTextureDesc how = { { hipAddressModeWrap, hipAddressModeClamp, hipAddressModeMirror } };

	how.normalizedCoords = 1;

	auto mixed = texture_of(resource, how);

	how.addressMode[1] = hipAddressModeBorder;

	auto bordered = texture_of(resource, how);

	EXPECT(on_gpu([=] __device__ { return tex3D<unsigned>(mixed, 1.3f, 1.3f, 1.3f); }) ==
	       1 + 3 * 4 + 2 * 16);
	EXPECT(!on_gpu([=] __device__ { return tex3D<unsigned>(bordered, 1.3f, 1.3f, 1.3f); }));
}

CASE(everywhere, a_view_changes_the_format_and_a_filter_blends_fractions)
{
	const hipResourceDesc resource =
		counting_array({ width, height, 0 }, 0, { 8, 8, 8, 8, hipChannelFormatKindSigned });
	const hipResourceViewDesc view = { hipResViewFormatUnsignedChar4, width, height };
	hipResourceViewDesc view_found;
	hipResourceDesc resource_found;
	hipTextureDesc how = {}, how_found;

	how.filterMode = hipFilterModeLinear;
	how.readMode = hipReadModeNormalizedFloat;

	auto blend = texture_of(resource, how, &view);

	EXPECT(on_gpu([=] __device__ { return tex2D<float4>(blend, 3, 1).x * 510 + 0.5f; }) == 75);
	OK(hipGetTextureObjectResourceDesc(&resource_found, blend));
	OK(hipGetTextureObjectTextureDesc(&how_found, blend));
	OK(hipGetTextureObjectResourceViewDesc(&view_found, blend));
	EXPECT(resource_found.res.array.array == resource.res.array.array);
	EXPECT(how_found.filterMode == how.filterMode && view_found.format == view.format);
	OK(hipDestroyTextureObject(blend));
}

CASE(everywhere, the_drivers_forms_make_the_same_texture)
{
	const HIP_ARRAY_DESCRIPTOR shape = { 4, 2, HIP_AD_FORMAT_UNSIGNED_INT32, 1 };
	const HIP_RESOURCE_VIEW_DESC view = { HIP_RES_VIEW_FORMAT_UINT_1X32, 4, 2 };
	HIP_RESOURCE_DESC resource = { HIP_RESOURCE_TYPE_ARRAY }, resource_found;
	HIP_TEXTURE_DESC how = {}, how_found;
	HIP_RESOURCE_VIEW_DESC view_found;
	HIP_MEMCPY3D copy = {};
	hipChannelFormatDesc format;
	hipTextureObject_t texture;

	OK(hipArrayCreate(&copy.dstArray, &shape));
	copy.dstMemoryType = hipMemoryTypeArray;
	copy.srcMemoryType = hipMemoryTypeHost;
	copy.srcHost = numbers();
	copy.srcPitch = 40;
	copy.srcY = copy.Depth = 1;
	copy.WidthInBytes = 16;
	copy.Height = 2;
	OK(hipDrvMemcpy3D(&copy));
	OK(hipGetChannelDesc(&format, copy.dstArray));
	EXPECT(format.x == 32 && !format.y && format.f == hipChannelFormatKindUnsigned);
	resource.res.array.hArray = copy.dstArray;
	how.flags = HIP_TRSF_READ_AS_INTEGER | HIP_TRSF_NORMALIZED_COORDINATES;
	OK(hipTexObjectCreate(&texture, &resource, &how, &view));
	EXPECT(on_gpu([=] __device__ { return tex2D<unsigned>(texture, 1.3f, 0.7f); }) == 21);
	OK(hipTexObjectGetResourceDesc(&resource_found, texture));
	OK(hipTexObjectGetTextureDesc(&how_found, texture));
	OK(hipTexObjectGetResourceViewDesc(&view_found, texture));
	EXPECT(resource_found.res.array.hArray == copy.dstArray);
	EXPECT(how_found.flags == how.flags && view_found.format == view.format);
	OK(hipTexObjectDestroy(texture));
}

CASE(everywhere, a_copy_finds_what_a_kernel_wrote_to_a_surface)
{
	const hipResourceDesc resource = counting_array({ width, height, 0 });
	hipSurfaceObject_t surface;
	unsigned found[2];

	OK(hipCreateSurfaceObject(&surface, &resource));
	EXPECT(on_gpu([=] __device__ {
		       float old; /* HIP 5.2 converts any other type by value. */

		       surf2Dread(&old, surface, 8, 1);
		       surf2Dwrite(old, surface, 8, 2);
		       return __float_as_uint(old);
	       }) == 72);
	OK(hipMemcpy2DFromArray(found, 8, resource.res.array.array, 8, 2, 8, 1,
				hipMemcpyDeviceToHost));
	EXPECT(found[0] == 72 && found[1] == 143);
	OK(hipDestroySurfaceObject(surface));
	OK(hipFreeArray(resource.res.array.array));
}

static unsigned fetch_line(int x)
{
	return on_gpu([=] __device__ { return tex1Dfetch(line_reference, x); });
}

static unsigned sample_plane(float x, float y)
{
	return on_gpu([=] __device__ { return tex2D(plane_reference, x, y); });
}

CASE(everywhere, a_reference_reads_what_it_was_last_bound_to)
{
	const hipChannelFormatDesc format = words();
	unsigned *memory = counting_memory();
	const textureReference *plane;
	size_t offset = 1;

	OK(hipBindTexture(&offset, &line_reference, memory, &format, 400));
	EXPECT(!offset && fetch_line(99) == 99);
	OK(hipBindTexture(&offset, &line_reference, memory + 64, &format, 400));
	EXPECT(fetch_line(99) == 163);
	OK(hipUnbindTexture(&line_reference));
	OK(hipGetTextureReference(&plane, &plane_reference));
	OK(hipBindTexture2D(&offset, plane, memory, &format, width, height, 512));
	EXPECT(sample_plane(3, 2) == 259);
	OK(hipBindTextureToArray(plane, counting_array({ 9, 3, 0 }).res.array.array, &format));
	EXPECT(sample_plane(3, 2) == 21);
}

CASE(everywhere, a_references_settings_hold_from_its_next_binding)
{
	const unsigned flags = HIP_TRSF_READ_AS_INTEGER | HIP_TRSF_NORMALIZED_COORDINATES;
	const hipChannelFormatDesc element = words();
	hipTextureAddressMode mode;
	hipTextureFilterMode filter;
	hipArray_Format format;
	unsigned flags_found;
	int channels;

	OK(hipTexRefSetFlags(&plane_reference, flags));
	OK(hipTexRefSetFilterMode(&plane_reference, hipFilterModeLinear));
	OK(hipTexRefGetFilterMode(&filter, &plane_reference));
	OK(hipTexRefSetFilterMode(&plane_reference, hipFilterModePoint));
	for (int axis = 0; axis < 2; axis++)
		OK(hipTexRefSetAddressMode(&plane_reference, axis, hipAddressModeMirror));
	OK(hipTexRefSetFormat(&plane_reference, HIP_AD_FORMAT_UNSIGNED_INT32, 1));
	OK(hipBindTextureToArray(&plane_reference, counting_array({ 4, 4, 0 }).res.array.array,
				 &element));
	EXPECT(sample_plane(1.3f, 0.3f) == 6);
	OK(hipTexRefGetFlags(&flags_found, &plane_reference));
	OK(hipTexRefGetAddressMode(&mode, &plane_reference, 1));
	OK(hipTexRefGetFormat(&format, &channels, &plane_reference));
	EXPECT(flags_found == flags && mode == hipAddressModeMirror);
	EXPECT(filter == hipFilterModeLinear);
	EXPECT(format == HIP_AD_FORMAT_UNSIGNED_INT32 && channels == 1);
}

CASE(on_femur, a_reference_to_unaligned_memory_starts_an_offset_before_it)
{
	const hipChannelFormatDesc format = words();
	unsigned *memory = counting_memory() + 70;
	size_t offset, again;

	GIVES(hipErrorInvalidValue, hipBindTexture(nullptr, &line_reference, memory, &format, 40));
	OK(hipBindTexture(&offset, &line_reference, memory, &format, 40));
	OK(hipGetTextureAlignmentOffset(&again, &line_reference));
	EXPECT(offset == again && fetch_line(9 + offset / 4) == 79);
	OK(hipTexRefSetFormat(&line_reference, HIP_AD_FORMAT_UNSIGNED_INT32, 1));
	OK(hipTexRefSetAddress(&offset, &line_reference, memory + 100, 40));
	EXPECT(fetch_line(9 + offset / 4) == 179);
}

CASE(on_femur, the_compiler_registers_references_as_variables)
{
	size_t size;

	OK(hipGetSymbolSize(&size, static_cast<const void *>(&unused_surface)));
	EXPECT(size == sizeof(surfaceReference));
}

/* Run with ROCr's images switched off. */
CASE(when_named, a_device_without_images_says_so)
{
	const hipChannelFormatDesc format = words();
	hipResourceDesc resource = { hipResourceTypeLinear };
	const hipTextureDesc how = {};
	hipMipmappedArray_t mipmap;
	hipTextureObject_t texture;
	hipArray_t array;
	int has;

	OK(hipDeviceGetAttribute(&has, hipDeviceAttributeImageSupport, 0));
	EXPECT(!has);
	resource.res.linear = { counting_memory(), format, 400 };
	GIVES(HIP_VERSION_MAJOR == 5 ? hipErrorInvalidValue : hipErrorNotSupported,
	      hipMallocArray(&array, &format, 4, 4));
	GIVES(hipErrorNotSupported, hipMallocMipmappedArray(&mipmap, &format, { 4, 4, 0 }, 1, 0));
	GIVES(hipErrorNotSupported, hipCreateTextureObject(&texture, &resource, &how, nullptr));
	GIVES(hipErrorNotSupported, hipTexRefSetFlags(&line_reference, 0));
	GIVES(hipErrorNotSupported,
	      hipBindTexture(nullptr, &line_reference, counting_memory(), &format, 400));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
