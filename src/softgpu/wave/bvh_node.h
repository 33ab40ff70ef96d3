/*
 * The formats of the nodes of a bounding volume hierarchy. The ISA does not have them, so they are
 * as AMD's GPURT and HIP RT write them.
 */
#ifndef SOFTGPU_WAVE_BVH_NODE_H
#define SOFTGPU_WAVE_BVH_NODE_H

#include "ray.h"

enum {
	NODE_WORDS = 32
};

struct triangle {
	f32 vertices[9];
	bool opaque, double_sided, flipped;
	/* The node stands for a shape that the kernel tests itself. */
	bool procedural;
	u32 geometry;
	/* These three are in plain nodes only. The first two say whose weights are returned. */
	u8 first_weight, second_weight;
	u32 id;
	/* This is in compressed nodes only. */
	u32 primitive;
};

/* Each of these has four boxes: in f32 and 128 bytes, or in 64 bytes as f16 or as RDNA 4's blocks.
 */
void bvh_read_boxes(const u32 *words, struct box out[static 4]);
void bvh_read_half_boxes(const u32 *words, struct box out[static 4]);
void bvh_read_block_boxes(const u32 *words, struct box out[static 4]);

/* Reads one of the up to four triangles that share the five vertices of a node of 64 bytes. */
struct triangle bvh_read_triangle(const u32 *words, u32 index);

/* The rest are RDNA 4's compressed formats, of 128 bytes. */

struct quantized_boxes {
	struct box boxes[8];
	bool keeps_order;
	/* The boxes' orientation, as ray_rotate takes it. */
	u32 rotation;
};

void bvh_read_quantized_boxes(const u32 *words, struct quantized_boxes *out);
/* An instance node has up to four boxes after its transformation. */
void bvh_read_instance_boxes(const u32 *words, struct quantized_boxes *out);

struct triangle_pair {
	struct triangle triangles[2];
	bool has_second;
	/* Where the range of triangles goes on. */
	enum {
		IN_NEXT_PAIR = 0,
		IN_NEXT_NODE = 1,
		RANGE_ENDS = 3
	} continuation;
};

void bvh_read_pair(const u32 *words, u32 index, struct triangle_pair *out);

#endif
