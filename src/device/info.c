#include "device/info.h"

#include <stdio.h>
#include <string.h>

/* KFD's distance for one hop of each kind of link (kfd_crat.c). */
#define PCIE_HOP_DISTANCE 20
#define XGMI_HOP_DISTANCE 13
#define MAX_LINK_HOPS 8

struct query {
	int attribute;
	size_t offset;
};

#define INFO(field) offsetof(struct femur_device_info, field)
#define IMAGE(field) offsetof(struct femur_image_limits, field)

static const struct query required[] = {
	{ HSA_AGENT_INFO_WAVEFRONT_SIZE, INFO(wave_size) },
	{ HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, INFO(max_block_threads) },
	{ HSA_AGENT_INFO_WORKGROUP_MAX_DIM, INFO(max_block) },
	{ HSA_AGENT_INFO_CACHE_SIZE, INFO(cache_bytes) },
	{ HSA_AMD_AGENT_INFO_PRODUCT_NAME, INFO(name) },
	{ HSA_AMD_AGENT_INFO_UUID, INFO(uuid) },
	{ HSA_AMD_AGENT_INFO_DOMAIN, INFO(pci_domain) },
	{ HSA_AMD_AGENT_INFO_CHIP_ID, INFO(chip_id) },
	{ HSA_AMD_AGENT_INFO_ASIC_REVISION, INFO(asic_revision) },
	{ HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, INFO(compute_units) },
	{ HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT, INFO(cooperative_compute_units) },
	{ HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, INFO(simds_per_cu) },
	{ HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, INFO(waves_per_cu) },
	{ HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, INFO(clock_mhz) },
	{ HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, INFO(memory_clock_mhz) },
	{ HSA_AMD_AGENT_INFO_MEMORY_WIDTH, INFO(memory_bus_bits) },
	{ HSA_AMD_AGENT_INFO_HDP_FLUSH, INFO(hdp_flush) },
	{ HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, INFO(cooperative) },
};

/* Older ROCr or an older driver refuses these; the field then keeps its default. */
static const struct query optional[] = {
	{ HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, INFO(svm_host_access) },
	{ HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, INFO(driver_node) },
	{ FEMUR_HSA_AGENT_TIMESTAMP_FREQUENCY, INFO(wall_clock_hz) },
	{ FEMUR_HSA_AGENT_LUID, INFO(luid) },
	{ FEMUR_HSA_AGENT_NUM_XCC, INFO(xccs) },
	{ FEMUR_HSA_AGENT_SCRATCH_LIMIT_MAX, INFO(max_scratch_bytes) },
};

static const struct query images[] = {
	{ HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS, IMAGE(size_1d) },
	{ HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS, IMAGE(size_1d_layered) },
	{ HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS, IMAGE(buffer) },
	{ HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS, IMAGE(size_2d) },
	{ HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS, IMAGE(size_2d_layered) },
	{ HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS, IMAGE(size_3d) },
	{ HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS, IMAGE(layers) },
};

/* Runs every query, even after one fails, and returns the last failure. */
static hsa_status_t query_agent(hsa_agent_t agent, const struct query *queries, size_t count,
				void *results)
{
	hsa_status_t result = HSA_STATUS_SUCCESS;

	for (size_t i = 0; i < count; i++) {
		hsa_status_t status = femur_hsa.agent_get_info(agent, queries[i].attribute,
							       (char *)results + queries[i].offset);

		if (status != HSA_STATUS_SUCCESS)
			result = status;
	}
	return result;
}

