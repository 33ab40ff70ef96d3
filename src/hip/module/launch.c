/* Launches on one device. */
#include "hip/module/launch.h"

#define MAX_BLOCKS_ALONG_Y_AND_Z 65536

/* Returns the stream if the launch may try the fast path, and NULL otherwise. */
static inline struct femur_stream *fast_path_stream(hipStream_t handle)
{
	struct femur_stream *stream =
		likely(femur_machine.ready && !femur_any_capture()) ? hip_stream(handle) : NULL;

	return likely(stream && !stream->detached) ? stream : NULL;
}

static FEMUR_NOINLINE hipError_t launch_slowly(const void *function, bool by_handle,
					       const struct femur_shape *shape, void **args,
					       hipStream_t stream, void **extra)
{
	const uint32_t *grid = shape->blocks, *block = shape->threads;
	struct hip_launch launch;

	hip_describe_launch(&launch, function, (dim3){ grid[0], grid[1], grid[2] },
			    (dim3){ block[0], block[1], block[2] }, shape->shared_bytes, args);
	return hip_launch(&launch, by_handle, stream, extra);
}

hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			   size_t shared_size, hipStream_t handle)
{
	struct femur_shape shape;

	/*
	 * Copying each dim3 whole stores it in the pieces that are read later, which suits store
	 * forwarding.
	 */
	memcpy(shape.blocks, &grid, sizeof(grid));
	memcpy(shape.threads, &block, sizeof(block));
	shape.shared_bytes = shared_size;

	struct femur_stream *stream = fast_path_stream(handle);
	const struct femur_kernel *kernel =
		stream ? femur_registry_loaded_kernel(function, stream->device) : NULL;

	if (likely(kernel && femur_launch_fast(stream, kernel, &shape, args)))
		return REPORT(hipSuccess);
	return WITH_GPU(launch_slowly(function, false, &shape, args, handle, NULL));
}

static FEMUR_NOINLINE bool launch_packed(struct femur_stream *stream,
					 const struct femur_kernel *kernel,
					 const struct femur_shape *shape, void **extra)
{
	struct femur_launch packed;

	packed.arguments = NULL;
	packed.data = NULL;
	return hip_read_extra(extra, &packed) &&
	       femur_launch_fast_packed(stream, kernel, shape, packed.data, packed.data_bytes);
}

static inline bool launch_fast(hipFunction_t function, const struct femur_shape *shape,
			       hipStream_t handle, void **args, void **extra)
{
	const struct femur_kernel *kernel = femur_handles_find(&femur_kernels, function);
	struct femur_stream *stream = fast_path_stream(handle);

	if (unlikely(!stream || !kernel || kernel->device != stream->device))
		return false;
	return likely(!extra) ? femur_launch_fast(stream, kernel, shape, args)
			      : !args && launch_packed(stream, kernel, shape, extra);
}

bool hip_launch_fast(hipFunction_t function, const struct femur_shape *shape, hipStream_t handle,
		     void **args, void **extra)
{
	return launch_fast(function, shape, handle, args, extra);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
				 unsigned int grid_z, unsigned int block_x, unsigned int block_y,
				 unsigned int block_z, unsigned int shared_size, hipStream_t handle,
				 void **args, void **extra)
{
	const struct femur_shape shape = { { grid_x, grid_y, grid_z },
					   { block_x, block_y, block_z },
					   shared_size };

	if (ABI_LIMITS_MODULE_GRID &&
	    unlikely(grid_x > INT32_MAX || MAX(grid_y, grid_z) > MAX_BLOCKS_ALONG_Y_AND_Z))
		return REPORT(femur_fail(hipErrorInvalidValue,
					 "a grid of %u x %u x %u blocks is "
					 "beyond the device's limits",
					 grid_x, grid_y, grid_z));
	if (likely(launch_fast(function, &shape, handle, args, extra)))
		return REPORT(hipSuccess);
	return WITH_GPU(
		hip_as_module_error(launch_slowly(function, true, &shape, args, handle, extra)));
}

