/*
 * Ray tracing. Each expected value is worked out from the geometry of a small scene, whose nodes
 * are laid out as AMD's GPURT and HIP RT write them.
 */
#include "support.h"

#include <array>
#include <cmath>

using words4 = u32 __attribute__((ext_vector_type(4)));
using words8 = u32 __attribute__((ext_vector_type(8)));
using reals3 = float __attribute__((ext_vector_type(3)));
using reals4 = float __attribute__((ext_vector_type(4)));
using halves4 = _Float16 __attribute__((ext_vector_type(4)));

constexpr u32 NONE = -1, LAST = -2;
enum : u32 {
	TRIANGLE,
	SMALL_BOXES = 4,
	BOXES,
	INSTANCE,
	USER
};
/* Bits of the descriptor's second word, and of its fourth. */
enum : u32 {
	LEAVES_FIRST = 1 << 20,
	LARGEST = 1 << 21,
	MIDPOINT = 2 << 21,
	SORTS = 1u << 31
};
enum : u32 {
	COMPRESSED = 1 << 19,
	BLOCKS = 1 << 20,
	WIDE = 1 << 21,
	INSTANCES = 1 << 22,
	FLAGS = 1 << 23,
	WEIGHTS = 1 << 24
};
enum : u64 {
	FORCE_OPAQUE = 1ull << 54,
	FLIP = 1ull << 57,
	CULL_BACK = 1ull << 58,
	CULL_FRONT = 1ull << 59,
	CULL_NON_OPAQUE = 1ull << 61,
	SKIP_TRIANGLES = 1ull << 62
};

struct ray {
	float origin[3], direction[3], extent = 100;
};

/* Four results, or RDNA 4's ten and then the ray as it has become. */
struct result {
	u32 words[16];

	float real(int index) const
	{
		return __builtin_bit_cast(float, words[index]);
	}

	bool starts(std::initializer_list<u32> wanted) const
	{
		return std::equal(wanted.begin(), wanted.end(), words);
	}
};

/* Nodes of 64 bytes, so that the pointer to the Nth is 8 * N and its type. */
u32 *nodes;

u32 *clear_nodes()
{
	return nodes = pinned<u32>(16 * 16);
}

void put(u32 *to, std::initializer_list<float> values)
{
	memcpy(to, values.begin(), values.size() * sizeof(float));
}

void put_bits(u32 *node, u32 first, u32 count, u32 value)
{
	for (u32 i = 0; i < count; i++)
		node[(first + i) / 32] |= (value >> i & 1) << (first + i) % 32;
}

template <class F> __global__ void apply(F function, result *out)
{
	function(*out);
}

template <class F> result on_gpu(F function)
{
	static result *out = pinned<result>();

	apply<<<1, 1>>>(function, out);
	finish();
	return *out;
}

/* The descriptor covers all memory, as those of HIP RT do. */
words4 descriptor(u32 order, u32 features)
{
	return { 0, order, ~0u, 0x800003ff | features };
}

enum form {
	LONG,
	SHORT,
	LONG_HALVES,
	SHORT_HALVES
};

/* The compiler's builtins lay the operands out, which each generation does in its own way. */
result trace(u32 node, ray r, u32 order = SORTS, u32 features = WEIGHTS, u64 flags = 0,
	     form how = LONG)
{
	const u64 pointer = ((u64)nodes / 8 + node) | flags;
	words4 words = descriptor(order, features);

	if (how == SHORT || how == SHORT_HALVES)
		words = { (u32)((u64)nodes >> 8), (u32)((u64)nodes >> 40) | order, 3,
			  8u << 28 | features };
	return on_gpu([=] __device__(result & out) {
		const reals4 from = { r.origin[0], r.origin[1], r.origin[2] };
		const reals4 to = { r.direction[0], r.direction[1], r.direction[2] },
			     inverse = 1 / to;
		const halves4 half_to = __builtin_convertvector(to, halves4),
			      half_inverse = __builtin_convertvector(inverse, halves4);
		const words4 found =
			how == LONG ? __builtin_amdgcn_image_bvh_intersect_ray_l(
					      pointer, r.extent, from, to, inverse, words)
			: how == SHORT ? __builtin_amdgcn_image_bvh_intersect_ray(
						 node, r.extent, from, to, inverse, words)
			: how == LONG_HALVES
				? __builtin_amdgcn_image_bvh_intersect_ray_lh(
					  pointer, r.extent, from, half_to, half_inverse, words)
				: __builtin_amdgcn_image_bvh_intersect_ray_h(
					  node, r.extent, from, half_to, half_inverse, words);

		memcpy(out.words, &found, sizeof(found));
	});
}

