/* Buffer resource descriptors. */
#ifndef SOFTGPU_WAVE_RESOURCE_H
#define SOFTGPU_WAVE_RESOURCE_H

#include "wave.h"

/* RDNA's OOB_SELECT. */
enum bounds {
	BOUNDS_INDEX_AND_OFFSET,
	BOUNDS_INDEX,
	BOUNDS_NONE,
	BOUNDS_RAW
};

/* The ISA, "Buffer Resource". */
struct resource {
	u64 base;
	u32 stride;
	u32 records;
	/* The bytes that stay together in a swizzled buffer, or 0 if it is not swizzled. */
	u32 swizzled;
	bool adds_lane;
	u32 index_stride;
	enum bounds bounds;
};

/* Reads the instruction's descriptor. For a vector instruction, adds SOFFSET to the base. */
INLINE struct resource resource_of(const struct wave *wave, const struct inst *inst)
{
	const u32 *words = &wave->s[inst->base];
	u32 offset =
		inst->encoding == ENC_SMEM ? 0 : wave_scalar(wave, &inst->scalar_offset, false);
	struct resource resource = {
		.base = join(words[0], field(words[1], 15, 0)) + offset,
		.stride = field(words[1], 29, 16),
		.swizzled = wave->family >= FAMILY_RDNA3 ? 2u << field(words[1], 31, 30) & ~3u
							 : 4u * flag(words[1], 31),
		.records = words[2],
		.index_stride = 8 << field(words[3], 22, 21),
		.adds_lane = flag(words[3], 23),
		.bounds = field(words[3], 29, 28),
	};

	if (!is_rdna(wave->family))
		resource.bounds = inst->indexed && resource.stride ? BOUNDS_INDEX : BOUNDS_RAW;
	/* The scalar offset counts too, whatever AMDGPUUsage says: rocBLAS relies on it. */
	if (resource.bounds == BOUNDS_RAW)
		resource.records -= MIN(offset, resource.records);
	return resource;
}

INLINE bool resource_is_scratch(const struct wave *wave, const struct inst *inst,
				const struct resource *resource)
{
	return resource->swizzled == sizeof(u32) && resource->adds_lane &&
	       resource->index_stride == wave->width && !inst->indexed;
}

/*
 * Returns how many bytes are in range from an index and an offset on (the ISA, "Range Checking").
 */
INLINE u64 resource_room(const struct resource *resource, u64 index, u64 offset)
{
	switch (resource->bounds) {
	case BOUNDS_INDEX_AND_OFFSET:
		return index < resource->records ? resource->stride - MIN(offset, resource->stride)
						 : 0;
	case BOUNDS_INDEX:
		return index < resource->records ? UINT64_MAX : 0;
	case BOUNDS_NONE:
		return resource->records ? UINT64_MAX : 0;
	default:
		return resource->records - MIN(offset, resource->records);
	}
}

#endif
