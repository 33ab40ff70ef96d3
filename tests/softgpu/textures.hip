/* Expected values follow the HSA Programmer's Reference Manual 1.2, section 7.1 ("Images"). */
#include "support.h"

#include <cmath>
#include <numeric>
#include <vector>

template <class T> hipArray *array_of(const T *texels, hipExtent size, u32 flags = 0)
{
	hipChannelFormatDesc format = hipCreateChannelDesc<T>();
	hipMemcpy3DParms copy = {};
	hipArray *array;

	OK(hipMalloc3DArray(&array, &format, size, flags));
	copy.extent = { size.width, std::max<size_t>(size.height, 1),
			std::max<size_t>(size.depth, 1) };
	copy.srcPtr = { (void *)texels, size.width * sizeof(T), size.width, copy.extent.height };
	copy.dstArray = array;
	copy.kind = hipMemcpyHostToDevice;
	OK(hipMemcpy3D(&copy));
	return array;
}

hipResourceDesc resource_of(hipArray *array)
{
	hipResourceDesc resource = {};

	resource.resType = hipResourceTypeArray;
	resource.res.array.array = array;
	return resource;
}

hipTextureObject_t texture_of(const hipResourceDesc &resource, const hipTextureDesc &how = {})
{
	hipTextureObject_t texture;

	OK(hipCreateTextureObject(&texture, &resource, &how, nullptr));
	return texture;
}

template <class F> __global__ void apply(F function)
{
	function(threadIdx.x);
}

template <class F> void for_items(u32 count, F function)
{
	apply<<<1, count>>>(function);
	finish();
}

bool same_bits(const void *a, const void *b, size_t size)
{
	return memcmp(a, b, size) == 0;
}

constexpr int sizes[3] = { 5, 3, 4 };

float texel_at(const int place[3], hipTextureAddressMode mode)
{
	int index = 0;

	for (int axis = 3; axis--;) {
		int size = sizes[axis], at = place[axis];

		if (mode == hipAddressModeBorder && (at < 0 || at >= size))
			return 0;
		while (mode == hipAddressModeWrap && (at < 0 || at >= size))
			at += at < 0 ? size : -size;
		while (mode == hipAddressModeMirror && (at < 0 || at >= size))
			at = at < 0 ? -1 - at : 2 * size - 1 - at;
		index = index * size + std::clamp(at, 0, size - 1);
	}
	return index * index + 1;
}

/* Interpolates along one axis after another. */
float sample_at(const float *point, const hipTextureDesc &how, int axes, int place[3])
{
	if (!axes--)
		return texel_at(place, how.addressMode[0]);

	bool linear = how.filterMode == hipFilterModeLinear;
	float at = point[axes] * (how.normalizedCoords ? sizes[axes] : 1) - (linear ? 0.5f : 0);
	float weight = linear ? at - floorf(at) : 0;

	place[axes] = floorf(at);
	float first = sample_at(point, how, axes, place);
	place[axes]++;
	return first * (1 - weight) + sample_at(point, how, axes, place) * weight;
}

void samples_agree(hipArray *array, int axes, const hipTextureDesc &how)
{
	constexpr u32 count = 100;
	static float *points = pinned<float>(3 * count), *results = pinned<float>(count);
	hipTextureObject_t texture = texture_of(resource_of(array), how);

	/* Multiples of 1/64 need no rounding to the hardware's eight bits. */
	for (u32 i = 0; i < 3 * count; i++)
		points[i] = (lrand48() % 256 - 96) / (how.normalizedCoords ? 64.0f : 16.0f);
	for_items(count, [=, in = points, out = results] __device__(u32 i) {
		const float *p = in + 3 * i;

		out[i] = axes == 1   ? tex1D<float>(texture, p[0])
			 : axes == 2 ? tex2D<float>(texture, p[0], p[1])
				     : tex3D<float>(texture, p[0], p[1], p[2]);
	});
	for (u32 i = 0; i < count; i++) {
		int place[3] = {};

		EXPECT(fabsf(results[i] - sample_at(points + 3 * i, how, axes, place)) < 1e-3f);
	}
	OK(hipDestroyTextureObject(texture));
}

CASE(everywhere, filters_and_address_modes)
{
	float texels[5 * 3 * 4];

	for (u32 i = 0; i < std::size(texels); i++)
		texels[i] = i * i + 1;
	for (int axes = 1; axes <= 3; axes++) {
		hipArray *array = array_of(texels, { 5, axes > 1 ? 3u : 0, axes > 2 ? 4u : 0 });

		for (u32 variant = 0; variant < 16; variant++) {
			auto mode = hipTextureAddressMode(variant % 4);
			hipTextureDesc how = {};

			std::fill_n(how.addressMode, 3, mode);
			how.filterMode =
				variant & 4 && axes < 3 ? hipFilterModeLinear : hipFilterModePoint;
			how.normalizedCoords = variant >= 8;
			if (how.normalizedCoords || mode == hipAddressModeClamp ||
			    mode == hipAddressModeBorder)
				samples_agree(array, axes, how);
		}
	}
}

