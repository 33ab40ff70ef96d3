/* Registers are set up as in AMDGPUUsage, "Initial Kernel Execution State". */
#include "launch.h"

/* Bits of the descriptor's properties, in the order of the registers that they ask for. */
enum {
	WANTS_SCRATCH_DESCRIPTOR,
	WANTS_PACKET_ADDRESS,
	WANTS_QUEUE_ADDRESS,
	WANTS_KERNARG_ADDRESS,
	WANTS_PACKET_ID,
	WANTS_SCRATCH_ADDRESS,
	WANTS_PRIVATE_SIZE,
	WANTS_WAVE_32 = 10
};

/* Bits of COMPUTE_PGM_RSRC2. */
enum {
	WANTS_SCRATCH_OFFSET = 0,
	WANTS_GROUP_ID = 7,
	WANTS_GROUP_INFO = 10
};

enum {
	/* Code for firmware that does not preload arguments, which other firmware skips. */
	PRELOAD_PROLOGUE = 256
};

struct extent {
	u32 grid[3];
	u32 group[3];
};

static struct extent extent_of(const struct launch *launch)
{
	const hsa_kernel_dispatch_packet_t *packet = &launch->packet;

	return (struct extent){
		{ packet->grid_size_x, packet->grid_size_y, packet->grid_size_z },
		{ packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z },
	};
}

static enum softgpu_family family_of(const struct launch *launch)
{
	return launch->gpu->profile->family;
}

u32 launch_wave_size(const struct launch *launch)
{
	return is_rdna(family_of(launch)) && flag(launch->kernel.properties, WANTS_WAVE_32) ? 32
											    : 64;
}

u32 launch_registers(const struct launch *launch)
{
	u32 granule = is_rdna(family_of(launch)) && launch_wave_size(launch) == 64 ? 4 : 8;

	return (field(launch->kernel.rsrc1, 5, 0) + 1) * granule;
}

/* Returns whether the hardware sets FLAT_SCRATCH. Otherwise the kernel's prologue does. */
static bool has_architected_scratch(const struct launch *launch)
{
	return family_of(launch) != FAMILY_CDNA2 && family_of(launch) != FAMILY_RDNA2;
}

u32 launch_lds_size(const struct launch *launch)
{
	const u32 granule = launch->gpu->profile->lds_granule;

	return DIV_ROUND_UP(launch->packet.group_segment_size, granule) * granule;
}

static u32 waves_for(const struct launch *launch, const u32 size[3])
{
	return DIV_ROUND_UP(size[0] * size[1] * size[2], launch_wave_size(launch));
}

static u32 waves_per_group(const struct launch *launch)
{
	return waves_for(launch, extent_of(launch).group);
}

static u64 groups_along(const struct extent *extent, int axis)
{
	return DIV_ROUND_UP((u64)extent->grid[axis], extent->group[axis]);
}

u64 launch_group_count(const struct launch *launch)
{
	struct extent extent = extent_of(launch);

	return groups_along(&extent, 0) * groups_along(&extent, 1) * groups_along(&extent, 2);
}

bool launch_has_scratch(const struct launch *launch)
{
	u64 needed = (u64)launch->packet.private_segment_size * launch_wave_size(launch);

	return needed <= launch->scratch.bytes_per_wave &&
	       launch->scratch.waves >= launch->gpu->profile->xccs * waves_per_group(launch);
}

u64 launch_scratch_offset(const struct launch *launch, u32 slot, u32 wave_index)
{
	return (u64)(slot * waves_per_group(launch) + wave_index) * launch->scratch.bytes_per_wave;
}

u32 launch_occupancy(const struct launch *launch)
{
	const struct softgpu_profile *profile = launch->gpu->profile;
	u32 waves = launch->cu_mask.count * profile->simds_per_cu * profile->waves_per_simd;

	if (launch->packet.private_segment_size)
		waves = MIN(waves, launch->scratch.waves);
	return waves / waves_per_group(launch);
}

