/* One binary's image on one device, set up as LLVM's device library expects. */
#ifndef FEMUR_OMP_IMAGE_H
#define FEMUR_OMP_IMAGE_H

#include "launch/launch.h"
#include "module/module.h"
#include "omp/work.h"
#include "util/vector.h"

typedef FEMUR_VECTOR(struct offload_entry) offload_entries;

struct offload_image {
	struct offload_device *device;
	const offload_entries *entries;
	struct femur_module *module;
	struct offload_rpc *rpc; /* NULL unless it has LLVM's client for calls to the host. */
	struct offload_block {
		char *address;
		size_t size;
	} heap, indirect_calls;
};

/* Maps its variables and runs its constructors. NULL, with the reason given, if ROCr refuses it. */
struct offload_image *offload_image_load(struct offload_work *work, struct femur_bytes code,
					 const offload_entries *entries);
/* Runs its destructors. */
void offload_image_finish(struct offload_work *work, struct offload_image *image);
void offload_image_unload(struct offload_image *image);

/* Copies from the image's variable of that name. False if it has none of that size. */
bool offload_image_read(struct offload_work *work, const struct offload_image *image,
			const char *name, void *to, size_t size);

/* Launches one of its kernels and waits, serving the kernel's calls to the host meanwhile. */
void offload_image_run(struct offload_work *work, const struct offload_image *image,
		       struct femur_launch *launch);

/* Copies to the device, in the work's stream. Terminates on failure. */
void offload_upload(struct offload_work *work, void *to, const void *from, size_t size);
/* Device memory that holds a copy of `data`, unless that is NULL. Terminates on failure. */
struct offload_block offload_block_take(struct offload_work *work, const void *data, size_t size);

#endif
