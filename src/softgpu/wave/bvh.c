#include "bvh.h"

#include "bvh_node.h"
#include "fp_small.h"
#include "wave.h"

/* The bits of the descriptor's last word. RDNA 2 has only the last two, and RDNA 3 three. */
enum {
	COMPRESSED = 19,
	BLOCK_BOXES,
	SORTS_EIGHT,
	HAS_INSTANCES,
	HAS_POINTER_FLAGS,
	RETURNS_WEIGHTS,
	TYPE_BVH = 8
};

/* The ray's flags, which are the top bits of a pointer. */
enum {
	FORCE_OPAQUE = 54,
	FORCE_NON_OPAQUE,
	NO_FACE_CULLING,
	FLIP_FACES,
	CULL_BACK_FACES,
	CULL_FRONT_FACES,
	CULL_OPAQUE,
	CULL_NON_OPAQUE,
	SKIP_TRIANGLES,
	SKIP_PROCEDURAL
};

#define POINTER_FLAGS (UINT64_MAX << FORCE_OPAQUE)
#define SIGN 0x80000000u

/* One lane's work. */
struct query {
	struct wave *wave;
	const u32 *descriptor;
	u32 features;
	struct box_rules rules;
	bool is_wide;
	/* What the nodes' pointers are added to, and its flags if the descriptor has them count. */
	u64 base, flags;
	u32 nodes[2];
	u32 instance_mask;
	struct ray ray;
	/* Four dwords for each of two nodes or triangles, and then one more for each. */
	u32 results[10];
};

/* Returns false if the node is beyond the hierarchy's end, or if the wave has faulted. */
static bool fetch(const struct query *query, u32 node, u32 bytes, u32 words[static NODE_WORDS])
{
	const u32 *descriptor = query->descriptor;
	const u64 unit = (query->base & ~POINTER_FLAGS) + node, index = unit / 8 & ones(42);
	const u64 start = join(descriptor[0], field(descriptor[1], 7, 0)) << 8;

	memset(words, 0, NODE_WORDS * sizeof(u32));
	if (descriptor[3] >> 28 != TYPE_BVH ||
	    index > join(descriptor[2], field(descriptor[3], 9, 0)))
		return false;
	if (vm_read(query->wave->tlb, start + 64 * index, words, bytes))
		return true;
	wave_fault(query->wave);
	return false;
}

/* The flags from CULL_OPAQUE up are in the order of enum box_contents. */
static bool is_culled(u64 flags, u32 contents)
{
	if (flag(flags, FORCE_OPAQUE))
		contents = (contents | ONLY_OPAQUE) & ~ONLY_NON_OPAQUE;
	else if (flag(flags, FORCE_NON_OPAQUE))
		contents = (contents | ONLY_NON_OPAQUE) & ~ONLY_OPAQUE;
	return contents & flags >> CULL_OPAQUE;
}

static void test_boxes(const struct query *query, struct box *boxes, u32 count, u32 *out)
{
	for (u32 i = 0; i < count; i++) {
		if (is_culled(query->flags, boxes[i].contents))
			boxes[i].child = NO_NODE;
	}
	if (count == 8 && flag(query->features, SORTS_EIGHT)) {
		ray_test_boxes(&query->ray, boxes, count, &query->rules, out);
		return;
	}
	for (u32 i = 0; i < count; i += 4)
		ray_test_boxes(&query->ray, boxes + i, 4, &query->rules, out + i);
}

static void test_quantized_boxes(struct query query, struct quantized_boxes *node, u32 *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(node->boxes); i++) {
		if (!(node->boxes[i].instance_mask & query.instance_mask))
			node->boxes[i].child = NO_NODE;
	}
	query.rules.sorts &= !node->keeps_order;
	ray_rotate(&query.ray, node->rotation);
	test_boxes(&query, node->boxes, ARRAY_SIZE(node->boxes), out);
}

