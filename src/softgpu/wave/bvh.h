/* Ray tracing: the instructions that walk a bounding volume hierarchy (the RDNA 4 ISA, 10.9). */
#ifndef SOFTGPU_WAVE_BVH_H
#define SOFTGPU_WAVE_BVH_H

#include "inst.h"

/* Tests each lane's ray against one node, or against two. */
inst_handler bvh_intersect;
/* Pushes the children that were hit on each lane's short stack in LDS, and pops the next. */
inst_handler bvh_stack;

/* RDNA 4's two instructions for eight boxes give ten dwords, and may change the ray. */
INLINE bool bvh_is_wide(const struct inst *inst)
{
	return inst->id == OP_image_bvh_dual_intersect_ray ||
	       inst->id == OP_image_bvh8_intersect_ray;
}

#endif
