/* Registers are set up as in AMDGPUUsage, "Initial Kernel Execution State". */
#include "launch.h"

#include "vreg.h"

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

/* The grid's groups go to the compute units in turn, and so to the XCCs. */
static u32 cu_for(const struct launch *launch, u64 group)
{
	u32 skip = group % launch->cu_mask.count, cu = 0;

	if (launch->cu_mask.count == launch->gpu->compute_units)
		return skip;
	while (!flag(launch->cu_mask.words[cu / 64], cu % 64) || skip--)
		cu++;
	return cu;
}

/*
 * HW_ID has the wave in its lowest bits, the SIMD from bit 4, the compute unit from bit 8 and the
 * shader engine from bit 13. In RDNA's HW_ID1, the SIMD's two bits are from bit 8, a pair of
 * compute units follows them, the array is in bit 16 and the engine from bit 18.
 */
static u32 hardware_id_of_cu(const struct gpu *gpu, u32 cu)
{
	const u32 xccs = gpu->profile->xccs;
	const u32 engines = gpu->shader_engines / xccs, arrays = gpu->arrays_per_engine;
	const u32 unit = is_rdna(gpu->profile->family) ? cu / 2 : cu / xccs, place = unit / engines;

	if (is_rdna(gpu->profile->family))
		return cu % 2 << 8 | place / arrays << 10 | place % arrays << 16 |
		       unit % engines << 18;
	return place << 8 | unit % engines << 13;
}

/* A compute unit has four SIMDs on CDNA, and two on RDNA. */
static u32 hardware_id_of_wave(const struct wave *wave)
{
	const u32 index = wave->index;

	return is_rdna(wave->family) ? index / 2 | index % 2 << 9 : index / 4 | index % 4 << 4;
}

static void choose_cu(const struct launch *launch, struct placement *placement, u64 group)
{
	placement->cu = cu_for(launch, group);
	placement->xcc = placement->cu % launch->gpu->profile->xccs;
	placement->hardware_id = hardware_id_of_cu(launch->gpu, placement->cu);
}

bool launch_place_next(const struct launch *launch, struct placement *placement, u64 group)
{
	const hsa_kernel_dispatch_packet_t *packet = &launch->packet;

	if ((u64)(placement->id[0] + 2) * packet->workgroup_size_x > packet->grid_size_x) {
		const struct placement before = *placement;

		*placement = launch_place(launch, group, before.slot);
		return memcmp(placement->size, before.size, sizeof(before.size)) == 0;
	}
	placement->id[0]++;
	choose_cu(launch, placement, group);
	return true;
}

struct placement launch_place(const struct launch *launch, u64 group, u32 slot)
{
	struct extent extent = extent_of(launch);
	struct placement placement = { .slot = slot };

	choose_cu(launch, &placement, group);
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
static void preload_arguments(const struct launch *launch, struct wave *wave,
			      struct wave_start *start, u32 *next)
{
	const u32 room = start->user_registers + ARRAY_SIZE(start->user_registers) - next;
	const u32 count = MIN(field(launch->kernel.preload, 6, 0), room),
		  first = field(launch->kernel.preload, 15, 7);

	if (!count || is_rdna(family_of(launch)))
		return;
	start->pc += PRELOAD_PROLOGUE;
	if (!vm_read(wave->tlb, (u64)launch->packet.kernarg_address + first * sizeof(u32), next,
		     count * sizeof(u32)))
		wave_fault(wave);
}

INLINE void set_system_registers(const struct launch *launch, const struct placement *placement,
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
	u32 keep = (1u << 10 * axes) - 1;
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

static u32 axes_of(const struct launch *launch)
{
	return MIN(field(launch->kernel.rsrc2, 12, 11) + 1, 3);
}

static u32 initial_mode(u32 rsrc1)
{
	return field(rsrc1, 19, 12) | flag(rsrc1, 21) << MODE_NAN_CLAMPS_TO_ZERO |
	       flag(rsrc1, 23) << MODE_IEEE | flag(rsrc1, 26) << MODE_F16_OVERFLOW;
}

/* RDNA 2 has a register for each of the three ids. */
INLINE void begin_wave(const struct launch *launch, const struct placement *placement,
		       struct wave *wave, const struct wave_start *start)
{
	wave->pc = start->pc;
	wave->state = WAVE_RUNNING;
	wave->scc = false;
	wave->hardware_id = placement->hardware_id | hardware_id_of_wave(wave);
	wave->xcc = placement->xcc;
	memset(wave->inert_registers, 0, sizeof(wave->inert_registers));
	wave->awaits_gws = false;
	wave->polls = 0;
	if (wave->mode != start->mode)
		wave_set_mode(wave, start->mode);
	store_pair(&wave->s[REG_EXEC], start->exec);
	memcpy(wave->s, start->user_registers, sizeof(start->user_registers));
	set_system_registers(launch, placement, wave->index, wave);
	if (wave->family != FAMILY_RDNA2) {
		vreg_copy(wave->v[0], start->item_ids, wave->width);
		return;
	}
	for (u32 axis = 0; axis < axes_of(launch); axis++) {
		FOR_WAVE_LANES (lane, wave->width)
			wave->v[axis][lane] = start->item_ids[lane] >> 10 * axis & 0x3ff;
	}
}
CLONE_FOR_SIMD(begin_wave,
	       (const struct launch *launch, const struct placement *placement, struct wave *wave,
		const struct wave_start *start),
	       (launch, placement, wave, start))

void launch_wave(const struct launch *launch, const struct placement *placement, u32 index,
		 struct wave *wave, struct wave_start *start)
{
	const u32 *size = placement->size;
	u32 width = launch_wave_size(launch), first = index * width;
	u32 lanes = MIN(size[0] * size[1] * size[2] - first, width);

	wave->family = family_of(launch);
	wave->index = index;
	wave->width = width;
	wave->lanes = ALL_LANES >> (LANES - width);
	wave->state = WAVE_RUNNING;
	wave->gws = launch->gws;
	wave->lds_size = launch_lds_size(launch);
	wave_set_mode(wave, initial_mode(launch->kernel.rsrc1));
	start->pc = launch->packet.kernel_object + launch->kernel.entry_offset;
	start->exec = ALL_LANES >> (LANES - lanes);
	start->mode = wave->mode;
	BEST(set_item_ids)(size, first, axes_of(launch), start->item_ids);
	preload_arguments(launch, wave, start, set_user_registers(launch, start->user_registers));
	if (wave->state == WAVE_RUNNING)
		launch_wave_again(launch, placement, wave, start);
}

void launch_wave_again(const struct launch *launch, const struct placement *placement,
		       struct wave *wave, const struct wave_start *start)
{
	BEST(begin_wave)(launch, placement, wave, start);
}