/* This ray is at (t, t / 2, -t / 4). It passes the first three boxes during the times given. */
constexpr ray SLANTED = { { 0, 0, 0 }, { 1, 0.5, -0.25 } };
constexpr float FOUR_BOXES[4][6] = {
	{ 6, 0, -8, 7, 8, 0 },	   /* 6 to 7 */
	{ 0, 1, -8, 32, 8, 0 },	   /* 2 to 16 */
	{ 0, 0, -1.25, 8, 8, -1 }, /* 4 to 5 */
	{ 0, -2, -8, 8, -1, 0 },
};

void put_boxes(u32 *node, std::array<u32, 4> children, float shift = 0)
{
	for (int i = 0; i < 4; i++) {
		const float *box = FOUR_BOXES[i];

		node[i] = children[i];
		put(node + 4 + 6 * i,
		    { box[0] + shift, box[1], box[2], box[3] + shift, box[4], box[5] });
	}
}

CASE(everywhere, boxes_are_sorted_by_distance)
{
	ray short_ray = SLANTED;

	put_boxes(clear_nodes(), { 10, 11, 12, 13 });
	for (int i = 0; i < 4; i++)
		nodes[32 + i] = 20 + i;
	for (int i = 0; i < 24; i++)
		((_Float16 *)&nodes[36])[i] = FOUR_BOXES[i / 6][i % 6];
	for (form how : { LONG, SHORT, LONG_HALVES, SHORT_HALVES }) {
		EXPECT(trace(BOXES, SLANTED, SORTS, 0, 0, how).starts({ 11, 12, 10, NONE }));
		EXPECT(trace(16 + SMALL_BOXES, SLANTED, SORTS, 0, 0, how)
			       .starts({ 21, 22, 20, NONE }));
	}
	EXPECT(trace(BOXES, SLANTED, 0).starts({ 10, 11, 12, NONE }));
	short_ray.extent = nextafterf(6, 0);
	EXPECT(trace(BOXES, short_ray).starts({ 11, 12, NONE, NONE }));
	EXPECT(trace(BOXES, short_ray, SORTS | 6 << 23).starts({ 11, 12, 10, NONE }));
	EXPECT(trace(USER, SLANTED).starts({ NONE, NONE, NONE, NONE }));
	/* The short form's descriptor ends after four nodes. */
	put_boxes(nodes + 64, { 10, 11, 12, 13 });
	EXPECT(trace(32 + BOXES, SLANTED, SORTS, 0, 0, SHORT).starts({ NONE, NONE, NONE, NONE }));
#ifndef TARGET_gfx1030
	put(nodes + 4 + 3, { 9 });
	EXPECT(trace(BOXES, SLANTED, SORTS | LARGEST).starts({ 11, 10, 12, NONE }));
	EXPECT(trace(BOXES, SLANTED, SORTS | MIDPOINT).starts({ 12, 10, 11, NONE }));
	/* The second child has only triangles. */
	nodes[28] = 4 << 8;
	EXPECT(trace(BOXES, SLANTED, SORTS, FLAGS, SKIP_TRIANGLES).starts({ 12, 10, NONE, NONE }));
#endif
}

/* A ray that comes down from z = 10 at twice the unit's speed. */
ray down_at(float x, float y)
{
	return { { x, y, 10 }, { 0, 0, -2 } };
}

/* A square of side 4 at z = 2, as two triangles that face up, and a fifth vertex. */
void put_square(u32 *node)
{
	put(node, { 0, 0, 2, 4, 0, 2, 0, 4, 2, 4, 4, 2, -4, 8, 2 });
	/* The first triangle returns its second and third weights, and the others swap them. */
	node[15] = 0x06060609;
}

