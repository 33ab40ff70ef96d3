/* How many blocks of a kernel fit on a multiprocessor, and which block size fits best. */
#include "module/occupancy.h"

#include "hip/module/function.h"

/*
 * `by_handle` is true for the calls that take only a hipFunction_t. The one flag has no effect on
 * AMD GPUs.
 */
static hipError_t find(const void *function, bool by_handle, unsigned flags,
		       struct femur_kernel **out_kernel)
{
	if (flags & ~hipOccupancyDisableCachingOverride)
		return hipErrorInvalidValue;
	if (!by_handle)
		return hip_find_kernel(function, hip_device(), out_kernel);
	*out_kernel = femur_handles_find(&femur_kernels, (void *)function);
	return *out_kernel ? hipSuccess : hipErrorInvalidValue;
}

static hipError_t count_blocks(int *count, const void *function, bool by_handle, int threads,
			       size_t shared_bytes, unsigned flags)
{
	struct femur_kernel *kernel;
	hipError_t error = count ? find(function, by_handle, flags, &kernel) : hipErrorInvalidValue;

	if (error)
		return error;
	*count = femur_occupancy(kernel, threads, shared_bytes);
	return threads > 0 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *num_blocks, const void *function,
							int block_size, size_t shared_size)
{
	return WITH_GPU(count_blocks(num_blocks, function, false, block_size, shared_size, 0));
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *num_blocks,
								 const void *function,
								 int block_size, size_t shared_size,
								 unsigned int flags)
{
	return WITH_GPU(count_blocks(num_blocks, function, false, block_size, shared_size, flags));
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *num_blocks,
							      hipFunction_t function,
							      int block_size, size_t shared_size)
{
	return WITH_GPU(count_blocks(num_blocks, function, true, block_size, shared_size, 0));
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *num_blocks,
								       hipFunction_t function,
								       int block_size,
								       size_t shared_size,
								       unsigned int flags)
{
	return WITH_GPU(count_blocks(num_blocks, function, true, block_size, shared_size, flags));
}

static hipError_t suggest(int *blocks, int *threads, const void *function, bool by_handle,
			  size_t shared_bytes, int limit, unsigned flags)
{
	struct femur_kernel *kernel;
	hipError_t error = blocks && threads ? find(function, by_handle, flags, &kernel)
					     : hipErrorInvalidValue;

	if (error)
		return error;
	*threads = femur_occupancy_best_block(kernel, limit > 0 ? limit : INT32_MAX, shared_bytes);
	*blocks = femur_occupancy_of_device(kernel, *threads, shared_bytes);
	return hipSuccess;
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *function,
					     size_t shared_size, int block_limit)
{
	return WITH_GPU(
		suggest(grid_size, block_size, function, false, shared_size, block_limit, 0));
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
						   hipFunction_t function, size_t shared_size,
						   int block_limit)
{
	return WITH_GPU(
		suggest(grid_size, block_size, function, true, shared_size, block_limit, 0));
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
							    hipFunction_t function,
							    size_t shared_size, int block_limit,
							    unsigned int flags)
{
	return WITH_GPU(
		suggest(grid_size, block_size, function, true, shared_size, block_limit, flags));
}

/*
 * Femur launches no clusters, so this is AMD's answer for a GPU that lacks them (hip_platform.cpp).
 * Asked for a size, that first gives 0 without an error if not even one block fits.
 */
static hipError_t refuse_clusters(int *result, const void *function,
				  const hipLaunchConfig_t *config, bool asks_size)
{
	struct femur_kernel *kernel;

	if (!result || !config)
		return hipErrorInvalidValue;
	*result = 0;

	const hipError_t error = find(function, false, 0, &kernel);

	if (error || (asks_size && config->dynamicSmemBytes > femur_kernel_max_dynamic_lds(kernel)))
		return error;
	return femur_fail(hipErrorInvalidClusterSize, "device %d launches no clusters",
			  kernel->device->ordinal);
}

hipError_t hipOccupancyMaxPotentialClusterSize(int *size, const void *function,
					       const hipLaunchConfig_t *config)
{
	return WITH_GPU(refuse_clusters(size, function, config, true));
}

hipError_t hipOccupancyMaxActiveClusters(int *count, const void *function,
					 const hipLaunchConfig_t *config)
{
	return WITH_GPU(refuse_clusters(count, function, config, false));
}

static hipError_t get_available_shared(size_t *bytes, const void *function, int blocks, int threads)
{
	struct femur_kernel *kernel;
	hipError_t error = bytes && blocks > 0 && threads > 0 ? find(function, false, 0, &kernel)
							      : hipErrorInvalidValue;

	return error ? error
		     : STORE_OUT(bytes, femur_occupancy_shared_bytes(kernel, threads, blocks));
}

hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, const void *function,
						    int num_blocks, int block_size)
{
	return WITH_GPU(get_available_shared(shared_size, function, num_blocks, block_size));
}