static void fetch_boxes(const struct query *query, u32 node, struct box out[static 4])
{
	const bool is_small = node_type(node) == NODE_SMALL_BOXES;
	u32 words[NODE_WORDS];

	if (!fetch(query, node, is_small ? 64 : 128, words))
		out[0] = out[1] = out[2] = out[3] = (struct box){ .child = NO_NODE };
	else if (!is_small)
		bvh_read_boxes(words, out);
	else if (flag(query->features, BLOCK_BOXES))
		bvh_read_block_boxes(words, out);
	else
		bvh_read_half_boxes(words, out);
}

/*
 * Returns whether the triangle is hit and not culled. A miss is at an infinite distance, and a
 * procedural shape is hit at once. In `marks`, the sign bits that go into the two weights say
 * whether the kernel has more to do: for a procedural shape, and for one that is not opaque.
 */
static bool test_triangle(const struct query *query, const struct triangle *triangle,
			  struct triangle_hit *out, u32 marks[2])
{
	const bool has_flags = flag(query->features, HAS_POINTER_FLAGS);
	const bool procedural = triangle->procedural && query->is_wide;
	const u64 flags = query->flags;
	const bool opaque =
		flag(flags, FORCE_OPAQUE) || (triangle->opaque && !flag(flags, FORCE_NON_OPAQUE));
	bool hits = procedural || ray_test_triangle(&query->ray, triangle->vertices, out);

	if (procedural) {
		*out = (struct triangle_hit){ 0, 1, { 1, 1, 1 } };
	} else if (flag(flags, FLIP_FACES) != (has_flags && triangle->flipped)) {
		*out = (struct triangle_hit){ -out->distance,
					      -out->divisor,
					      { -out->weights[0], -out->weights[1],
						-out->weights[2] } };
	}
	if (!procedural && !triangle->double_sided && !flag(flags, NO_FACE_CULLING))
		hits &= !flag(flags, out->divisor > 0 ? CULL_FRONT_FACES : CULL_BACK_FACES);
	hits &= !is_culled(flags, (opaque ? ONLY_OPAQUE : ONLY_NON_OPAQUE) |
					  (procedural ? ONLY_PROCEDURAL : ONLY_TRIANGLES));
	if (!hits)
		*out = (struct triangle_hit){ INFINITY, 1, { 0 } };
	marks[0] = procedural ? SIGN : 0;
	marks[1] = has_flags && !opaque ? SIGN : 0;
	return hits;
}

static void test_plain_triangle(struct query *query, u32 slot)
{
	u32 words[NODE_WORDS], marks[2], *out = &query->results[4 * (size_t)slot];
	struct triangle triangle;
	struct triangle_hit hit;

	if (!fetch(query, query->nodes[slot], 64, words))
		return;
	triangle = bvh_read_triangle(words, node_type(query->nodes[slot]));
	triangle.procedural &= flag(query->features, HAS_POINTER_FLAGS);
	out[3] = test_triangle(query, &triangle, &hit, marks);
	out[2] = triangle.id;
	out[1] = bits_of_f32(hit.divisor);
	out[0] = bits_of_f32(hit.distance);
	query->results[8 + slot] = triangle.geometry;
	for (u32 i = 0; i < 2 && flag(query->features, RETURNS_WEIGHTS); i++) {
		out[2 + i] = bits_of_f32(
			hit.weights[(i ? triangle.second_weight : triangle.first_weight) % 3]);
		if (query->is_wide && flag(query->features, HAS_POINTER_FLAGS))
			out[2 + i] = (out[2 + i] & ~SIGN) | marks[i];
	}
}

/* Here the hardware divides, and returns each triangle's index and whether its back was hit. */
static void test_pair(struct query *query, const u32 *words, u32 index)
{
	struct triangle_pair pair;

	bvh_read_pair(words, index, &pair);
	for (size_t slot = 0; slot < 2; slot++) {
		const struct triangle *triangle = &pair.triangles[slot];
		struct triangle_hit hit = { INFINITY, 1, { 1, 1, 1 } };
		u32 marks[2] = { 0 }, *out = &query->results[4 * slot];
		const bool exists = !slot || pair.has_second;

		if (exists)
			test_triangle(query, triangle, &hit, marks);
		out[0] = bits_of_f32(hit.distance / hit.divisor);
		for (u32 i = 0; i < 2; i++)
			out[1 + i] =
				bits_of_f32(fabsf(hit.weights[1 + i] / hit.divisor)) | marks[i];
		out[3] = exists ? triangle->primitive << 1 | (hit.divisor < 0) : 0;
		query->results[8 + slot] = triangle->geometry << 2 | pair.continuation;
	}
}