bool hits_at(const result &hit, float distance, float first, float second)
{
	return hit.real(0) / hit.real(1) == distance && hit.real(2) / hit.real(1) == first &&
	       hit.real(3) / hit.real(1) == second;
}

bool misses(const result &hit)
{
	return hit.real(0) == INFINITY && hit.real(1) == 1;
}

CASE(everywhere, triangles_give_distance_and_weights)
{
	const ray up = { { 1, 2, 0 }, { 0, 0, 1 } }, away = { { 1, 2, 0 }, { 0, 0, -1 } };

	put_square(clear_nodes());
	for (form how : { LONG, SHORT, LONG_HALVES, SHORT_HALVES })
		EXPECT(hits_at(trace(0, { { -1, -2, 10 }, { 0.5, 1, -2 } }, 0, WEIGHTS, 0, how), 4,
			       0.25, 0.5));
	EXPECT(trace(0, down_at(1, 2)).real(1) > 0 && trace(0, up).real(1) < 0);
	EXPECT(misses(trace(0, down_at(3, 3.5))) && misses(trace(0, away)));
	EXPECT(hits_at(trace(1, down_at(3, 3.5)), 4, 0.25, 0.625));
	EXPECT(hits_at(trace(2, down_at(0, 5)), 4, 0.25, 0.25));
	EXPECT(hits_at(trace(3, down_at(-1, 4)), 4, 0.25, 0.25));
	EXPECT(trace(0, down_at(1, 2), 0, 0).words[2] == 0x06060609);
	EXPECT(trace(0, down_at(1, 2), 0, 0).words[3] == 1 && !trace(0, away, 0, 0).words[3]);
#ifndef TARGET_gfx1030
	EXPECT(misses(trace(0, down_at(1, 2), 0, WEIGHTS | FLAGS, CULL_FRONT)));
	EXPECT(hits_at(trace(0, down_at(1, 2), 0, WEIGHTS | FLAGS, CULL_BACK), 4, 0.25, 0.5));
	EXPECT(hits_at(trace(0, down_at(1, 2), 0, WEIGHTS | FLAGS, CULL_FRONT | FLIP), 4, 0.25,
		       0.5));
	EXPECT(misses(trace(0, down_at(1, 2), 0, WEIGHTS | FLAGS, CULL_NON_OPAQUE)));
	EXPECT(!misses(
		trace(0, down_at(1, 2), 0, WEIGHTS | FLAGS, CULL_NON_OPAQUE | FORCE_OPAQUE)));
#endif
}

#ifndef TARGET_gfx1030

#ifdef TARGET_gfx1201
#define PUSH_FOUR "ds_bvh_stack_push4_pop1_rtn_b32 %0, %1, %2, %3 offset:8"
constexpr u32 BASE_SHIFT = 15;
#else
#define PUSH_FOUR "ds_bvh_stack_rtn_b32 %0, %1, %2, %3"
constexpr u32 BASE_SHIFT = 18;
#endif

/* Each lane has a stack of 8, on which it pushes its own number with the node's. */
struct stack {
	u32 state;

	__device__ stack()
	{
		__shared__ u32 lds[32 * 8];

		state = ((u32)(u64)lds / 4 + threadIdx.x) << BASE_SHIFT;
		asm volatile("" : : "v"(lds) : "memory");
	}

	__device__ u32 step(words4 children = NONE, u32 last_visited = NONE)
	{
		u32 next;

		asm volatile(PUSH_FOUR "\ns_waitcnt 0"
			     : "=&v"(next), "+v"(state)
			     : "v"(last_visited), "v"(children)
			     : "memory");
		return next;
	}
};

/* Each call gives 4 children, of which the first is popped at once. */
__global__ void fill_and_empty(u32 pushes, u32 *popped)
{
	stack stack;

	popped += 16 * threadIdx.x;
	for (u32 i = 0; i < pushes; i++)
		*popped++ = stack.step(words4{ 0, 1, 2, 3 } * 8 + 32 * i + (threadIdx.x << 16));
	for (u32 i = pushes; i < 16; i++)
		*popped++ = stack.step();
}