/* Where there are several XCCs, the grid's groups go to them in turn. */
static u32 cu_for(const struct launch *launch, u64 group, u32 slot)
{
	u32 skip = (launch->gpu->profile->xccs > 1 ? group : slot) % launch->cu_mask.count, cu = 0;

	if (launch->cu_mask.count == launch->gpu->compute_units)
		return skip;
	while (!flag(launch->cu_mask.words[cu / 64], cu % 64) || skip--)
		cu++;
	return cu;
}

struct placement launch_place(const struct launch *launch, u64 group, u32 slot)
{
	struct extent extent = extent_of(launch);
	struct placement placement = { .slot = slot, .cu = cu_for(launch, group, slot) };

	for (int axis = 0; axis < 3; axis++) {
		u64 count = groups_along(&extent, axis);
		u32 id = group % count;

		placement.id[axis] = id;
		placement.size[axis] =
			MIN(extent.group[axis], extent.grid[axis] - id * extent.group[axis]);
		group /= count;
	}
	placement.wave_count = waves_for(launch, placement.size);
	return placement;
}

static u32 *give_pair(u32 *next, bool wanted, u64 value)
{
	if (wanted)
		store_pair(next, value);
	return wanted ? next + 2 : next;
}

/* Returns the first register after those that it has set. */
static u32 *set_user_registers(const struct launch *launch, u32 *next)
{
	const u32 *scratch = launch->scratch.descriptor;
	u32 wants = launch->kernel.properties;
	/* The runtime leaves INDEX_STRIDE, which is the size of a wave, to be filled in. */
	u32 last = scratch[3] | (launch_wave_size(launch) == 32 ? 2 : 3) << 21;

	next = give_pair(next, flag(wants, WANTS_SCRATCH_DESCRIPTOR), load_pair(scratch));
	next = give_pair(next, flag(wants, WANTS_SCRATCH_DESCRIPTOR), join(scratch[2], last));
	next = give_pair(next, flag(wants, WANTS_PACKET_ADDRESS), launch->packet_address);
	next = give_pair(next, flag(wants, WANTS_QUEUE_ADDRESS), launch->queue_address);
	next = give_pair(next, flag(wants, WANTS_KERNARG_ADDRESS),
			 (u64)launch->packet.kernarg_address);
	next = give_pair(next, flag(wants, WANTS_PACKET_ID), launch->packet_id);
	next = give_pair(next, flag(wants, WANTS_SCRATCH_ADDRESS), launch->scratch.address);
	if (flag(wants, WANTS_PRIVATE_SIZE))
		*next++ = DIV_ROUND_UP(launch->packet.private_segment_size, 4) * 4;
	return next;
}

/* AMDGPUUsage, "Preloaded Kernel Arguments". */
static void preload_arguments(const struct launch *launch, struct wave *wave, u32 *next)
{
	u32 count = field(launch->kernel.preload, 6, 0),
	    first = field(launch->kernel.preload, 15, 7);

	if (!count || is_rdna(family_of(launch)))
		return;
	wave->pc += PRELOAD_PROLOGUE;
	if (!vm_read(wave->tlb, (u64)launch->packet.kernarg_address + first * sizeof(u32), next,
		     count * sizeof(u32)))
		wave_fault(wave);
}

static void set_system_registers(const struct launch *launch, const struct placement *placement,
				 u32 index, struct wave *wave)
{
	u32 wants = launch->kernel.rsrc2, *next = &wave->s[field(wants, 5, 1)];
	u64 offset;

	if (wave->family == FAMILY_RDNA4) {
		wave->s[REG_TTMP + 7] = placement->id[1] | placement->id[2] << 16;
		wave->s[REG_TTMP + 8] = index << 25;
		wave->s[REG_TTMP + 9] = placement->id[0];
	}
	for (int axis = 0; axis < 3 && wave->family != FAMILY_RDNA4; axis++) {
		if (flag(wants, WANTS_GROUP_ID + axis))
			*next++ = placement->id[axis];
	}
	if (flag(wants, WANTS_GROUP_INFO))
		*next++ = (u32)(index == 0) << 31 | (is_rdna(wave->family) ? index << 20 : 0) |
			  placement->wave_count;
	if (!flag(wants, WANTS_SCRATCH_OFFSET))
		return;
	offset = launch_scratch_offset(launch, placement->slot, index);
	if (has_architected_scratch(launch))
		store_pair(wave_flat_scratch(wave), launch->scratch.address + offset);
	else
		*next = offset;
}

