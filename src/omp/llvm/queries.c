/* The routines that describe devices, and the extensions of LLVM and AMD that need no mapping. */
#include <stdio.h>
#include <string.h>

#include "memory/map.h"
#include "omp/llvm/report.h"
#include "omp/llvm/routines.h"

#define HOST_UID "HOST"

const char *omp_get_uid_from_device(int number)
{
	const struct offload_device *device = offload_device_at(number);

	return device ? device->uid : offload_is_host(number) ? HOST_UID : NULL;
}

int omp_get_device_from_uid(const char *uid)
{
	for (int number = 0; uid && number <= offload_device_count(); number++) {
		if (!strcmp(uid, omp_get_uid_from_device(number) ?: ""))
			return number;
	}
	return OMP_INVALID_DEVICE;
}

/* The only group that shares memory is a team, whose omp_access_t is 0. */
size_t omp_get_gprivate_limit(int number, int access_group)
{
	const struct offload_device *device = offload_device_at(number);

	return device && !access_group ? device->gpu->info.lds_bytes : 0;
}

/* AMD's compiler sizes the buffers of reductions by this, and grid.c keeps to it. */
int ompx_get_team_procs(int number)
{
	const struct offload_device *device =
		offload_device_at(number == DEFAULT_DEVICE ? offload_default_device() : number);

	return device ? device->gpu->info.compute_units : 1;
}

int __tgt_print_device_info(int64_t number)
{
	const struct offload_device *device = offload_device_at(number);

	if (!device)
		return false;

	const struct femur_device_info *info = &device->gpu->info;

	printf("Device %d: %s (%s), %u compute units, %zu bytes of memory\n", device->number,
	       info->name, info->target, info->compute_units, info->memory_bytes);
	return true;
}

void __tgt_init_all_rtls(void)
{
	offload_device_count();
}

/* The runtime starts at its first use, and lasts as long as the process. */
void __tgt_rtl_init(void)
{
}

void __tgt_rtl_deinit(void)
{
}

/*
 * Flang's library registers its server for Fortran's I/O as every program starts. It takes a C++
 * object of LLVM's, so rpc.c refuses such a call if a kernel ever makes one.
 */
void __tgt_register_rpc_callback(const void *callback)
{
	(void)callback;
}

int omp_is_coarse_grain_mem_region(const void *pointer, size_t size)
{
	const struct femur_allocation *allocation =
		offload_device_count() ? femur_map_find(pointer) : NULL;

	return offload_settings.unified_memory && allocation &&
	       femur_allocation_holds(allocation, pointer, size) &&
	       (allocation->kind == FEMUR_MEMORY_DEVICE ||
		allocation->kind == FEMUR_MEMORY_HOST_COARSE);
}

/* This tells AMD's OpenMP about memory from HIP. The core knows that memory already. */
void omp_register_coarse_grain_mem(const void *pointer, size_t size, int set_attribute)
{
	(void)pointer, (void)size, (void)set_attribute;
}

/* Every device can reach pinned memory. */
void *llvm_omp_target_alloc_multi_devices(size_t size, int count, const int *numbers)
{
	return count > 0 ? llvm_omp_target_alloc_host(size, numbers[0]) : NULL;
}

/* The rest are the host's versions of device functions. The host has no shared memory of a team. */
void *llvm_omp_target_dynamic_shared_alloc(void)
{
	return NULL;
}

void *llvm_omp_get_dynamic_shared(void)
{
	return NULL;
}

void *global_allocate(uint32_t size)
{
	return malloc(size);
}

int global_free(void *pointer)
{
	free(pointer);
	return 0;
}

void *printf_allocate(uint32_t size)
{
	(void)size;
	offload_terminate(NULL, "printf_allocate is only for device code");
}

int printf_execute(void *buffer, uint32_t size)
{
	(void)buffer, (void)size;
	offload_terminate(NULL, "printf_execute is only for device code");
}