/* HIP never asks for another border than transparent black, so a kernel changes the sampler. */
CASE(everywhere, borders_have_three_colours)
{
	const float4 texel = { 0.5f, 0.5f, 0.5f, 0.5f };
	float4 *read = pinned<float4>();
	hipTextureDesc how = {};

	how.addressMode[0] = hipAddressModeBorder;
	hipTextureObject_t texture = texture_of(resource_of(array_of(&texel, { 1, 0, 0 })), how);

	for (u32 colour = 0; colour < 3; colour++) {
		for_items(1, [=] __device__(u32) {
			u32 *last_word = (u32 *)texture + HIP_SAMPLER_OBJECT_OFFSET_DWORD + 3;

			*last_word = (*last_word << 2 >> 2) | colour << 30;
		});
		for_items(1, [=] __device__(u32) { *read = tex1D<float4>(texture, -3); });
		EXPECT(read->x == (colour == 2) && read->z == (colour == 2) &&
		       read->w == (colour > 0));
	}
}

/* Reads the second of two texels, both from an array and from plain memory. */
template <class Stored, class Read>
void reads_as(Stored stored, hipTextureReadMode mode, Read wanted)
{
	Stored texels[2] = { {}, stored };
	hipResourceDesc memory = {};
	hipTextureDesc how = {};
	Read *read = pinned<Read>(2);

	how.readMode = mode;
	memory.resType = hipResourceTypeLinear;
	memory.res.linear = { on_device<Stored>(2), hipCreateChannelDesc<Stored>(),
			      sizeof(texels) };
	OK(hipMemcpy(memory.res.linear.devPtr, texels, sizeof(texels), hipMemcpyHostToDevice));
	hipTextureObject_t image = texture_of(resource_of(array_of(texels, { 2, 1, 0 })), how);
	hipTextureObject_t buffer = texture_of(memory, how);

	for_items(1, [=] __device__(u32) {
		read[0] = tex2D<Read>(image, 1.5f, 0.5f);
		read[1] = tex1Dfetch<Read>(buffer, 1);
	});
	EXPECT(same_bits(&read[0], &wanted, sizeof(wanted)));
	EXPECT(same_bits(&read[1], &wanted, sizeof(wanted)));
}

CASE(everywhere, formats_convert)
{
	const hipTextureReadMode raw = hipReadModeElementType, scaled = hipReadModeNormalizedFloat;

	/* HIP 5.2 describes vectors of unsigned bytes as signed. */
	reads_as(u8(51), scaled, 0.2f);
	reads_as(char4(-128, -127, 127, 0), scaled, float4(-1, -1, 1, 0));
	reads_as(ushort2(13107, 65535), scaled, float4(0.2f, 1, 0, 1));
	reads_as(short2(-32768, 32767), scaled, float2(-1, 1));
	reads_as(char2(-3, 4), raw, int4(-3, 4, 0, 1));
	reads_as(u16(0xfffe), raw, 0xfffeu);
	reads_as(short4(-1, 2, -3, 4), raw, int4(-1, 2, -3, 4));
	reads_as(uint2(0x7fa00001, ~0u), raw, uint2(0x7fa00001, ~0u));
	reads_as(float4(1.5f, -0.0f, INFINITY, 1e-40f), raw, float4(1.5f, -0.0f, INFINITY, 1e-40f));
}

CASE(everywhere, layers_are_apart)
{
	u32 texels[4 * 2 * 3], *read = pinned<u32>(3);

	std::iota(texels, std::end(texels), 100);
	hipTextureObject_t texture =
		texture_of(resource_of(array_of(texels, { 4, 2, 3 }, hipArrayLayered)));

	for_items(3,
		  [=] __device__(u32 i) { read[i] = tex2DLayered<u32>(texture, 2.5f, 1.5f, i); });
	for (u32 i = 0; i < 3; i++)
		EXPECT(read[i] == 100 + 8 * i + 4 + 2);
}