/* Packs the x, y and z of each work-item's id into one register, with ten bits for each. */
INLINE void set_item_ids(const u32 size[3], u32 first, u32 axes, vreg ids)
{
	u32 keep = (1u << 10 * MIN(axes, 3)) - 1;
	u32 x, y, z;

	if (size[1] * size[2] == 1) {
		FOR_ALL_LANES (lane)
			ids[lane] = first + lane_numbers[lane];
		return;
	}
	x = first % size[0];
	y = first / size[0] % size[1];
	z = first / size[0] / size[1];
	for (u32 lane = 0; lane < LANES; lane++) {
		ids[lane] = (x | y << 10 | z << 20) & keep;
		if (++x < size[0])
			continue;
		x = 0;
		if (++y == size[1]) {
			y = 0;
			z++;
		}
	}
}
CLONE_FOR_SIMD(set_item_ids, (const u32 size[3], u32 first, u32 axes, vreg ids),
	       (size, first, axes, ids))

/* RDNA 2 has a register for each of the three ids. */
static void unpack_item_ids(u32 axes, vreg *ids)
{
	for (u32 axis = MIN(axes, 3); axis--;) {
		FOR_ALL_LANES (lane)
			ids[axis][lane] = ids[0][lane] >> 10 * axis & 0x3ff;
	}
}

static u32 initial_mode(u32 rsrc1)
{
	return field(rsrc1, 19, 12) | flag(rsrc1, 21) << MODE_NAN_CLAMPS_TO_ZERO |
	       flag(rsrc1, 23) << MODE_IEEE | flag(rsrc1, 26) << MODE_F16_OVERFLOW;
}

/*
 * HW_ID has the wave in its lowest bits, the SIMD from bit 4, the compute unit from bit 8 and the
 * shader engine from bit 13. In RDNA's HW_ID1, the SIMD's two bits are from bit 8, a pair of
 * compute units follows them, the array is in bit 16 and the engine from bit 18.
 */
static u32 hardware_id(const struct gpu *gpu, u32 cu, u32 index)
{
	const u32 simds = gpu->profile->simds_per_cu, xccs = gpu->profile->xccs;
	const u32 engines = gpu->shader_engines / xccs, arrays = gpu->arrays_per_engine;
	const u32 unit = is_rdna(gpu->profile->family) ? cu / 2 : cu / xccs, place = unit / engines;

	if (is_rdna(gpu->profile->family))
		return index / simds | index % simds << 9 | cu % 2 << 8 | place / arrays << 10 |
		       place % arrays << 16 | unit % engines << 18;
	return index / simds | index % simds << 4 | place << 8 | unit % engines << 13;
}

void launch_wave(const struct launch *launch, const struct placement *placement, u32 index,
		 struct wave *wave)
{
	const u32 *size = placement->size;
	u32 width = launch_wave_size(launch), first = index * width;
	u32 lanes = MIN(size[0] * size[1] * size[2] - first, width);
	u32 axes = field(launch->kernel.rsrc2, 12, 11) + 1;

	wave->family = family_of(launch);
	wave->width = width;
	wave->lanes = ALL_LANES >> (LANES - width);
	wave->pc = launch->packet.kernel_object + launch->kernel.entry_offset;
	wave->state = WAVE_RUNNING;
	wave->scc = false;
	wave->hardware_id = hardware_id(launch->gpu, placement->cu, index);
	wave->xcc = placement->cu % launch->gpu->profile->xccs;
	memset(wave->inert_registers, 0, sizeof(wave->inert_registers));
	wave->gws = launch->gws;
	wave->awaits_gws = false;
	wave->lds_size = launch_lds_size(launch);
	wave_set_mode(wave, initial_mode(launch->kernel.rsrc1));
	store_pair(&wave->s[REG_EXEC], ALL_LANES >> (LANES - lanes));
	preload_arguments(launch, wave, set_user_registers(launch, wave->s));
	set_system_registers(launch, placement, index, wave);
	BEST(set_item_ids)(size, first, axes, wave->v[0]);
	if (wave->family == FAMILY_RDNA2)
		unpack_item_ids(axes, wave->v);
}
