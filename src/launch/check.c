#include "launch/check.h"

#include "module/occupancy.h"

static FEMUR_NOINLINE enum femur_status check_shape(const struct femur_launch *launch,
						    const struct femur_device_info *info)
{
	const struct femur_kernel *kernel = launch->kernel;
	const uint32_t *blocks = launch->blocks, *threads = launch->threads;
	double block_threads = (double)threads[0] * threads[1] * threads[2];

	if (block_threads == 0 || block_threads > info->max_block_threads ||
	    threads[0] > info->max_block[0] || threads[1] > info->max_block[1] ||
	    threads[2] > info->max_block[2])
		return femur_fail(FEMUR_BAD_BLOCK,
				  "%s: a block of %u x %u x %u threads; the device takes 1 to %u",
				  kernel->name, threads[0], threads[1], threads[2],
				  info->max_block_threads);
	for (int i = 0; i < 3; i++) {
		if (!blocks[i] || blocks[i] > INT32_MAX ||
		    (uint64_t)blocks[i] * threads[i] > UINT32_MAX)
			return femur_fail(FEMUR_BAD_GRID,
					  "%s: %u blocks of %u threads along %c; the device takes "
					  "1 to 2^31 - 1 blocks, and up to 2^32 - 1 threads",
					  kernel->name, blocks[i], threads[i], 'x' + i);
	}
	if (block_threads > kernel->max_block_threads)
		return femur_fail(FEMUR_OVER_LAUNCH_BOUNDS,
				  "%s: a block of %.0f threads; its launch bounds allow %u",
				  kernel->name, block_threads, kernel->max_block_threads);
	if (launch->shared_bytes > info->lds_bytes ||
	    launch->shared_bytes + kernel->lds_bytes > info->lds_bytes)
		return femur_fail(
			FEMUR_BAD_VALUE, "%s: %u + %zu bytes of shared memory; the device has %u",
			kernel->name, kernel->lds_bytes, launch->shared_bytes, info->lds_bytes);
	if (info->major >= 12 && MAX(blocks[1], blocks[2]) > FEMUR_NARROW_GRID_BLOCKS)
		return femur_fail(FEMUR_BAD_GRID, "%s: the device takes %d blocks along y and z",
				  kernel->name, FEMUR_NARROW_GRID_BLOCKS);
	return FEMUR_OK;
}

static FEMUR_COLD enum femur_status check_cooperative(const struct femur_launch *launch)
{
	const struct femur_kernel *kernel = launch->kernel;
	uint32_t most = femur_occupancy_of_device(kernel, femur_size_product(launch->threads),
						  launch->shared_bytes);

	if (!kernel->device->info.cooperative)
		return femur_fail(FEMUR_UNSUPPORTED, "device %d has no cooperative launch",
				  kernel->device->ordinal);
	if (femur_size_product(launch->blocks) > most)
		return femur_fail(FEMUR_GRID_NOT_RESIDENT,
				  "%s: %u x %u x %u blocks; the device holds %u of them at once",
				  kernel->name, launch->blocks[0], launch->blocks[1],
				  launch->blocks[2], most);
	return FEMUR_OK;
}

enum femur_status femur_launch_check(const struct femur_launch *launch)
{
	const struct femur_kernel *kernel = launch->kernel;
	enum femur_status status = FEMUR_OK;

	if (unlikely(!femur_launch_shape_is_usual(launch)) &&
	    (status = check_shape(launch, &kernel->device->info)))
		return status;
	if (unlikely(!launch->arguments && !launch->data && kernel->argument_count))
		return femur_fail(FEMUR_BAD_VALUE, "%s: its arguments are missing", kernel->name);
	return launch->cooperative ? check_cooperative(launch) : FEMUR_OK;
}