/*
 * An instance has a matrix, the base of another hierarchy, its root, and a word with a mask above
 * 24 bits for the kernel. Unless it is culled, the ray is moved into that hierarchy's space. In a
 * compressed one, the ray is tested against boxes too, and their pointers take a byte each.
 */
static void enter_instance(struct query *query, const u32 *words, bool compressed)
{
	const u64 forced = 3ull << FORCE_OPAQUE, base = load_pair(&words[12]);
	const u32 contents = flag(base, SKIP_TRIANGLES) ? ONLY_PROCEDURAL : ONLY_TRIANGLES;
	struct quantized_boxes node;
	u32 children[8];
	f32 matrix[12];

	store_pair(&query->results[2],
		   (query->flags & forced ? base & ~forced : base) | query->flags);
	query->results[6] = field(words[15], 23, 0);
	if (!(words[15] >> 24 & query->instance_mask) ||
	    is_culled(query->flags & ones(2) << SKIP_TRIANGLES, contents))
		return;
	memcpy(matrix, words, sizeof(matrix));
	ray_transform(&query->ray, matrix);
	query->results[7] = words[14];
	if (!compressed)
		return;
	bvh_read_instance_boxes(words, &node);
	query->flags = 0;
	test_quantized_boxes(*query, &node, children);
	for (u32 i = 0; i < 4; i++)
		query->results[7] = query->results[7] >> 8 | children[i] << 24;
}

/* A type has four bits here, and the highest tells the last four pairs of triangles from the first.
 */
static void test_compressed_node(struct query *query)
{
	const u32 node = query->nodes[0], type = node_type(node);
	struct quantized_boxes boxes;
	u32 words[NODE_WORDS];

	if (type == NODE_SMALL_BOXES || type == NODE_USER ||
	    (type == NODE_INSTANCE && !flag(query->features, HAS_INSTANCES)) ||
	    !fetch(query, node & ~15u, sizeof(words), words))
		return;
	if (type == NODE_INSTANCE) {
		enter_instance(query, words, true);
	} else if (type == NODE_BOXES) {
		bvh_read_quantized_boxes(words, &boxes);
		test_quantized_boxes(*query, &boxes, query->results);
	} else {
		test_pair(query, words, type | flag(node, 3) << 2);
	}
}

static bool has_boxes(u32 node)
{
	return node_type(node) == NODE_BOXES || node_type(node) == NODE_SMALL_BOXES;
}

static void test_plain_nodes(struct query *query)
{
	const bool both = has_boxes(query->nodes[0]) && has_boxes(query->nodes[1]);
	u32 words[NODE_WORDS];
	struct box boxes[8];

	if (query->is_wide && flag(query->features, HAS_INSTANCES) &&
	    node_type(query->nodes[0]) == NODE_INSTANCE) {
		if (node_type(query->nodes[1]) != NODE_INSTANCE &&
		    fetch(query, query->nodes[0], 64, words))
			enter_instance(query, words, false);
		return;
	}
	for (size_t slot = 0; slot < 2; slot++) {
		if (node_type(query->nodes[slot]) <= NODE_LAST_TRIANGLE)
			test_plain_triangle(query, slot);
		if (!has_boxes(query->nodes[slot]))
			continue;
		fetch_boxes(query, query->nodes[slot], &boxes[4 * slot]);
		if (!both)
			test_boxes(query, &boxes[4 * slot], 4, &query->results[4 * slot]);
	}
	if (both)
		test_boxes(query, boxes, 8, query->results);
}

