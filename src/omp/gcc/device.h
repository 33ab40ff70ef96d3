/* What the plugin keeps for one GPU. libgomp's numbers are the core's, and so agree with HIP's. */
#ifndef FEMUR_OMP_GCC_DEVICE_H
#define FEMUR_OMP_GCC_DEVICE_H

#include "omp/streams.h"
#include "util/ordered.h"

/* The host's pages from which there have been uploads: see strays.h. */
struct gcc_sources {
	struct femur_mutex lock;
	struct femur_ordered uploaded, opened;
	uintptr_t lowest, highest;
};

struct gcc_device {
	struct femur_device *gpu;
	struct offload_streams streams;
	struct gcc_queue *nowait_regions;
	struct gcc_image *images; /* libgomp's lock for the device guards this list. */
	struct gcc_sources sources;
	struct gcc_workspace *_Atomic workspaces;
};

extern struct gcc_device gcc_devices[FEMUR_MAX_DEVICES];

#endif