/* The host wrote this image itself, so its layout is not the GPU's to choose. */
CASE(everywhere, pitched_memory_is_row_by_row)
{
	constexpr u32 pitch = 128;
	u32 texels[3 * pitch], *read = pinned<u32>(3 * 70);
	hipResourceDesc memory = {};

	std::iota(texels, std::end(texels), 0);
	memory.resType = hipResourceTypePitch2D;
	memory.res.pitch2D = { on_device<u32>(3 * pitch), hipCreateChannelDesc<u32>(), 70, 3,
			       pitch * sizeof(u32) };
	OK(hipMemcpy(memory.res.pitch2D.devPtr, texels, sizeof(texels), hipMemcpyHostToDevice));
	hipTextureObject_t texture = texture_of(memory);

	for_items(3 * 70, [=] __device__(u32 i) {
		u32 x = i % 70, y = i / 70;

		read[i] = tex2D<u32>(texture, x, y);
	});
	for (u32 i = 0; i < 3 * 70; i++)
		EXPECT(read[i] == i / 70 * pitch + i % 70);
}

/* One column and one row of the items lie outside, where reads give 0 and writes are lost. */
CASE(everywhere, surfaces_are_read_and_written)
{
	float texels[6 * 4], *read = pinned<float>(7 * 5);
	hipSurfaceObject_t surface;

	std::iota(texels, std::end(texels), 1);
	hipResourceDesc resource = resource_of(array_of(texels, { 6, 4, 0 }));

	OK(hipCreateSurfaceObject(&surface, &resource));
	for_items(7 * 5, [=] __device__(u32 i) {
		surf2Dread(&read[i], surface, i % 7 * sizeof(float), i / 7);
		surf2Dwrite(-1.0f * i, surface, i % 7 * sizeof(float), i / 7);
	});
	OK(hipMemcpy2DFromArray(texels, 24, resource.res.array.array, 0, 0, 24, 4,
				hipMemcpyDeviceToHost));
	for (u32 i = 0; i < 7 * 5; i++) {
		u32 x = i % 7, y = i / 7;

		EXPECT(read[i] == (x < 6 && y < 4 ? y * 6 + x + 1 : 0));
		EXPECT(x == 6 || y == 4 || texels[y * 6 + x] == -1.0f * i);
	}
}

using words4 = u32 __attribute__((ext_vector_type(4)));
using words8 = u32 __attribute__((ext_vector_type(8)));
using reals4 = float __attribute__((ext_vector_type(4)));

#ifdef __GFX12__
#define NO_OFFSET "null"
#else
#define NO_OFFSET "0"
#endif

/* HIP itself stores nothing but raw bits. Returns what the components become in a buffer. */
u64 stored_as(u32 data_format, u32 number_format, words4 components)
{
	u64 *texel = pinned<u64>();
	words4 buffer = { u32((u64)texel), u32((u64)texel >> 32), 8,
			  07654 | number_format << 12 | data_format << 15 };

	for_items(1, [=] __device__(u32) {
		asm volatile("buffer_store_format_xyzw %0, off, %1, " NO_OFFSET ::"v"(components),
			     "s"(buffer)
			     : "memory");
	});
	return *texel;
}

CASE(everywhere, stores_round_and_saturate)
{
	enum {
		BYTES = 10,
		HALVES = 12,
		UNORM = 0,
		SNORM = 1,
		UINT = 4,
		SINT = 5,
		FLOAT = 7
	};

	EXPECT(stored_as(BYTES, UNORM, (words4)reals4{ -1, 0.2f, 2, NAN }) == 0x00ff3300);
	EXPECT(stored_as(BYTES, SNORM, (words4)reals4{ -2, 0.25f, 2, NAN }) == 0x007f2081);
	EXPECT(stored_as(BYTES, UINT, words4{ 1, 255, 256, ~0u }) == 0xffffff01);
	EXPECT(stored_as(BYTES, SINT, words4{ 1, 200, -200u, -2u }) == 0xfe807f01);
	/* Red has the lowest ten bits of this one, and alpha the top two. */
	EXPECT(stored_as(9, UNORM, (words4)reals4{ 1, 0, 0.25f, 0.7f }) ==
	       (2u << 30 | 256 << 20 | 1023));
	EXPECT(stored_as(HALVES, FLOAT, (words4)reals4{ 1, -2, 0.5f, 0 }) == 0x3800c0003c00);
}

#ifndef __GFX9__
#define IN_THREE_DIMENSIONS " dim:SQ_RSRC_IMG_3D"
#else
#define IN_THREE_DIMENSIONS ""
#endif

