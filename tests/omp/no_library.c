/*
 * Just enough of LLVM's device library for regions that one thread runs. Debian ships that library
 * for only some compilers, and llvm.sh links the others' programs with this instead.
 */
#include <stddef.h>
#include <stdint.h>

/* The runtime fills this in (LLVM, offload/include/Shared/Environment.h). */
struct {
	uint32_t debug, device_count, device_number, dynamic_shared_bytes;
	uint64_t clock_hz;
	void *(*indirect_calls)[2];
	uint64_t indirect_call_count, resident_waves;
} volatile __omp_rtl_device_environment __attribute__((used, visibility("protected")));

/* The launch environment of the last kernel. */
static void *volatile last_launch_environment;

static int is_other_thread(void)
{
#ifdef __AMDGPU__
	return __builtin_amdgcn_workitem_id_x();
#else
	return 0; /* The linter reads this file as the host's. */
#endif
}

/* Returns -1 for the thread that runs the region. */
int32_t __kmpc_target_init(void *kernel_environment, void *launch_environment)
{
	(void)kernel_environment;
	last_launch_environment = launch_environment;
	return is_other_thread() ? 0 : -1;
}

uint32_t __kmpc_get_hardware_thread_id_in_block(void)
{
	return is_other_thread();
}

/* The optimizer puts these around what only one thread may do, and here there is no other. */
void __kmpc_barrier_simple_spmd(void *where, int32_t thread)
{
	(void)where, (void)thread;
}

void __kmpc_target_deinit(void)
{
}

int omp_is_initial_device(void)
{
	return 0;
}

int omp_get_device_num(void)
{
	return __omp_rtl_device_environment.device_number;
}

void *__llvm_omp_indirect_call_lookup(void *host)
{
	for (uint64_t i = 0; i < __omp_rtl_device_environment.indirect_call_count; i++) {
		if (__omp_rtl_device_environment.indirect_calls[i][0] == host)
			return __omp_rtl_device_environment.indirect_calls[i][1];
	}
	return host;
}

/* This gives the launch environment's 32-bit word at that index. */
uint32_t launch_environment_word(int index)
{
	return ((uint32_t *)last_launch_environment)[index];
}
