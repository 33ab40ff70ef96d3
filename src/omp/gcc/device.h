/* What the plugin keeps for one GPU. libgomp's numbers are the core's, and so agree with HIP's. */
#ifndef FEMUR_OMP_GCC_DEVICE_H
#define FEMUR_OMP_GCC_DEVICE_H

#include "omp/streams.h"

struct gcc_device {
	struct femur_device *gpu;
	struct offload_streams streams;
	struct gcc_queue *nowait_regions;
	struct gcc_image *images; /* libgomp's lock for the device guards this list. */
	struct femur_spinlock lock;
	struct gcc_workspace *idle_workspaces; /* The lock above guards this one. */
};

extern struct gcc_device gcc_devices[FEMUR_MAX_DEVICES];

#endif
