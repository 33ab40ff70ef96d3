/* The mock's agents, pools and loader, and its table. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mock_hsa.h"

/* An agent's handle is its index plus one, with the hosts first. A pool's is 8 x agent + kind. */
enum {
	HOSTS = 2,
	FIRST_GPU = HOSTS + 1,
	POOL_KINDS = 8
};
enum {
	COARSE,
	FINE,
	KERNARG,
	EXTENDED_SCOPE,
	LDS
};

const struct mock_gpu mock_gpus[4] = {
	{ "Big",
	  "gfx90a:sramecc+:xnack-",
	  "GPU-aaaa000000000001",
	  64,
	  104,
	  4,
	  32,
	  1700,
	  1600,
	  4096,
	  8 << 20,
	  0,
	  0xc300,
	  0x740f,
	  1,
	  GIB(64),
	  0,
	  0,
	  7,
	  true,
	  true,
	  false,
	  false },
	{ "Desktop", "gfx1100", "GPU-aaab000000000002",
	  32,	     96,	2,
	  32,	     2500,	1250,
	  384,	     6 << 20,	0,
	  0x0308,    0x744c,	1,
	  GIB(24),   0,		1,
	  0,	     false,	false,
	  false,     true },
	{ "Laptop", "gfx1030", "GPU-XX", 32,	 12, 2, 32, 2200, 800,	128,  2 << 20, 0,
	  0x0501,   0x1681,    1,	 GIB(1), 0,  0, 0,  true, true, true, true },
	{ "Bigger",
	  "gfx942:sramecc+:xnack-",
	  "GPU-bbbb000000000004",
	  64,
	  304,
	  4,
	  32,
	  2100,
	  1300,
	  8192,
	  4 << 20,
	  0x1a,
	  0xc300,
	  0x74a1,
	  8,
	  GIB(192),
	  GIB(32),
	  1,
	  7,
	  true,
	  true,
	  false,
	  false },
};

struct mock mock;
uint32_t mock_hdp_registers[2];

static hsa_amd_system_event_callback_t event_handler;
static uint64_t scratch_limit = 1 << 20;

bool mock_fails(const char *function)
{
	return (!mock.failing || !strcmp(function, mock.failing)) && ++mock.calls == mock.fail_at;
}

static const struct mock_gpu *gpu_of(uint64_t agent)
{
	return agent >= FIRST_GPU ? &mock_gpus[agent - FIRST_GPU] : NULL;
}

#define ANSWER(type, ...) \
	memcpy(value, &(type){ __VA_ARGS__ }, sizeof(type)); \
	return HSA_STATUS_SUCCESS

typedef uint32_t four[4];
typedef uint16_t three_shorts[3];
typedef uint32_t two[2], three[3], *two_pointers[2];
typedef uint8_t flag_bytes[8], extension_bytes[128];

