/*
 * The tests of a ray against boxes and triangles. AMD's GPURT, which emulates the instructions in
 * IntersectCommon.hlsl, is the source of what the ISA leaves open.
 */
#ifndef SOFTGPU_WAVE_RAY_H
#define SOFTGPU_WAVE_RAY_H

#include "softgpu/types.h"

/* A pointer to a node counts units of 8 bytes, and has the node's type in its lowest bits. */
#define NO_NODE UINT32_MAX

enum node_type {
	/* The types from 0 to this one are triangles, unless an instruction says otherwise. */
	NODE_LAST_TRIANGLE = 3,
	NODE_SMALL_BOXES,
	NODE_BOXES,
	NODE_INSTANCE,
	NODE_USER
};

INLINE enum node_type node_type(u64 pointer)
{
	return pointer % 8;
}

struct ray {
	f32 extent;
	f32 origin[3];
	f32 direction[3];
	f32 inverse[3];
};

/* A child of a node of boxes. */
struct box {
	u32 child;
	f32 low[3], high[3];
	/* What the child's subtree has, as a set of enum box_contents. */
	u8 contents;
	u8 instance_mask;
};

enum box_contents {
	ONLY_OPAQUE = 1,
	ONLY_NON_OPAQUE = 2,
	ONLY_TRIANGLES = 4,
	ONLY_PROCEDURAL = 8
};

struct box_rules {
	/* How many units in the last place the far end of the ray's part in a box grows by. */
	u32 growth;
	bool sorts;
	enum {
		CLOSEST_FIRST,
		LARGEST_FIRST,
		CLOSEST_MIDPOINT_FIRST
	} order;
	/* Children whose type is less than this come before the others. */
	u32 leaf_types;
};

/* Gives the children of the 4 or 8 boxes that the ray hits, and NO_NODE for the others. */
void ray_test_boxes(const struct ray *ray, const struct box *boxes, u32 count,
		    const struct box_rules *rules, u32 *out_children);

/* The distance and the vertices' weights have a common divisor, which is positive for a front face.
 */
struct triangle_hit {
	f32 distance;
	f32 divisor;
	f32 weights[3];
};

/* A hit may lie beyond the ray's extent. */
bool ray_test_triangle(const struct ray *ray, const f32 vertices[9], struct triangle_hit *out);

/* Sets the inverse of the direction. */
void ray_invert(struct ray *ray);
/* Each of the matrix's three rows has four elements, of which the last is a translation. */
void ray_transform(struct ray *ray, const f32 matrix[12]);
/* Applies one of the rotations that RDNA 4 has for oriented boxes. Other numbers stand for none. */
void ray_rotate(struct ray *ray, u32 number);

#endif
