/* The routines of omp.h that belong to the offload library. A device number may be the host's. */
#ifndef FEMUR_OMP_LLVM_ROUTINES_H
#define FEMUR_OMP_LLVM_ROUTINES_H

#include "omp/llvm/devices.h"
#include "omp/llvm/libomp.h"

#define OMP_SUCCESS 0
#define OMP_FAILURE (-1)

#define COPY_PARAMETERS \
	void *to, const void *from, size_t size, size_t to_offset, size_t from_offset, \
		int to_device, int from_device
#define RECTANGLE_PARAMETERS \
	void *to, const void *from, size_t element_size, int dimensions, const size_t *volume, \
		const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents, \
		const size_t *from_extents, int to_device, int from_device
#define DEPEND_PARAMETERS int object_count, struct dependence *const *objects

#define OMP_INVALID_DEVICE (-2)

struct interop;

#pragma GCC visibility push(default)
/* libomp's omp_get_num_devices calls the first of these. */
int __tgt_get_num_devices(void);
int omp_get_num_devices(void);
int omp_get_initial_device(void);
int omp_get_device_from_uid(const char *uid);
const char *omp_get_uid_from_device(int number);
size_t omp_get_gprivate_limit(int number, int access_group);

void *omp_target_alloc(size_t size, int device);
void omp_target_free(void *pointer, int device);
int omp_target_is_present(const void *pointer, int number);
int omp_target_is_accessible(const void *pointer, size_t size, int device);
void *omp_get_mapped_ptr(const void *pointer, int device);
int omp_target_associate_ptr(const void *host, const void *storage, size_t size, size_t offset,
			     int device);
int omp_target_disassociate_ptr(const void *host, int device);

int omp_target_memcpy(COPY_PARAMETERS);
int omp_target_memcpy_async(COPY_PARAMETERS, DEPEND_PARAMETERS);
int omp_target_memcpy_rect(RECTANGLE_PARAMETERS);
int omp_target_memcpy_rect_async(RECTANGLE_PARAMETERS, DEPEND_PARAMETERS);
void *omp_target_memset(void *to, int value, size_t size, int device);
void *omp_target_memset_async(void *to, int value, size_t size, int device, DEPEND_PARAMETERS);

/* LLVM's extensions. */
void *llvm_omp_target_alloc_device(size_t size, int device);
void *llvm_omp_target_alloc_host(size_t size, int device);
void *llvm_omp_target_alloc_shared(size_t size, int device);
void llvm_omp_target_free_device(void *pointer, int device);
void llvm_omp_target_free_host(void *pointer, int device);
void llvm_omp_target_free_shared(void *pointer, int device);
void *llvm_omp_target_lock_mem(void *pointer, size_t size, int device);
void llvm_omp_target_unlock_mem(void *pointer, int device);
void *llvm_omp_target_dynamic_shared_alloc(void);
void __tgt_set_info_flag(uint32_t flags);
void ompx_dump_mapping_tables(void);
void *__tgt_get_mapped_ptr(int64_t number, const void *pointer);
int __tgt_print_device_info(int64_t number);
void __tgt_init_all_rtls(void);
void __tgt_rtl_init(void);
void __tgt_rtl_deinit(void);
void __tgt_register_rpc_callback(const void *callback);

/* AMD's extensions. */
int ompx_get_team_procs(int number);
int omp_is_coarse_grain_mem_region(const void *pointer, size_t size);
void omp_register_coarse_grain_mem(const void *pointer, size_t size, int set_attribute);
void *llvm_omp_target_alloc_multi_devices(size_t size, int count, const int *numbers);
void *llvm_omp_get_dynamic_shared(void);
void *global_allocate(uint32_t size);
int global_free(void *pointer);
void *printf_allocate(uint32_t size);
int printf_execute(void *buffer, uint32_t size);
#pragma GCC visibility pop

/* -1 is omp_initial_device. */
static inline bool offload_is_host(int device)
{
	return device == -1 || device == offload_device_count();
}

#endif
