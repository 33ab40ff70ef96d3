/* One binary's image on one device, set up as LLVM's device library expects. */
#ifndef FEMUR_OMP_LLVM_IMAGE_H
#define FEMUR_OMP_LLVM_IMAGE_H

#include "launch/launch.h"
#include "module/module.h"
#include "omp/llvm/context.h"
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

/*
 * Loads an image, maps its variables and runs its constructors. If ROCr refuses the image, this
 * prints the reason and returns NULL.
 */
struct offload_image *offload_image_load(struct offload_context *context, struct femur_bytes code,
					 const offload_entries *entries);
void offload_image_run_destructors(struct offload_context *context, struct offload_image *image);
void offload_image_unload(struct offload_image *image);

/* Copies from the image's variable of that name. Returns false if it has none of that size. */
bool offload_image_read(struct offload_context *context, const struct offload_image *image,
			const char *name, void *to, size_t size);

/*
 * Launches one of the image's kernels and waits, serving the kernel's calls to the host meanwhile.
 * The copies follow the kernel, and are complete on return too.
 */
void offload_image_run(struct offload_context *context, const struct offload_image *image,
		       struct femur_launch *launch, const struct offload_results *results);

/* Copies the runtime's own data to the device. A failure ends the program. */
void offload_upload(struct offload_context *context, void *to, const void *from, size_t size);

#endif
