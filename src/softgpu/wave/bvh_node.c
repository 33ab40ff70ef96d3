#include "bvh_node.h"

#include <float.h>

#include "fp_small.h"

/* Reads up to 32 bits. Those beyond the node are 0. */
static u32 bits_at(const u32 *words, u32 first, u32 count)
{
	const u32 index = first / 32;
	const u64 pair = join(index < NODE_WORDS ? words[index] : 0,
			      index + 1 < NODE_WORDS ? words[index + 1] : 0);

	return pair >> first % 32 & ones(count);
}

/* Returns one of the box's six planes, of which the three low ones come first. */
static f32 *plane_of(struct box *box, u32 index)
{
	return index < 3 ? &box->low[index] : &box->high[index - 3];
}

void bvh_read_boxes(const u32 *words, struct box out[static 4])
{
	for (u32 i = 0; i < 4; i++) {
		out[i] = (struct box){ .child = words[i], .contents = words[28] >> 8 * i };
		for (u32 plane = 0; plane < 6; plane++)
			*plane_of(&out[i], plane) = as_f32(words[4 + 6 * i + plane]);
	}
}

void bvh_read_half_boxes(const u32 *words, struct box out[static 4])
{
	for (u32 i = 0; i < 4; i++) {
		out[i] = (struct box){ .child = words[i] };
		for (u32 plane = 0; plane < 6; plane++)
			*plane_of(&out[i], plane) =
				from_half(bits_at(words, 128 + 16 * (6 * i + plane), 16));
	}
}

/*
 * A block has a sign and 17 bits, the top one of which has the weight of the axis's exponent. The
 * bits that it lacks are ones if that makes the box larger.
 */
static f32 widen_block(u32 block, u32 exponent, bool is_high)
{
	const bool negative = flag(block, 17);
	const f32 least = ldexpf(field(block, 16, 0), (int)exponent - 127 - 16);
	const f32 most = nextafterf(ldexpf(field(block, 16, 0) + 1, (int)exponent - 127 - 16), 0);
	const f32 size = is_high != negative && !isinf(least) ? most : least;

	return negative ? -size : size;
}

/* The children follow each other in memory. Type 2 is none, and type 3 has 128 bytes. */
void bvh_read_block_boxes(const u32 *words, struct box out[static 4])
{
	u32 next = field(words[0], 28, 0) << 3;

	for (u32 i = 0; i < 4; i++) {
		const u32 type = bits_at(words, 29 + 3 * i, 3);

		out[i] = (struct box){ .child = type == 2 ? NO_NODE : next | type,
				       .contents = bits_at(words, 41 + 4 * i, i == 3 ? 3 : 4) };
		next += type == 3 || type == NODE_INSTANCE ? 16 : 8;
		for (u32 plane = 0; plane < 6; plane++)
			*plane_of(&out[i], plane) =
				widen_block(bits_at(words, 80 + 18 * (6 * i + plane), 18),
					    bits_at(words, 56 + 8 * (plane % 3), 8), plane >= 3);
	}
}

struct triangle bvh_read_triangle(const u32 *words, u32 index)
{
	static const u8 corners[4][3] = { { 0, 1, 2 }, { 1, 3, 2 }, { 2, 3, 4 }, { 2, 4, 0 } };
	const u32 flags = words[15] >> 8 * index;
	struct triangle triangle = {
		.first_weight = field(flags, 1, 0),
		.second_weight = field(flags, 3, 2),
		.double_sided = flag(flags, 4),
		.flipped = flag(flags, 5),
		.procedural = flag(flags, 6),
		.opaque = flag(flags, 7),
		.geometry = words[14],
		.id = words[15],
	};

	for (u32 i = 0; i < 9; i++)
		triangle.vertices[i] = as_f32(words[3 * corners[index][i / 3] + i % 3]);
	return triangle;
}

static f32 dequantize(u32 origin, u32 exponent, u32 steps)
{
	const f32 offset = ldexpf(steps, (int)exponent - 127 - 12);

	return as_f32(origin) + (offset < FLT_MIN ? 0 : offset);
}

/*
 * The grid is an origin and a word with three exponents. Each child has three words. Nodes of boxes
 * follow each other from one offset, and all others from another.
 */