CASE(everywhere, stacks_give_the_nearest_first)
{
	static const u32 fits[] = { 0, 4, 5, 6, 7, 1, 2, 3 };
	static const u32 overflows[] = { 0, 4, 8, 12, 13, 14, 15, 9, 10, 11, 5 };
	u32 *popped = pinned<u32>(16 * 32);

	fill_and_empty<<<1, 32>>>(2, popped);
	finish();
	for (u32 i = 0; i < 16 * 32; i++)
		EQUAL(popped[i], i % 16 < 8 ? 8 * fits[i % 16] + (i / 16 << 16) : LAST);
	fill_and_empty<<<1, 32>>>(4, popped);
	finish();
	for (u32 i = 0; i < 11; i++)
		EQUAL(popped[i], 8 * overflows[i]);
	/* RDNA 4 pushes the first child too, which costs it one more entry. */
	EQUAL(popped[11], BASE_SHIFT == 18 ? 8 * 6 : NONE);
	EQUAL(popped[12], NONE);
	/* On the way back from a child, only those after it are left. */
	EXPECT(on_gpu([] __device__(result & out) {
		       stack stack;

		       out.words[0] = stack.step({ 8, 16, 24, 32 }, 16);
		       out.words[1] = stack.step();
		       out.words[2] = stack.step();
	       }).starts({ 24, 32, LAST }));
}

#endif

#ifdef TARGET_gfx1201

using words10 = u32 __attribute__((ext_vector_type(10)));
using words2 = u32 __attribute__((ext_vector_type(2)));

/* With a second node, this is the dual instruction. */
result trace_wide(u32 node, ray r, u32 order, u32 features, u32 second = 0, u64 flags = 0,
		  u8 mask = 0xff)
{
	const u64 base = (u64)nodes / 8 | flags;
	const words4 words = descriptor(order, features);

	return on_gpu([=] __device__(result & out) {
		reals3 from = { r.origin[0], r.origin[1], r.origin[2] };
		reals3 to = { r.direction[0], r.direction[1], r.direction[2] };
		const words10 found =
			second ? __builtin_amdgcn_image_bvh_dual_intersect_ray(
					 base, r.extent, mask, from, to, words2{ node, second },
					 words, &from, &to)
			       : __builtin_amdgcn_image_bvh8_intersect_ray(
					 base, r.extent, mask, from, to, node, words, &from, &to);

		memcpy(out.words, &found, 10 * sizeof(u32));
		memcpy(out.words + 10, &from, 3 * sizeof(u32));
		memcpy(out.words + 13, &to, 3 * sizeof(u32));
	});
}

CASE(everywhere, two_nodes_are_tested_at_once)
{
	result both;

	put_boxes(clear_nodes(), { 5, 13, 21, 29 });
	/* These are entered at 9, 3 and 4, and the third is a triangle. */
	put_boxes(nodes + 32, { 37, 45, 48, 61 }, 3);
	put_square(nodes + 64);
	nodes[64 + 14] = 77;
	EXPECT(trace_wide(BOXES, SLANTED, SORTS, 0, 16 + BOXES)
		       .starts({ 13, 21, 5, NONE, 45, 48, 37, NONE }));
	EXPECT(trace_wide(2, SLANTED, SORTS | LEAVES_FIRST, WIDE)
		       .starts({ 48, 13, 45, 21, 5, 37, NONE, NONE }));
	both = trace_wide(32 + 1, down_at(1, 2), 0, WEIGHTS);
	EXPECT(hits_at(both, 4, 0.25, 0.5) && both.real(4) == INFINITY && both.words[8] == 77);

	/* Blocks of 17 bits with a top bit of 32: the second child is an instance, of 128 bytes. */
	put_bits(nodes + 80, 0, 29, 100);
	put_bits(nodes + 80, 29, 12, SMALL_BOXES | INSTANCE << 3 | TRIANGLE << 6 | 2 << 9);
	put_bits(nodes + 80, 56, 24, 0x848484);
	for (int i = 0; i < 24; i++) {
		const float plane = FOUR_BOXES[i / 6][i % 6];

		put_bits(nodes + 80, 80 + 18 * i, 18,
			 (u32)(fabsf(plane) * 2048) | (plane < 0) << 17);
	}
	EXPECT(trace_wide(40 + SMALL_BOXES, SLANTED, SORTS, BLOCKS)
		       .starts({ 808 + INSTANCE, 824, 800 + SMALL_BOXES, NONE }));
}

