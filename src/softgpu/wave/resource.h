/* The descriptor of a buffer. */
#ifndef SOFTGPU_WAVE_RESOURCE_H
#define SOFTGPU_WAVE_RESOURCE_H

#include "inst.h"

/* The ISA, "Buffer Resource". */
struct resource {
	u64 base;
	u32 stride;
	u32 records;
	bool swizzled;
	bool adds_lane;
	u32 index_stride;
};

INLINE struct resource resource_at(const u32 *words)
{
	return (struct resource){
		.base = join(words[0], field(words[1], 15, 0)),
		.stride = field(words[1], 29, 16),
		.swizzled = flag(words[1], 31),
		.records = words[2],
		.index_stride = 8 << field(words[3], 22, 21),
		.adds_lane = flag(words[3], 23),
	};
}

/* How many bytes an access may move from that place (the ISA, "Range Checking"). */
INLINE u64 resource_room(const struct resource *resource, const struct inst *inst, u64 index,
			 u64 offset)
{
	if (inst->indexed && resource->stride)
		return index < resource->records ? UINT64_MAX : 0;
	return offset < resource->records ? resource->records - offset : 0;
}

#endif
