/* The two ends of a copy, and the box of bytes that moves between them. */
#ifndef FEMUR_COPY_PITCHED_H
#define FEMUR_COPY_PITCHED_H

#include "memory/foreign.h"
#include "memory/memory.h"

/* Rows of `width` bytes, `height` of them in each of `depth` slices. */
struct femur_extent {
	size_t width, height, depth;
};

/* The start of a copy, and the bytes from one row or slice to the next. */
struct femur_pitched {
	char *start;
	size_t row_pitch, slice_pitch;
	struct femur_allocation *allocation; /* Once located, NULL stands for pageable memory. */
	size_t overhang; /* Once checked, the bytes in virtual mappings that adjoin that allocation.
			  */
};

/* A fill is described in the same way, with `from` equal to `to`. */
struct femur_copy {
	struct femur_pitched to, from;
	struct femur_extent extent;
};

/* The product of two sizes. If that wraps, it returns a size that no memory has. */
static inline size_t femur_bytes_of(size_t count, size_t each)
{
	size_t bytes;

	return __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes;
}

static inline bool femur_extent_linear(struct femur_extent extent)
{
	return extent.height == 1 && extent.depth == 1;
}

static inline bool femur_extent_empty(struct femur_extent extent)
{
	return !extent.width || !extent.height || !extent.depth;
}

static inline size_t femur_extent_bytes(struct femur_extent extent)
{
	return extent.width * extent.height * extent.depth;
}

/* Looks the start up. With `on_host`, ROCr is not asked about a pointer that we do not know. */
static inline struct femur_pitched *femur_pitched_locate(struct femur_pitched *end, bool on_host)
{
	end->allocation =
		on_host ? femur_map_find(end->start) : femur_find_with_foreign(end->start);
	return end;
}

/* Checks that the rows of a located end stay apart, and inside their allocation. */
enum femur_status femur_pitched_check(struct femur_pitched *end, struct femur_extent extent);

/* The rest is for ends that have passed that check. */

static inline bool femur_pitched_on_host(const struct femur_pitched *end)
{
	return !end->allocation || femur_allocation_on_host(end->allocation);
}

/* The GPU that holds the memory, or NULL for the host. */
static inline struct femur_device *femur_pitched_gpu(const struct femur_pitched *end)
{
	return femur_pitched_on_host(end) ? NULL : end->allocation->device;
}

/* The address that a GPU must use. */
static inline char *femur_pitched_for_gpu(const struct femur_pitched *end)
{
	return end->start + (end->allocation ? end->allocation->gpu_shift : 0);
}

bool femur_pitched_reach_adjoining(const struct femur_pitched *end,
				   const struct femur_device *device);

/* Maps the memory for the device if need be. Pageable memory counts as in reach. */
static inline bool femur_pitched_reach(const struct femur_pitched *end,
				       const struct femur_device *device)
{
	return !end->allocation || (femur_memory_reach(end->allocation, device) &&
				    (!end->overhang || femur_pitched_reach_adjoining(end, device)));
}

/* For memory that is out of a stream's reach, returns a device that can do the work, or NULL. */
struct femur_device *femur_pitched_worker(const struct femur_pitched *end);

/* Joins the rows and slices that have no gap between them at either end. */
void femur_copy_collapse(struct femur_copy *copy);
/* Both ends must be on the host. */
void femur_copy_by_cpu(const struct femur_copy *copy);

/* Cuts a copy into pieces of at most `limit` bytes. The first counts them, the second returns one.
 */
size_t femur_copy_piece_count(const struct femur_copy *copy, size_t limit);
struct femur_copy femur_copy_piece(const struct femur_copy *copy, size_t limit, size_t index);

#endif