/* A grid of 4096 steps that spans 64 from (0, -32, -32). The children are the four boxes. */
void put_grid(u32 *grid, u32 *children, std::array<u32, 4> types)
{
	put(grid, { 0, -32, -32 });
	grid[3] = 0x858585 | 3 << 28;
	for (u32 i = 0; i < 4; i++, children += 3) {
		for (u32 plane = 0; plane < 6; plane++)
			put_bits(children, plane / 2 * 32 + plane % 2 * 12, 12,
				 (FOUR_BOXES[i][plane] + (plane % 3 ? 32 : 0)) * 64 - plane / 3);
		put_bits(children, 56, 8, 1 << i);
		put_bits(children, 88, 8, types[i] | 1 << 4);
	}
}

constexpr u32 AS_HIP_RT = COMPRESSED | WIDE | INSTANCES | WEIGHTS;

CASE(everywhere, compressed_boxes_are_sorted)
{
	clear_nodes()[0] = 160;
	nodes[1] = 320;
	nodes[7] = 0x7f;
	put_grid(nodes + 3, nodes + 8, { BOXES, BOXES, 9, BOXES });
	EXPECT(trace_wide(BOXES, SLANTED, SORTS, AS_HIP_RT).starts({ 181, 329, 165, NONE, NONE }));
	EXPECT(trace_wide(BOXES, SLANTED, SORTS | LEAVES_FIRST, AS_HIP_RT)
		       .starts({ 329, 181, 165 }));
	EXPECT(trace_wide(BOXES, SLANTED, SORTS, AS_HIP_RT, 0, 0, 5).starts({ 329, 165, NONE }));
	/* The boxes' space is turned by a quarter circle about z, which takes (x, y) to (-y, x). */
	nodes[7] = 22;
	EXPECT(trace_wide(BOXES, SLANTED, SORTS, AS_HIP_RT).starts({ NONE }));
	EXPECT(trace_wide(BOXES, { { 0, 0, 0 }, { 0.5, -1, -0.25 } }, SORTS, AS_HIP_RT)
		       .starts({ 181, 329, 165, NONE }));
}

CASE(everywhere, instances_move_the_ray)
{
	const ray outside = { { 5, 0, 0 }, { 2, 0.5, -0.25 } };
	result found;

	put(clear_nodes(), { 0.5, 0, 0, -2.5, 0, 1, 0, 0, 0, 0, 1, 0 });
	nodes[12] = 0x1230;
	nodes[14] = 85;
	nodes[15] = 0x0f000000 | 999;
	put_grid(nodes + 16, nodes + 20, { BOXES, BOXES, TRIANGLE, BOXES });
	found = trace_wide(INSTANCE, outside, SORTS, AS_HIP_RT | FLAGS, 0, CULL_BACK);
	EXPECT(found.words[2] == 0x1230 && found.words[3] == CULL_BACK >> 32 &&
	       found.words[6] == 999);
	EQUAL(found.words[7], 0xff050015);
	EXPECT(!memcmp(found.words + 10, &SLANTED, 6 * sizeof(float)));
	EQUAL(trace_wide(INSTANCE, outside, SORTS, INSTANCES, NONE).words[7], 85);
	found = trace_wide(INSTANCE, outside, SORTS, AS_HIP_RT, 0, 0, 0xf0);
	EXPECT(found.words[7] == NONE && !memcmp(found.words + 10, &outside, 6 * sizeof(float)));
}