/* Without compression, types 1, 2 and 3 of image_bvh8_intersect_ray each stand for two nodes. */
static void split_node(struct query *query)
{
	const u32 type = node_type(query->nodes[0]), start = query->nodes[0] - type;

	query->rules.leaf_types /= 2;
	if (type < 1 || type > 3)
		return;
	query->nodes[0] = start + (type == 1 ? 0 : type == 2 ? NODE_BOXES : NODE_SMALL_BOXES);
	query->nodes[1] = query->nodes[0] + (type == 1 ? 1 : type == 2 ? 16 : 8);
	if (type == 3)
		query->features |= 1u << BLOCK_BOXES;
}

/* With A16, a direction and its inverse take three registers, in one of two orders. */
static void read_directions(const struct inst *inst, const u32 *words, struct ray *ray)
{
	f32 values[6];

	for (u32 i = 0; i < 6; i++) {
		const u32 half = inst->interleaved ? 2 * (i % 3) + i / 3 : i;

		values[i] = inst->src[0].type == TYPE_f16x2
				    ? from_half((u16)(words[half / 2] >> 16 * (half % 2)))
				    : as_f32(words[i]);
	}
	memcpy(ray->direction, values, sizeof(ray->direction));
	memcpy(ray->inverse, values + 3, sizeof(ray->inverse));
}

static void read_operands(const struct inst *inst, u32 lane, struct query *query)
{
	u32 words[ARRAY_SIZE(inst->coordinates)];
	const u32 *next = words + 1;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = query->wave->v[inst->coordinates[i]][lane];
	query->base = join(words[0], inst->id == OP_image_bvh_intersect_ray ? 0 : *next++);
	query->flags = flag(query->features, HAS_POINTER_FLAGS) ? query->base & POINTER_FLAGS : 0;
	query->ray.extent = as_f32(*next++);
	query->instance_mask = query->is_wide ? (u8)*next++ : 0;
	memcpy(query->ray.origin, next, sizeof(query->ray.origin));
	read_directions(inst, next + 3, &query->ray);
	query->nodes[0] = query->is_wide ? next[6] : node_type(query->base);
	query->nodes[1] = inst->id == OP_image_bvh_dual_intersect_ray ? next[7] : NO_NODE;
	query->base -= node_type(query->base);
	if (query->is_wide)
		ray_invert(&query->ray);
}

static struct query read_descriptor(struct wave *wave, const struct inst *inst)
{
	const u32 *words = &wave->s[inst->base];
	const u32 first_feature = wave->family == FAMILY_RDNA4	 ? COMPRESSED
				  : wave->family == FAMILY_RDNA2 ? RETURNS_WEIGHTS
								 : HAS_POINTER_FLAGS;

	return (struct query){
		.wave = wave,
		.descriptor = words,
		.features = words[3] >> first_feature << first_feature,
		.is_wide = bvh_is_wide(inst),
		.rules = { .growth = field(words[1], 30, 23),
			   .sorts = flag(words[1], 31),
			   .order = wave->family == FAMILY_RDNA2 ? 0 : field(words[1], 22, 21),
			   .leaf_types = wave->family == FAMILY_RDNA4 && flag(words[1], 20)
						 ? NODE_LAST_TRIANGLE + 1
						 : 0 },
	};
}

void bvh_intersect(struct wave *wave, const struct inst *inst)
{
	const struct query common = read_descriptor(wave, inst);
	const bool is_eight = inst->id == OP_image_bvh8_intersect_ray;

	FOR_LANES_IN (lane, wave_exec(wave)) {
		struct query query = common;

		read_operands(inst, lane, &query);
		memset(query.results, 0xff, sizeof(query.results));
		if (is_eight && flag(query.features, COMPRESSED)) {
			test_compressed_node(&query);
		} else {
			if (is_eight)
				split_node(&query);
			test_plain_nodes(&query);
		}
		for (u32 axis = 0; axis < 3 && query.is_wide; axis++) {
			wave->v[inst->coordinates[4 + axis]][lane] =
				bits_of_f32(query.ray.origin[axis]);
			wave->v[inst->coordinates[7 + axis]][lane] =
				bits_of_f32(query.ray.direction[axis]);
		}
		for (u32 i = 0; i < (query.is_wide ? 10 : 4); i++)
			wave->v[inst->dst + i][lane] = query.results[i];
	}
}