static void read_children(const u32 *grid, const u32 *children, u32 count, u32 next[2],
			  struct quantized_boxes *out)
{
	out->keeps_order = flag(grid[3], 24);
	for (size_t i = 0; i < ARRAY_SIZE(out->boxes); i++)
		out->boxes[i] = (struct box){ .child = NO_NODE };
	for (struct box *box = out->boxes; box < out->boxes + count; box++, children += 3) {
		const u32 type = field(children[2], 27, 24);

		box->child = next[type != NODE_BOXES] | type;
		next[type != NODE_BOXES] += field(children[2], 31, 28) << 4;
		box->contents = field(children[0], 27, 24);
		box->instance_mask = children[1] >> 24;
		for (u32 plane = 0; plane < 6; plane++)
			*plane_of(box, plane) = dequantize(
				grid[plane % 3], (u8)(grid[3] >> 8 * (plane % 3)),
				(children[plane / 2] >> 12 * (plane % 2) & 0xfff) + plane / 3);
	}
}

void bvh_read_quantized_boxes(const u32 *words, struct quantized_boxes *out)
{
	read_children(&words[3], &words[8], field(words[6], 30, 28) + 1,
		      (u32[]){ words[0], words[1] }, out);
	out->rotation = field(words[7], 6, 0);
}

void bvh_read_instance_boxes(const u32 *words, struct quantized_boxes *out)
{
	read_children(&words[16], &words[20], field(words[19], 29, 28) + 1, (u32[]){ 0, 0 }, out);
	out->rotation = UINT32_MAX;
}

/*
 * After a header of 52 bits come the top bits that all vertices share on each axis, and then each
 * vertex's own. The lowest bits may be left out, if they are 0 in all.
 */
static void read_vertex(const u32 *words, u32 index, f32 out[3])
{
	const u32 zeros = field(words[0], 19, 15);
	u32 own[3], shared[3], next_shared = 52, next_own = 52;

	for (u32 axis = 0; axis < 3; axis++) {
		own[axis] = bits_at(words, 5 * axis, 5) + 1;
		shared[axis] = 32 - MIN(zeros + own[axis], 32);
		next_own += shared[axis] + index * own[axis];
	}
	for (u32 axis = 0; axis < 3; axis++) {
		out[axis] = as_f32((u64)bits_at(words, next_shared, shared[axis])
					   << (32 - shared[axis]) |
				   bits_at(words, next_own, own[axis]) << zeros);
		next_shared += shared[axis];
		next_own += own[axis];
	}
}

/*
 * The first triangle's indices are whole, and meet at a midpoint. Those of the others replace their
 * lowest bits, and follow upward for primitives and downward for geometries.
 */
static void read_indices(const u32 *words, u32 index, struct triangle *out)
{
	const u32 middle = field(words[1], 19, 10);
	const u32 first_bits[2] = { field(words[1], 4, 0), 2 * field(words[0], 23, 20) };
	const u32 other_bits[2] = { field(words[1], 9, 5), 2 * field(words[0], 27, 24) };

	out->primitive = bits_at(words, middle, first_bits[0]);
	out->geometry = bits_at(words, middle - first_bits[1], first_bits[1]);
	if (!index)
		return;
	out->primitive =
		(out->primitive & ~ones(other_bits[0])) |
		bits_at(words, middle + first_bits[0] + (index - 1) * other_bits[0], other_bits[0]);
	out->geometry =
		(out->geometry & ~ones(other_bits[1])) |
		bits_at(words, middle - first_bits[1] - index * other_bits[1], other_bits[1]);
}

/* The pairs' descriptors have 29 bits, and are stacked down from the node's end. */
void bvh_read_pair(const u32 *words, u32 index, struct triangle_pair *out)
{
	const u32 descriptor = bits_at(words, 32 * NODE_WORDS - 29 * (index + 1), 29);

	for (u32 i = 0; i < 2; i++) {
		const u32 half = descriptor >> (i ? 1 : 15);
		struct triangle *triangle = &out->triangles[i];

		*triangle = (struct triangle){ .double_sided = flag(half, 0),
					       .opaque = flag(half, 1),
					       .procedural = field(half, 9, 2) == 0xff };
		for (size_t corner = 0; corner < 3; corner++)
			read_vertex(words, half >> (2 + 4 * corner) & 15,
				    &triangle->vertices[3 * corner]);
		read_indices(words, 2 * index + i, triangle);
	}
	out->has_second = field(descriptor, 14, 3);
	out->continuation = flag(descriptor, 0)		       ? RANGE_ENDS
			    : index == field(words[0], 30, 28) ? IN_NEXT_NODE
							       : IN_NEXT_PAIR;
}
