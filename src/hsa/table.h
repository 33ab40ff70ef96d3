/* The HSA functions that Femur calls. rocr.c fills the table from ROCr; unit tests link a mock. */
#ifndef FEMUR_HSA_TABLE_H
#define FEMUR_HSA_TABLE_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>

#include "util/status.h"

/* Every ROCr from 5.2 on has these. */
#define FEMUR_HSA_FUNCTIONS(X) \
	X(init) \
	X(status_string) \
	X(system_get_info) \
	X(amd_register_system_event_handler) \
	X(iterate_agents) \
	X(agent_get_info) \
	X(isa_from_name) \
	X(isa_get_info_alt) \
	X(amd_agent_iterate_memory_pools) \
	X(amd_agent_memory_pool_get_info) \
	X(amd_memory_pool_get_info) \
	X(amd_memory_pool_allocate) \
	X(amd_memory_pool_free) \
	X(amd_agents_allow_access) \
	X(amd_memory_lock_to_pool) \
	X(amd_memory_unlock) \
	X(amd_memory_async_copy) \
	X(signal_create) \
	X(signal_destroy) \
	X(signal_load_scacquire) \
	X(signal_silent_store_relaxed) \
	X(signal_store_screlease) \
	X(signal_wait_scacquire) \
	X(amd_signal_async_handler) \
	X(amd_signal_create) \
	X(amd_signal_value_pointer) \
	X(amd_svm_attributes_set) \
	X(amd_svm_attributes_get) \
	X(amd_svm_prefetch_async) \
	X(amd_pointer_info) \
	X(amd_ipc_memory_create) \
	X(amd_ipc_memory_attach) \
	X(amd_ipc_memory_detach) \
	X(amd_interop_map_buffer) \
	X(amd_interop_unmap_buffer) \
	X(amd_queue_cu_set_mask) \
	X(memory_copy) \
	X(ext_image_create_with_layout) \
	X(ext_image_destroy) \
	X(ext_sampler_create) \
	X(ext_sampler_destroy) \
	X(queue_create) \
	X(queue_destroy) \
	X(queue_load_read_index_scacquire) \
	X(queue_store_write_index_relaxed) \
	X(amd_queue_set_priority) \
	X(amd_profiling_set_profiler_enabled) \
	X(amd_profiling_get_dispatch_time) \
	X(code_object_reader_create_from_memory) \
	X(code_object_reader_destroy) \
	X(executable_create_alt) \
	X(executable_load_agent_code_object) \
	X(executable_freeze) \
	X(executable_destroy) \
	X(executable_get_symbol_by_name) \
	X(executable_symbol_get_info)

struct femur_hsa_physical {
	uint64_t handle;
};

struct femur_hsa_access {
	hsa_access_permission_t permission;
	hsa_agent_t agent;
};

/*
 * These functions came after 5.2. Their pointers are NULL if ROCr is too old, and its headers may
 * lack them too.
 */
#define FEMUR_HSA_NEWER_FUNCTIONS(X) \
	X(amd_agent_set_async_scratch_limit, hsa_agent_t agent, size_t bytes) \
	X(amd_memory_async_copy_on_engine, void *to, hsa_agent_t to_owner, const void *from, \
	  hsa_agent_t from_owner, size_t size, uint32_t wait_count, const hsa_signal_t *waits, \
	  hsa_signal_t done, uint32_t engine, bool force) \
	X(amd_memory_copy_engine_status, hsa_agent_t to, hsa_agent_t from, uint32_t *idle) \
	X(amd_memory_get_preferred_copy_engine, hsa_agent_t to, hsa_agent_t from, \
	  uint32_t *preferred) \
	X(amd_portable_export_dmabuf, const void *start, size_t size, int *descriptor, \
	  uint64_t *offset) \
	X(amd_vmem_address_reserve_align, void **start, size_t size, uint64_t hint, \
	  uint64_t alignment, uint64_t flags) \
	X(amd_vmem_address_free, void *start, size_t size) \
	X(amd_vmem_handle_create, hsa_amd_memory_pool_t pool, size_t size, int type, \
	  uint64_t flags, struct femur_hsa_physical *physical) \
	X(amd_vmem_handle_release, struct femur_hsa_physical physical) \
	X(amd_vmem_map, void *start, size_t size, size_t offset, \
	  struct femur_hsa_physical physical, uint64_t flags) \
	X(amd_vmem_unmap, void *start, size_t size) \
	X(amd_vmem_set_access, void *start, size_t size, const struct femur_hsa_access *access, \
	  size_t count) \
	X(amd_vmem_export_shareable_handle, int *descriptor, struct femur_hsa_physical physical, \
	  uint64_t flags) \
	X(amd_vmem_import_shareable_handle, int descriptor, struct femur_hsa_physical *physical)

struct femur_hsa {
#define X(name) __typeof__(hsa_##name) *name;
	FEMUR_HSA_FUNCTIONS(X)
#undef X
#define X(name, ...) hsa_status_t (*name)(__VA_ARGS__);
	FEMUR_HSA_NEWER_FUNCTIONS(X)
#undef X
};

extern const struct femur_hsa femur_hsa __attribute__((visibility("hidden")));

/* These constants are missing from ROCr 5.2's headers, and that ROCr refuses them with an error. */
enum {
	FEMUR_HSA_AGENT_MEMORY_AVAIL = 0xa015,
	FEMUR_HSA_AGENT_TIMESTAMP_FREQUENCY = 0xa016,
	FEMUR_HSA_AGENT_NUM_XCC = 0xa111,
	FEMUR_HSA_AGENT_MEMORY_PROPERTIES = 0xa114,
	FEMUR_HSA_AGENT_SCRATCH_LIMIT_MAX = 0xa116,
	FEMUR_HSA_AGENT_SCRATCH_LIMIT_CURRENT = 0xa117,
	FEMUR_HSA_AGENT_LUID = 0xa11a,
	FEMUR_HSA_EVENT_GPU_RESET = 1,
	FEMUR_HSA_SYSTEM_VIRTUAL_MEMORY = 0x205,
	FEMUR_HSA_SYSTEM_INTERFACE_MINOR = 0x208,
	FEMUR_HSA_POINTER_VIRTUAL = 6,
	FEMUR_HSA_POOL_RECOMMENDED_GRANULE = 18,
	FEMUR_HSA_PHYSICAL_PINNED = 1,
	FEMUR_HSA_MEMORY_PROPERTY_APU = 1 << 1,
	FEMUR_HSA_POOL_EXTENDED_SCOPE = 1 << 3,
	/* The next three are flags of hsa_amd_memory_pool_allocate. */
	FEMUR_HSA_POOL_CONTIGUOUS = 1 << 1,
	FEMUR_HSA_POOL_EXECUTABLE = 1 << 2,
	FEMUR_HSA_POOL_UNCACHED = 1 << 3,
};

/* Returns ROCr's description of a status. */
const char *femur_hsa_describe(hsa_status_t status);

FEMUR_COLD enum femur_status femur_hsa_failed(hsa_status_t status, const char *function);

static inline enum femur_status femur_hsa_check(hsa_status_t status, const char *function)
{
	return status == HSA_STATUS_SUCCESS ? FEMUR_OK : femur_hsa_failed(status, function);
}

/* Calls hsa_NAME, logs a failure, and evaluates to an enum femur_status. */
#define FEMUR_HSA(name, ...) femur_hsa_check(femur_hsa.name(__VA_ARGS__), "hsa_" #name)

#endif