/* A texture object begins with its image's descriptor. */
CASE(everywhere, images_tell_their_size)
{
	u32 texels[7 * 3 * 2] = {};
	hipTextureObject_t texture = texture_of(resource_of(array_of(texels, { 7, 3, 2 })));
	words4 *facts = pinned<words4>();
	words8 image;

	OK(hipMemcpy(&image, texture, sizeof(image), hipMemcpyDefault));
	for_items(1, [=] __device__(u32) {
		asm("image_get_resinfo %0, %1, %2 dmask:0xf" IN_THREE_DIMENSIONS
		    "\n\ts_waitcnt vmcnt(0)"
		    : "=v"(*facts)
		    : "v"(0), "s"(image));
	});
	EXPECT(facts->x == 7 && facts->y == 3 && facts->z == 2 && facts->w == 1);
}

#if defined(__GFX9__)
#define RETURNING " unorm glc"
#elif defined(__GFX12__)
#define RETURNING " dim:SQ_RSRC_IMG_1D th:TH_ATOMIC_RETURN"
#else
#define RETURNING " dim:SQ_RSRC_IMG_1D glc"
#endif

CASE(everywhere, image_atomics_change_their_texels)
{
	u32 texels[2] = { 100, 200 }, *found = pinned<u32>(3);
	hipArray *array = array_of(texels, { 2, 0, 0 });
	words8 image;

	OK(hipMemcpy(&image, texture_of(resource_of(array)), sizeof(image), hipMemcpyDefault));
	for_items(3, [=] __device__(u32 x) {
		u32 sum = 5;
		u64 pair = 105ull << 32 | 7;

		asm volatile("image_atomic_add %0, %2, %3 dmask:0x1" RETURNING "\ns_waitcnt 0\n"
			     "image_atomic_cmpswap %1, %2, %3 dmask:0x3" RETURNING "\ns_waitcnt 0"
			     : "+&v"(sum), "+&v"(pair)
			     : "v"(x), "s"(image)
			     : "memory");
		found[x] = sum << 16 | (u32)pair;
	});
	EXPECT(found[0] == (100 << 16 | 105) && found[1] == (200 << 16 | 205) && found[2] == 0);
	OK(hipMemcpy2DFromArray(texels, 8, array, 0, 0, 8, 1, hipMemcpyDeviceToHost));
	EXPECT(texels[0] == 7 && texels[1] == 205);
}

#ifdef __GFX9__
#define IN_ONE_DIMENSION " unorm\ns_waitcnt 0\n"
#else
#define IN_ONE_DIMENSION " dim:SQ_RSRC_IMG_1D\ns_waitcnt 0\n"
#endif

CASE(everywhere, packed_texels_keep_their_bits)
{
	const uchar2 narrow[2] = { { 1, 2 }, { 3, 0x84 } };
	ushort4 wide[2] = { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } };
	hipArray *array = array_of(wide, { 2, 0, 0 });
	u64 *found = pinned<u64>(3);
	words8 narrow_image, wide_image;

	OK(hipMemcpy(&narrow_image, texture_of(resource_of(array_of(narrow, { 2, 0, 0 }))),
		     sizeof(words8), hipMemcpyDefault));
	OK(hipMemcpy(&wide_image, texture_of(resource_of(array)), sizeof(words8),
		     hipMemcpyDefault));
	for_items(1, [=] __device__(u32) {
		u32 plain, extended;
		u64 pair;

		asm volatile("image_load_pck %0, %3, %5 dmask:0x1" IN_ONE_DIMENSION
			     "image_load_pck_sgn %1, %3, %5 dmask:0x1" IN_ONE_DIMENSION
			     "image_load_pck %2, %3, %6 dmask:0x3" IN_ONE_DIMENSION
			     "image_store_pck %2, %4, %6 dmask:0x3" IN_ONE_DIMENSION
			     : "=&v"(plain), "=&v"(extended), "=&v"(pair)
			     : "v"(1), "v"(0), "s"(narrow_image), "s"(wide_image)
			     : "memory");
		found[0] = plain;
		found[1] = extended;
		found[2] = pair;
	});
	EQUAL(found[0], 0x8403);
	EQUAL(found[1], 0xffff8403);
	EQUAL(found[2], 0x0008000700060005);
	OK(hipMemcpy2DFromArray(wide, 16, array, 0, 0, 16, 1, hipMemcpyDeviceToHost));
	EXPECT(wide[0].x == 5 && wide[0].w == 8);
}

#if WAVE == 32

/* These are LLVM's intrinsics, so it is the compiler that lays their addresses out. */
#define SAMPLE(name, type, suffix, ...) \
	__device__ type name(u32 components, __VA_ARGS__, words8 image, words4 sampler, \
			     bool unnormalized, u32, \
			     u32) __asm("llvm.amdgcn.image." suffix ".v8i32.v4i32")