static hipError_t launch_as(struct hip_launch *launch, bool cooperative, bool by_handle,
			    hipStream_t stream, void **extra)
{
	struct femur_launch *core = &launch->operation.launch;

	launch->params.attributes.cooperative = core->cooperative = cooperative;

	hipError_t error = hip_resolve_launch(launch, by_handle, stream, extra);

	if (error)
		return error;
	if (cooperative && !by_handle &&
	    core->shared_bytes > femur_kernel_max_dynamic_lds(core->kernel))
		return femur_fail(hipErrorCooperativeLaunchTooLarge,
				  "%s: no block fits with %zu bytes of dynamic shared memory",
				  core->kernel->name, core->shared_bytes);
	return hip_submit(launch->stream, &launch->operation);
}

hipError_t hipLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **args,
				      unsigned int shared_size, hipStream_t stream)
{
	struct hip_launch launch;

	hip_describe_launch(&launch, function, grid, block, shared_size, args);
	return WITH_GPU(launch_as(&launch, true, false, stream, NULL));
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned int grid_x,
					    unsigned int grid_y, unsigned int grid_z,
					    unsigned int block_x, unsigned int block_y,
					    unsigned int block_z, unsigned int shared_size,
					    hipStream_t stream, void **args)
{
	struct hip_launch launch;

	hip_describe_launch(&launch, function, (dim3){ grid_x, grid_y, grid_z },
			    (dim3){ block_x, block_y, block_z }, shared_size, args);
	return WITH_GPU(hip_as_module_error(launch_as(&launch, true, true, stream, NULL)));
}

/* The attributes that this ignores are hints about hardware that AMD GPUs lack. */
static hipError_t launch_with(struct hip_launch *launch, const hipLaunchAttribute *attributes,
			      unsigned count, bool by_handle, hipStream_t stream, void **extra)
{
	bool cooperative = false;

	if (count && !attributes)
		return hipErrorInvalidValue;
	for (unsigned i = 0; i < count; i++) {
		switch (attributes[i].id) {
		case hipLaunchAttributeCooperative:
			cooperative = attributes[i].val.cooperative;
			break;
		case hipLaunchAttributeAccessPolicyWindow:
		case hipLaunchAttributePriority:
		case hipLaunchAttributeMemSyncDomainMap:
		case hipLaunchAttributeMemSyncDomain:
			break;
		default:
			return femur_fail(hipErrorInvalidValue, "a launch has no attribute %d",
					  attributes[i].id);
		}
	}
	return launch_as(launch, cooperative, by_handle, stream, extra);
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *function, void **args)
{
	struct hip_launch launch;

	if (!config)
		return REPORT(function ? hipErrorInvalidConfiguration
				       : hipErrorInvalidDeviceFunction);
	hip_describe_launch(&launch, function, config->gridDim, config->blockDim,
			    config->dynamicSmemBytes, args);
	return WITH_GPU(
		launch_with(&launch, config->attrs, config->numAttrs, false, config->stream, NULL));
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config, hipFunction_t function,
				void **args, void **extra)
{
	struct hip_launch launch;

	if (!config)
		return REPORT(function ? hipErrorInvalidValue : hipErrorInvalidHandle);

	const struct femur_shape shape = {
		{ config->gridDimX, config->gridDimY, config->gridDimZ },
		{ config->blockDimX, config->blockDimY, config->blockDimZ },
		config->sharedMemBytes,
	};

	if (!config->numAttrs && hip_launch_fast(function, &shape, config->hStream, args, extra))
		return REPORT(hipSuccess);
	hip_describe_launch(&launch, function,
			    (dim3){ config->gridDimX, config->gridDimY, config->gridDimZ },
			    (dim3){ config->blockDimX, config->blockDimY, config->blockDimZ },
			    config->sharedMemBytes, args);
	return WITH_GPU(hip_as_module_error(launch_with(&launch, config->attrs, config->numAttrs,
							true, config->hStream, extra)));
}