static unsigned hex_digit(char digit)
{
	return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* ROCr's name for the instruction set is amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-. */
static enum femur_status read_target(hsa_agent_t agent, struct femur_device_info *info)
{
	char name[128] = "";
	uint32_t length;
	hsa_isa_t isa;
	enum femur_status status = FEMUR_HSA(agent_get_info, agent, HSA_AGENT_INFO_ISA, &isa);

	if (!status)
		status = FEMUR_HSA(isa_get_info_alt, isa, HSA_ISA_INFO_NAME_LENGTH, &length);
	if (!status && length < sizeof(name))
		status = FEMUR_HSA(isa_get_info_alt, isa, HSA_ISA_INFO_NAME, name);
	if (status)
		return status;

	const char *target = strstr(name, "gfx");
	size_t digits = target ? strspn(target + 3, "0123456789abcdef") : 0;

	if (digits < 3)
		return femur_fail(FEMUR_HSA_FAILED, "unknown instruction set \"%s\"", name);
	snprintf(info->target, sizeof(info->target), "%.*s", FEMUR_TARGET_BYTES - 1, target);
	for (size_t i = 0; i < digits - 2; i++)
		info->major = info->major * 10 + hex_digit(target[3 + i]);
	info->minor = hex_digit(target[3 + digits - 2]);
	info->stepping = hex_digit(target[3 + digits - 1]);
	return FEMUR_OK;
}

static enum femur_status read_pci_address(hsa_agent_t agent, struct femur_device_info *info)
{
	uint32_t location = 0;
	enum femur_status status =
		FEMUR_HSA(agent_get_info, agent, (int)HSA_AMD_AGENT_INFO_BDFID, &location);

	info->pci_bus = location >> 8 & 0xff;
	info->pci_device = location >> 3 & 0x1f;
	info->pci_function = location & 7;
	snprintf(info->pci_address, sizeof(info->pci_address), "%04x:%02x:%02x.%x",
		 info->pci_domain, info->pci_bus, info->pci_device, info->pci_function);
	return status;
}

bool femur_may_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool)
{
	hsa_amd_memory_pool_access_t access;

	return !FEMUR_HSA(amd_agent_memory_pool_get_info, agent, pool,
			  HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access) &&
	       access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

struct femur_link femur_link_read(hsa_agent_t agent, hsa_amd_memory_pool_t pool)
{
	hsa_amd_memory_pool_link_info_t hops[MAX_LINK_HOPS];
	struct femur_link link = { .accessible = femur_may_access(agent, pool), .atomics = true };
	uint32_t count;

	if (FEMUR_HSA(amd_agent_memory_pool_get_info, agent, pool,
		      HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &count) ||
	    !count || count > MAX_LINK_HOPS ||
	    FEMUR_HSA(amd_agent_memory_pool_get_info, agent, pool,
		      HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, hops)) {
		/*
		 * ROCr reports no hop both for an agent's own memory and for memory that it cannot
		 * access.
		 */
		link.atomics = link.accessible;
		link.type = UINT32_MAX;
		return link;
	}
	for (uint32_t i = 0; i < count; i++) {
		link.distance += hops[i].numa_distance;
		link.atomics &= hops[i].atomic_support_32bit || hops[i].atomic_support_64bit;
	}
	/* ROCr describes any route as one hop, so the real number comes from the distance. */
	link.type = hops[0].link_type;
	link.hops = link.distance / (link.type == HSA_AMD_LINK_INFO_TYPE_XGMI ? XGMI_HOP_DISTANCE
									      : PCIE_HOP_DISTANCE);
	return link;
}

enum femur_status femur_device_info_read(hsa_agent_t agent, struct femur_device_info *info)
{
	hsa_profile_t profile = HSA_PROFILE_BASE;
	uint8_t memory_properties[8] = { 0 };
	enum femur_status status = femur_hsa_check(
		query_agent(agent, required, COUNT_OF(required), info), "hsa_agent_get_info");

	if (!status)
		status = FEMUR_HSA(agent_get_info, agent, HSA_AGENT_INFO_PROFILE, &profile);
	if (!status)
		status = read_pci_address(agent, info);
	if (!status)
		status = read_target(agent, info);

	info->xccs = 1;
	query_agent(agent, optional, COUNT_OF(optional), info);
	femur_hsa.agent_get_info(agent, (int)FEMUR_HSA_AGENT_MEMORY_PROPERTIES, memory_properties);
	femur_hsa.system_get_info(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, &info->svm);
	femur_hsa.system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT,
				  &info->svm_by_default);
	info->full_profile = profile == HSA_PROFILE_FULL;
	info->integrated =
		info->full_profile || memory_properties[0] & FEMUR_HSA_MEMORY_PROPERTY_APU;
	return status;
}

void femur_image_limits_read(hsa_agent_t agent, struct femur_image_limits *out_limits)
{
	uint8_t extensions[128];

	/* For a GPU without images, ROCr writes only the first number of each answer. */
	*out_limits = (struct femur_image_limits){ 0 };
	if (FEMUR_HSA(agent_get_info, agent, HSA_AGENT_INFO_EXTENSIONS, extensions) ||
	    !(extensions[0] & 1 << HSA_EXTENSION_IMAGES) ||
	    query_agent(agent, images, COUNT_OF(images), out_limits) != HSA_STATUS_SUCCESS)
		*out_limits = (struct femur_image_limits){ 0 };
}