SAMPLE(with_offset, float, "sample.b.o.2d.f32.f32.f32", u32, float, float, float);
SAMPLE(with_halves, float, "sample.d.o.2d.f32.f16.f16", u32, _Float16, _Float16, _Float16, _Float16,
       _Float16, _Float16);
SAMPLE(compared, float, "sample.c.d.cl.o.2d.f32.f32.f32", u32, float, float, float, float, float,
       float, float, float);
SAMPLE(gathered, reals4, "gather4.c.lz.2d.v4f32.f32", float, float, float);

/* The sampler's descriptor follows the image's, after 12 words. */
CASE(everywhere, samples_take_offsets_and_comparisons)
{
	const u32 greater = 4 << 12, right_and_up = 2 | 63 << 8;
	float texels[4 * 4], *found = pinned<float>(8);
	words4 sampler;
	words8 image;

	std::iota(texels, texels + 16, 0);

	hipTextureObject_t texture = texture_of(resource_of(array_of(texels, { 4, 4, 0 })));

	OK(hipMemcpy(&image, texture, sizeof(image), hipMemcpyDefault));
	OK(hipMemcpy(&sampler, (u32 *)texture + 12, sizeof(sampler), hipMemcpyDefault));
	sampler.x |= greater;
	for_items(1, [=] __device__(u32) {
		found[0] = with_offset(1, right_and_up, 9, 1.5, 2.5, image, sampler, true, 0, 0);
		found[1] = with_halves(1, right_and_up, 9, 9, 9, 9, 0.5, 3.5, image, sampler, true,
				       0, 0);
		found[2] = compared(1, right_and_up, 7, 9, 9, 9, 9, 1.5, 2.5, 9, image, sampler,
				    true, 0, 0);
		found[3] = compared(1, right_and_up, 7.5, 9, 9, 9, 9, 1.5, 2.5, 9, image, sampler,
				    true, 0, 0);
		*(reals4 *)&found[4] = gathered(1, 9.5, 2, 2, image, sampler, true, 0, 0);
	});
	EXPECT(same_bits(found, (const float[]){ 7, 10, 0, 1, 1, 0, 1, 1 }, 8 * sizeof(float)));
}

CASE(everywhere, a_horizontal_gather_takes_four_texels_of_a_row)
{
	float texels[8 * 2], *found = pinned<float>(8);
	words4 sampler;
	words8 image;

	std::iota(texels, texels + 16, 0);

	hipTextureObject_t texture = texture_of(resource_of(array_of(texels, { 8, 2, 0 })));

	OK(hipMemcpy(&image, texture, sizeof(image), hipMemcpyDefault));
	OK(hipMemcpy(&sampler, (u32 *)texture + 12, sizeof(sampler), hipMemcpyDefault));
	/* The second lane's texels reach past the edge, to which they are clamped. */
	for_items(2, [=] __device__(u32 i) {
		reals4 row;

		asm volatile(
			"image_gather4h %0, [%1, %2], %3, %4 dmask:1 dim:SQ_RSRC_IMG_2D unorm\n"
			"s_waitcnt 0"
			: "=v"(row)
			: "v"(i ? 7.25f : 3.75f), "v"(i + 0.5f), "s"(image), "s"(sampler));
		((reals4 *)found)[i] = row;
	});
	EXPECT(same_bits(found, (const float[]){ 2, 3, 4, 5, 13, 14, 15, 15 }, 8 * sizeof(float)));
}

#endif

/* OpenGL 4.6, table 8.19, "Selection of cube map images". */
CASE(everywhere, directions_meet_the_cube)
{
	static const float rows[6][7] = {
		{ 3, 1, 2, 0, -2, -1, 6 },  { -3, 1, 2, 1, 2, -1, -6 }, { 1, 3, 2, 2, 1, 2, 6 },
		{ 1, -3, 2, 3, 1, -2, -6 }, { 1, 2, 3, 4, 1, -2, 6 },	{ 1, 2, -3, 5, -1, -2, -6 },
	};
	float *found = pinned<float>(6 * 7);

	for (u32 i = 0; i < 6; i++)
		std::copy_n(rows[i], 3, found + 7 * i);
	for_items(6, [=] __device__(u32 i) {
		float *row = found + 7 * i;

		row[3] = __builtin_amdgcn_cubeid(row[0], row[1], row[2]);
		row[4] = __builtin_amdgcn_cubesc(row[0], row[1], row[2]);
		row[5] = __builtin_amdgcn_cubetc(row[0], row[1], row[2]);
		row[6] = __builtin_amdgcn_cubema(row[0], row[1], row[2]);
	});
	EXPECT(same_bits(found, rows, sizeof(rows)));
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
