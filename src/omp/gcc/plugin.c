/* The calls with which libgomp finds the plugin's devices, starts them and stops them. */
#include <stdio.h>
#include <stdlib.h>

#include "memory/memory.h"
#include "omp/gcc/image.h"
#include "omp/gcc/libgomp.h"
#include "omp/gcc/queue.h"
#include "omp/gcc/settings.h"
#include "omp/properties.h"
#include "runtime/start.h"

#define TYPE_GCN 8
#define CAN_RUN_OPENMP 0x4
#define CAN_RUN_OPENACC 0x8
/* Each region under way needs stacks for all its threads, which on a large GPU take over 100 MB. */
#define MOST_NOWAIT_REGIONS 8

enum requirement {
	REQUIRES_UNIFIED_ADDRESS = 0x10,
	REQUIRES_UNIFIED_SHARED_MEMORY = 0x20,
	REQUIRES_REVERSE_OFFLOAD = 0x80,
	REQUIRES_SELF_MAPS = 0x400,
	NEED_HOST_MEMORY = REQUIRES_UNIFIED_SHARED_MEMORY | REQUIRES_SELF_MAPS,
	KNOWN_REQUIREMENTS = REQUIRES_UNIFIED_ADDRESS | REQUIRES_REVERSE_OFFLOAD | NEED_HOST_MEMORY,
};

/* These are values of acc_device_property_t. */
enum property {
	MEMORY = 1,
	FREE_MEMORY,
	NAME = 0x10001,
	VENDOR,
	DRIVER,
};

/* This is libgomp's first call. It refuses the plugin, and says so, unless the version is its own.
 */
unsigned GOMP_OFFLOAD_version(void)
{
	return gcc_libgomp_find(__builtin_return_address(0)) ? LIBGOMP_VERSION : 0;
}

const char *GOMP_OFFLOAD_get_name(void)
{
	return "gcn";
}

int GOMP_OFFLOAD_get_type(void)
{
	return TYPE_GCN;
}

unsigned GOMP_OFFLOAD_get_caps(void)
{
	return CAN_RUN_OPENMP | CAN_RUN_OPENACC;
}

/* Returns -1 if there are GPUs, but they cannot meet the program's requirements. */
int GOMP_OFFLOAD_get_num_devices(unsigned requirements)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, gcc_settings_read);
	if (femur_start()) {
		if (!gcc_settings.needs_gpu)
			return 0;
		femur_warn("error: GCN_SUPPRESS_HOST_FALLBACK is set, and no GPU can be used");
		exit(EXIT_FAILURE);
	}
	if (requirements & ~KNOWN_REQUIREMENTS)
		return femur_fail_and_warn(
			-1, "the program has the requirements %#x, which Femur does not know",
			requirements & ~KNOWN_REQUIREMENTS);
	if (requirements & NEED_HOST_MEMORY && !femur_device_at(0)->info.svm_by_default)
		return femur_fail_and_warn(-1, "the program requires " OFFLOAD_NEEDS_XNACK);
	for (int i = 0; i < femur_machine.device_count; i++) {
		gcc_devices[i].gpu = femur_device_at(i);
		gcc_devices[i].sources.lock.rank = FEMUR_RANK_OPENMP_DEVICE;
	}
	return femur_machine.device_count;
}

const char *GOMP_OFFLOAD_get_uid(int device)
{
	return offload_unique_name(gcc_devices[device].gpu);
}

union acc_property GOMP_OFFLOAD_openacc_get_property(int device, int property)
{
	const struct femur_device *gpu = gcc_devices[device].gpu;

	switch (property) {
	case MEMORY:
		return (union acc_property){ .number = gpu->info.memory_bytes };
	case FREE_MEMORY:
		return (union acc_property){ .number = femur_memory_available(gpu) };
	case NAME:
		return (union acc_property){ gpu->info.name };
	case VENDOR:
		return (union acc_property){ "AMD" };
	case DRIVER:
		return (union acc_property){ "Femur " PACKAGE_VERSION };
	default:
		return (union acc_property){ NULL };
	}
}

bool GOMP_OFFLOAD_init_device(int device)
{
	return !femur_start() &&
	       (gcc_devices[device].nowait_regions = gcc_queue_create(MOST_NOWAIT_REGIONS));
}

/* acc_shutdown has unloaded the images by now. At exit they stay, and only their destructors run.
 */
bool GOMP_OFFLOAD_fini_device(int number)
{
	struct gcc_device *device = &gcc_devices[number];

	if (femur_machine.forked)
		return true;
	gcc_queue_destroy(device->nowait_regions);
	device->nowait_regions = NULL;
	gcc_images_run_destructors(device);
	gcc_workspaces_free(device);
	return true;
}

/* The plugin keeps nothing for a thread. */
void *GOMP_OFFLOAD_openacc_create_thread_data(int device)
{
	(void)device;
	return NULL;
}

void GOMP_OFFLOAD_openacc_destroy_thread_data(void *data)
{
	(void)data;
}
