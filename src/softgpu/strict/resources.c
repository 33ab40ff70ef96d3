#include "resources.h"

#include <inttypes.h>

#include "hash.h"
#include "rule.h"
#include "softgpu/queue/packet.h"

enum {
	/* hsa.h, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT. */
	ARGUMENT_ALIGNMENT = 16,
	/*
	 * The number of kernels whose code is remembered, and the number of bytes hashed of each.
	 */
	KNOWN_KERNELS = 1024,
	KNOWN_CODE_BYTES = 256
};

static struct known_code {
	const struct gpu *gpu;
	u64 address, flushes, hash;
} known[KNOWN_KERNELS];
static u64 flushes[SOFTGPU_MAX_GPUS];

u32 resources_waves_per_group(const struct launch *launch)
{
	const hsa_kernel_dispatch_packet_t *packet = &launch->packet;

	return DIV_ROUND_UP(packet->workgroup_size_x * packet->workgroup_size_y *
				    packet->workgroup_size_z,
			    launch_wave_size(launch));
}

u32 resources_resident_groups(const struct launch *launch)
{
	const struct softgpu_profile *profile = launch->gpu->profile;
	/* On RDNA, two compute units form a workgroup processor, and share their workgroups. */
	u32 cus_per_processor = softgpu_is_cdna(profile) ? 1 : 2;
	u32 lds = launch_lds_size(launch);
	u32 waves = MIN(profile->waves_per_simd,
			profile->registers_per_simd /
				(launch_registers(launch) * launch_wave_size(launch)));
	u32 groups = cus_per_processor * profile->simds_per_cu * waves /
		     resources_waves_per_group(launch);

	if (lds)
		groups = MIN(groups, cus_per_processor * profile->lds_bytes / lds);
	return groups * DIV_ROUND_UP(launch->cu_mask.count, cus_per_processor);
}

static void check_arguments(const struct launch *launch, struct tlb *tlb)
{
	u64 address = (u64)launch->packet.kernarg_address;
	u32 size = launch->kernel.kernarg_size;

	if (size && address % ARGUMENT_ALIGNMENT)
		rule_broken("argument-size", "its arguments at %#" PRIx64 " are not aligned to %d",
			    address, ARGUMENT_ALIGNMENT);
	/* AMD's runtime never asks for less there (clr, rocvirtual.cpp). */
	if (size && launch->gpu->profile->family == FAMILY_RDNA4 &&
	    packet_acquires(launch->packet.header) != HSA_FENCE_SCOPE_SYSTEM)
		rule_broken(
			"stale-arguments",
			"on %s, a kernel must acquire at system scope, or it may read old arguments from L2",
			launch->gpu->profile->name);
	if (size && !hash_memory(tlb, address, size))
		rule_broken(
			"argument-size",
			"the kernel has %u bytes of arguments, and not all are mapped at %#" PRIx64,
			size, address);
}

/*
 * Breaks a rule if the code at the kernel's address has changed since it last ran. The instruction
 * caches are indexed by virtual address, and only a special packet invalidates them.
 */
static void check_code(const struct launch *launch, struct tlb *tlb)
{
	u64 address = launch->packet.kernel_object + launch->kernel.entry_offset;
	struct known_code *last = &known[address / KNOWN_CODE_BYTES % KNOWN_KERNELS];
	const struct known_code code = { launch->gpu, address, flushes[launch->gpu->index],
					 hash_memory(tlb, address, KNOWN_CODE_BYTES) };

	if (last->gpu == code.gpu && last->address == address && last->flushes == code.flushes &&
	    code.hash && last->hash != code.hash)
		rule_broken("stale-code",
			    "the code at %#" PRIx64 " has changed since it last ran, and the "
			    "instruction caches were not invalidated",
			    address);
	*last = code;
}

void resources_check(const struct launch *launch, struct tlb *tlb)
{
	const hsa_kernel_dispatch_packet_t *packet = &launch->packet;
	u32 resident = MIN(resources_resident_groups(launch), launch_occupancy(launch));

	if (packet->group_segment_size < launch->kernel.group_segment_size)
		rule_broken("lds-size", "it asks for %u bytes of LDS, and the kernel needs %u",
			    packet->group_segment_size, launch->kernel.group_segment_size);
	if (packet->private_segment_size < launch->kernel.private_segment_size)
		rule_broken("stack-size", "it asks for %u bytes of stack, and the kernel needs %u",
			    packet->private_segment_size, launch->kernel.private_segment_size);
	if (!resources_resident_groups(launch) && launch->cu_mask.count)
		rule_broken("residency",
			    "a group of %u waves with %u registers fits no compute unit",
			    resources_waves_per_group(launch), launch_registers(launch));
	if (launch->gws && launch_group_count(launch) > resident)
		rule_broken("residency",
			    "its cooperative grid has %" PRIu64 " groups, and %u can be resident",
			    launch_group_count(launch), resident);
	check_arguments(launch, tlb);
	check_code(launch, tlb);
}

void resources_invalidate_code(const struct gpu *gpu)
{
	flushes[gpu->index]++;
}