static hsa_status_t answer_text(void *value, const char *text)
{
	memcpy(value, text, strlen(text) + 1);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_init(void)
{
	MOCK_ENTER();
	mock.started = true;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_status_string(hsa_status_t status, const char **text)
{
	*text = "a mock's failure";
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_system_get_info(hsa_system_info_t attribute, void *value)
{
	MOCK_ENTER();
	if (attribute == HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) {
		ANSWER(uint64_t, 1000000);
	}
	if ((int)attribute == 0x208) {
		ANSWER(uint16_t, mock.rocr_7_2 ? 15 : 7);
	}
	ANSWER(bool, mock.xnack);
}

hsa_status_t mock_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler,
						    void *data)
{
	MOCK_ENTER();
	event_handler = handler;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_raise_fault(int gpu)
{
	return event_handler(&(hsa_amd_event_t){ .memory_fault.agent = { FIRST_GPU + gpu } }, NULL);
}

hsa_status_t mock_raise_reset(int gpu)
{
	return event_handler(&(hsa_amd_event_t){ .event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT + 1,
						 .memory_fault.agent = { FIRST_GPU + gpu } },
			     NULL);
}

hsa_status_t mock_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	MOCK_ENTER();
	for (int agent = 1; agent < FIRST_GPU + mock.gpu_count && !status; agent++)
		status = visit((hsa_agent_t){ agent }, data);
	return status;
}

static hsa_status_t newer_gpu_info(const struct mock_gpu *gpu, int attribute, void *value)
{
	switch (mock.old_rocr ? 0 : attribute) {
	case FEMUR_HSA_AGENT_TIMESTAMP_FREQUENCY:
		ANSWER(uint64_t, 100000000);
	case FEMUR_HSA_AGENT_LUID:
		ANSWER(uint64_t, gpu->location + 1);
	case FEMUR_HSA_AGENT_NUM_XCC:
		ANSWER(uint32_t, gpu->xccs);
	case FEMUR_HSA_AGENT_MEMORY_PROPERTIES:
		ANSWER(flag_bytes, gpu->apu ? 2 : 0);
	case FEMUR_HSA_AGENT_SCRATCH_LIMIT_MAX:
		ANSWER(uint64_t, gpu->max_scratch_bytes);
	case FEMUR_HSA_AGENT_SCRATCH_LIMIT_CURRENT:
		ANSWER(uint64_t, scratch_limit);
	default:
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	}
}

static hsa_status_t gpu_info(const struct mock_gpu *gpu, int attribute, void *value)
{
	if (!gpu->images && attribute >= HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS &&
	    attribute <= HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS) {
		ANSWER(uint32_t, 0);
	}
	switch (attribute) {
	case HSA_AGENT_INFO_ISA:
		ANSWER(uint64_t, gpu - mock_gpus);
	case HSA_AGENT_INFO_PROFILE:
		ANSWER(hsa_profile_t, HSA_PROFILE_BASE);
	case HSA_AGENT_INFO_WAVEFRONT_SIZE:
		ANSWER(uint32_t, gpu->wave_size);
	case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
		ANSWER(uint32_t, 1024);
	case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
		ANSWER(three_shorts, 1024, 1024, 1024);
	case HSA_AGENT_INFO_CACHE_SIZE:
		ANSWER(four, 16384, gpu->l2_bytes);
	case HSA_AGENT_INFO_EXTENSIONS:
		ANSWER(extension_bytes, 1 << HSA_EXTENSION_IMAGES);
	case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
		return answer_text(value, gpu->name);
	case HSA_AMD_AGENT_INFO_UUID:
		return answer_text(value, gpu->uuid);
	case HSA_AMD_AGENT_INFO_DOMAIN:
		ANSWER(uint32_t, gpu->domain);
	case HSA_AMD_AGENT_INFO_BDFID:
		ANSWER(uint32_t, gpu->location);
	case HSA_AMD_AGENT_INFO_CHIP_ID:
		ANSWER(uint32_t, gpu->chip_id);
	case HSA_AMD_AGENT_INFO_ASIC_REVISION:
		ANSWER(uint32_t, 3);
	case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
	case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
		ANSWER(uint32_t, gpu->compute_units);
	case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
		ANSWER(uint32_t, gpu->simds_per_cu);
	case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
		ANSWER(uint32_t, gpu->waves_per_cu);
	case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
		ANSWER(uint32_t, gpu->clock_mhz);
	case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
		ANSWER(uint32_t, gpu->memory_clock_mhz);
	case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
		ANSWER(uint32_t, gpu->memory_bus_bits);
	case HSA_AMD_AGENT_INFO_HDP_FLUSH:
		ANSWER(two_pointers, &mock_hdp_registers[0], &mock_hdp_registers[1]);
	case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
		ANSWER(bool, true);
	case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
	case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
	case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
		ANSWER(uint32_t, 16384);
	case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
		ANSWER(uint32_t, 1 << 20);
	case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
	case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS:
		ANSWER(two, 8192, 4096);
	case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS:
		ANSWER(three, 2048, 1024, 512);
	default:
		return newer_gpu_info(gpu, attribute, value);
	}
}

hsa_status_t mock_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
	const struct mock_gpu *gpu = gpu_of(agent.handle);

	MOCK_ENTER();
	if (attribute == HSA_AGENT_INFO_DEVICE) {
		ANSWER(hsa_device_type_t, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
	}
	if (attribute == HSA_AGENT_INFO_NODE) {
		ANSWER(uint32_t, agent.handle - 1);
	}
	return gpu ? gpu_info(gpu, attribute, value) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t mock_isa_from_name(const char *name, hsa_isa_t *isa)
{
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value)
{
	char name[64] = "amdgcn-amd-amdhsa--";

	MOCK_ENTER();
	answer_text(name + strlen(name), mock_gpus[isa.handle].isa);
	if (attribute == HSA_ISA_INFO_NAME)
		return answer_text(value, name);
	ANSWER(uint32_t, strlen(name) + 1);
}

static hsa_status_t mock_set_scratch_limit(hsa_agent_t agent, size_t bytes)
{
	MOCK_ENTER();
	scratch_limit = bytes;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_amd_agent_iterate_memory_pools(
	hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	MOCK_ENTER();
	for (int kind = COARSE; kind <= LDS && !status; kind++) {
		if (gpu_of(agent.handle) ? kind == COARSE || kind == LDS : kind != LDS)
			status = visit((hsa_amd_memory_pool_t){ agent.handle * POOL_KINDS + kind },
				       data);
	}
	return status;
}

hsa_status_t mock_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
					   hsa_amd_memory_pool_info_t attribute, void *value)
{
	const struct mock_gpu *gpu = gpu_of(pool.handle / POOL_KINDS);
	int kind = pool.handle % POOL_KINDS;

	MOCK_ENTER();
	if (attribute == HSA_AMD_MEMORY_POOL_INFO_SEGMENT) {
		ANSWER(hsa_amd_segment_t,
		       kind == LDS ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
	}
	if (attribute == HSA_AMD_MEMORY_POOL_INFO_SIZE) {
		ANSWER(size_t, kind == LDS ? 65536 : gpu ? gpu->memory_bytes : GIB(8));
	}
	ANSWER(uint32_t,
	       kind == EXTENDED_SCOPE ? FEMUR_HSA_POOL_EXTENDED_SCOPE
	       : kind == COARSE	      ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED
				: HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | (kind == KERNARG));
}

hsa_status_t mock_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
						 hsa_amd_agent_memory_pool_info_t attribute,
						 void *value)
{
	const uint64_t owner = pool.handle / POOL_KINDS;
	const struct mock_gpu *from = gpu_of(agent.handle), *to = gpu_of(owner);
	const bool peers = from && to && from->hive && from->hive == to->hive;
	const bool near = from && from->host + 1 == (int)owner;
	const bool reaches = !to ? near || !mock.far_host_out_of_reach
				 : from == to || peers || (!from && to->large_bar);

	MOCK_ENTER();
	if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) {
		ANSWER(int, reaches ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
				    : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
	}
	if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS) {
		ANSWER(uint32_t, reaches && from != to);
	}
	ANSWER(hsa_amd_memory_pool_link_info_t, .atomic_support_64bit = from && from->host_atomics,
	       .link_type = peers ? HSA_AMD_LINK_INFO_TYPE_XGMI : HSA_AMD_LINK_INFO_TYPE_PCIE,
	       .numa_distance = peers  ? 15
				: near ? 20
				       : 52);
}

hsa_status_t mock_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
					   void **block)
{
	MOCK_ENTER();
	if (flags && mock.old_rocr)
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	if (size > GIB(1) || posix_memalign(block, 4096, size))
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	if (!gpu_of(pool.handle / POOL_KINDS))
		mock.last_host_node = pool.handle / POOL_KINDS - 1;
	memset(*block, 0xee, size);
	mock.blocks++;
	mock.last_pool_flags = flags;
	mock.last_pool_has_extended_scope = pool.handle % POOL_KINDS == EXTENDED_SCOPE;
	mock.executable_blocks += flags == 1 << 2;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_amd_memory_pool_free(void *block)
{
	free(block);
	mock.blocks--;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_amd_pointer_info(const void *pointer, hsa_amd_pointer_info_t *info,
				   void *(*allocate)(size_t), uint32_t *count, hsa_agent_t **agents)
{
	/* For 7.2, it is a virtual mapping. */
	const int known = mock.rocr_7_2 ? 6 : HSA_EXT_POINTER_TYPE_HSA;

	info->type = pointer == mock.foreign ? known : HSA_EXT_POINTER_TYPE_UNKNOWN;
	info->agentOwner.handle = FIRST_GPU + mock.gpu_count - 1;
	return HSA_STATUS_SUCCESS;
}

/* The functions that can only fail, or not. */
#define PLAIN(name, parameters, effect) \
	hsa_status_t mock_##name parameters \
	{ \
		MOCK_ENTER(); \
		effect; \
		return HSA_STATUS_SUCCESS; \
	}

/* clang-format off */
PLAIN(amd_agents_allow_access,
      (uint32_t count, const hsa_agent_t *agents, const uint32_t *flags, const void *block), )
PLAIN(amd_memory_lock_to_pool,
      (void *host, size_t size, hsa_agent_t *agents, int count, hsa_amd_memory_pool_t pool,
       uint32_t flags, void **gpu), *gpu = host; mock.last_pool_flags = flags;
      mock.last_pool_has_extended_scope = pool.handle % POOL_KINDS == EXTENDED_SCOPE)
PLAIN(amd_memory_unlock, (void *host), )
PLAIN(amd_queue_set_priority, (hsa_queue_t *queue, hsa_amd_queue_priority_t priority),
      mock.last_priority = priority)
PLAIN(amd_profiling_set_profiler_enabled, (hsa_queue_t *queue, int enable), )
PLAIN(code_object_reader_create_from_memory,
      (const void *code, size_t size, hsa_code_object_reader_t *reader), reader->handle = 1)
PLAIN(code_object_reader_destroy, (hsa_code_object_reader_t reader), )
PLAIN(executable_create_alt,
      (hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding, const char *options,
       hsa_executable_t *executable), executable->handle = ++mock.executables)
PLAIN(executable_load_agent_code_object,
      (hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_reader_t reader,
       const char *options, hsa_loaded_code_object_t *loaded), )
/* clang-format on */

hsa_status_t mock_executable_freeze(hsa_executable_t executable, const char *options)
{
	MOCK_ENTER();
	if (mock.faults_in_freeze && !mock_raise_fault(0))
		pause();
	return HSA_STATUS_SUCCESS;
}

/* Every module has every kernel, and one variable. */
hsa_status_t mock_executable_get_symbol_by_name(hsa_executable_t executable, const char *name,
						const hsa_agent_t *agent,
						hsa_executable_symbol_t *symbol)
{
	MOCK_ENTER();
	symbol->handle = !strcmp(name, "femur_copy.kd") ? MOCK_COPY_KERNEL : !!strstr(name, ".kd");
	return symbol->handle || !strcmp(name, "variable") ? HSA_STATUS_SUCCESS
							   : HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t mock_executable_destroy(hsa_executable_t executable)
{
	mock.executables--;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_executable_symbol_get_info(hsa_executable_symbol_t symbol,
					     hsa_executable_symbol_info_t attribute, void *value)
{
	static int variable[4];

	MOCK_ENTER();
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_TYPE) {
		ANSWER(hsa_symbol_kind_t,
		       symbol.handle ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
	}
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE) {
		ANSWER(uint32_t, sizeof(variable));
	}
	ANSWER(uint64_t, symbol.handle ? symbol.handle : (uintptr_t)variable);
}

const struct femur_hsa femur_hsa = { .amd_agent_set_async_scratch_limit = mock_set_scratch_limit,
#define X(name) .name = mock_##name,
				     FEMUR_HSA_FUNCTIONS(X)
#undef X
};
