/* The description of a dispatch, and the initial state of its waves. */
#ifndef SOFTGPU_WAVE_LAUNCH_H
#define SOFTGPU_WAVE_LAUNCH_H

#include <hsa/hsa.h>

#include "wave.h"

enum {
	MAX_GROUP_SIZE = 1024,
	MAX_LDS_SIZE = 160 << 10
};

/* AMDGPUUsage, "Kernel Descriptor". */
struct kernel_descriptor {
	u32 group_segment_size;
	u32 private_segment_size;
	u32 kernarg_size;
	u32 reserved_0;
	i64 entry_offset;
	u32 reserved_1[5];
	u32 rsrc3;
	u32 rsrc1;
	u32 rsrc2;
	u16 properties;
	u16 preload;
	u32 reserved_2;
};
_Static_assert(sizeof(struct kernel_descriptor) == 64, "a kernel descriptor has 64 bytes");

/* The memory that the runtime has given a queue for its waves' private segments. */
struct scratch {
	u32 descriptor[4];
	u64 address;
	u32 waves;
	u32 bytes_per_wave;
};

/* A set of compute units. As in the driver, consecutive ones are on different XCCs. */
struct cu_mask {
	u32 count;
	u64 words[MAX_COMPUTE_UNITS / 64];
};

struct launch {
	const struct gpu *gpu;
	struct kernel_descriptor kernel;
	hsa_kernel_dispatch_packet_t packet;
	u64 packet_address;
	u64 packet_id;
	u64 queue_address;
	struct scratch scratch;
	/* NULL unless the queue is cooperative. */
	struct gws *gws;
	/* The compute units that the queue may use. */
	struct cu_mask cu_mask;
};

/* A workgroup's place in the grid. Groups at the grid's far edges may be smaller than the rest. */
struct placement {
	u32 id[3];
	u32 size[3];
	u32 wave_count;
	/* Its index among the resident groups, which selects its part of the scratch memory. */
	u32 slot;
	u32 cu;
	u32 xcc;
	/* The part of HW_ID that all its waves have. */
	u32 hardware_id;
};

u64 launch_group_count(const struct launch *launch);

/* These return the wave size, and the number of vector registers that the kernel asks for. */
u32 launch_wave_size(const struct launch *launch);
u32 launch_registers(const struct launch *launch);

/* The LDS that each group gets, which may be more than it asks for. */
u32 launch_lds_size(const struct launch *launch);

/* Whether the scratch memory is enough for at least one group on each XCC. */
bool launch_has_scratch(const struct launch *launch);

/* Where the stacks of a wave begin in the scratch memory. */
u64 launch_scratch_offset(const struct launch *launch, u32 slot, u32 wave_index);

/* How many groups can be resident at once. */
u32 launch_occupancy(const struct launch *launch);

struct placement launch_place(const struct launch *launch, u64 group, u32 slot);

/* Moves a placement on to the grid's next group. Returns false if that has another size. */
bool launch_place_next(const struct launch *launch, struct placement *placement, u64 group);

/* What a wave starts with that is the same in every group of one size. */
struct wave_start {
	u64 pc, exec;
	u32 mode;
	/* The runtime's arguments take up to 32 registers. */
	u32 user_registers[32];
	vreg item_ids;
};

/*
 * Initialises one wave of a group, and fills in `start`. wave->tlb must be set, and the wave may
 * stop with a fault.
 */
void launch_wave(const struct launch *launch, const struct placement *placement, u32 index,
		 struct wave *wave, struct wave_start *start);

/* Does the same for a wave that has ended, and whose next group has the same size. */
void launch_wave_again(const struct launch *launch, const struct placement *placement,
		       struct wave *wave, const struct wave_start *start);

#endif