/* The square's corners, of which only 12 bits differ or are not 0, as the node's second pair. */
CASE(everywhere, compressed_triangles_are_unpacked)
{
	static const float corners[4][2] = { { 0, 0 }, { 4, 0 }, { 0, 4 }, { 4, 4 } };
	u32 *node = clear_nodes();
	result found;

	/* The axes have 12, 12 and 1 bits of their own above 20 zeros, so z shares its top 11. */
	node[0] = 11 | 11 << 5 | 0 << 10 | 20 << 15 | 4 << 20 | 1 << 24 | 1 << 28;
	node[1] = 12 | 4 << 5 | 800 << 10;
	put_bits(node, 52, 11, __builtin_bit_cast(u32, 2.0f) >> 21);
	for (u32 i = 0; i < 8; i++)
		put_bits(node, 63 + 25 * (i / 2) + 12 * (i % 2), 12,
			 __builtin_bit_cast(u32, corners[i / 2][i % 2]) >> 20);
	put_bits(node, 1024 - 2 * 29, 29,
		 (0 | 1 << 4 | 2 << 8) << 17 | 1 << 16 | (1 | 3 << 4 | 2 << 8) << 3);
	put_bits(node, 800, 24, 0xabc | 1 << 16 | 2 << 20);
	put_bits(node, 800 - 14, 14, 0x54 << 6 | 3 << 2 | 2);

	found = trace_wide(1, down_at(1, 2), 0, AS_HIP_RT);
	EXPECT(found.real(0) == 4 && found.real(1) == 0.25 && found.real(2) == 0.5);
	EXPECT(found.words[3] == 0xab1 << 1 && found.real(4) == INFINITY);
	/* This is the node's last pair, but not the last of its range. */
	EXPECT(found.words[8] == (0x57 << 2 | 1) && found.words[9] == (0x56 << 2 | 1));
	/* The second triangle is not opaque, and this ray hits its back. */
	found = trace_wide(1, { { 3, 3.5, 0 }, { 0, 0, 1 } }, 0, AS_HIP_RT | FLAGS);
	EXPECT(found.real(0) == INFINITY && found.real(4) == 2 && found.real(5) == 0.625);
	EXPECT(found.real(6) == -0.25 && found.words[7] == (0xab2 << 1 | 1));
}

#define PUSH_EIGHT(name, type, options, children, last_visited) \
	({ \
		type next; \
		asm volatile("ds_bvh_stack_push8_" name " %0, %1, %2, %3 offset:8+" #options \
			     "\ns_waitcnt 0" \
			     : "=&v"(next), "+v"(stack.state) \
			     : "v"(last_visited), "v"(children) \
			     : "memory"); \
		next; \
	})
#define POP_ONE(...) PUSH_EIGHT("pop1_rtn_b32", u32, __VA_ARGS__)
#define POP_TWO(...) PUSH_EIGHT("pop2_rtn_b64", words2, __VA_ARGS__)

CASE(everywhere, wide_stacks_follow_instances_and_ranges)
{
	/* The state's top bit says that a pop has left an instance. */
	EXPECT(on_gpu([] __device__(result & out) {
		       const u32 skip_all = -7;
		       stack stack;

		       out.words[0] = POP_ONE(
			       0, (words8{ INSTANCE, 13, NONE, NONE, NONE, NONE, NONE, NONE }),
			       NONE);
		       out.words[1] = POP_ONE(0, (words8{ 1, 1, 1, 1, 1, 1, skip_all, 21 }), NONE);
		       out.words[2] = stack.state >> 31;
		       out.words[3] = stack.step();
		       out.words[4] = stack.state >> 31;
		       out.words[5] = stack.step();
	       }).starts({ INSTANCE, 21, 0, 13, 1, LAST }));
	/* A range goes on in the next pair, then in the next node, and then ends. */
	EXPECT(on_gpu([] __device__(result & out) {
		       stack stack;

		       out.words[0] = POP_ONE(512, (words8)(16 + 3), -8);
		       out.words[1] = POP_ONE(512, (words8)(16 + 8), -7);
		       out.words[2] = POP_ONE(512, (words8)32, -5);
	       }).starts({ 16 + 8, 32, LAST }));
	/* A pair of triangles fills both places, and an instance comes alone. */
	EXPECT(on_gpu([] __device__(result & out) {
		       stack stack;

		       for (int i = 0; i < 3; i++) {
			       const words8 children = { 5, 13, 17, 21, 22, NONE, NONE, NONE };
			       const words2 two = POP_TWO(256, i ? (words8)NONE : children, NONE);

			       out.words[2 * i] = two.x;
			       out.words[2 * i + 1] = two.y;
		       }
	       }).starts({ 13, 5, 16, 17, 21, NONE }));
}

#endif

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
