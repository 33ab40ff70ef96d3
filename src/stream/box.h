/* What copies and fills share: a box of bytes that has been found in the address map. */
#ifndef FEMUR_STREAM_BOX_H
#define FEMUR_STREAM_BOX_H

#include "stream/copy.h"

/* One end of a box. Without an allocation, it is pageable memory. */
struct femur_place {
	struct femur_pitched at;
	struct femur_allocation *allocation;
	size_t overhang; /* Bytes in the chunks that are mapped after that allocation. */
};

/* In a fill, `from` is the same as `to`. */
struct femur_box {
	struct femur_place to, from;
	struct femur_extent extent;
};

static inline bool femur_place_on_host(const struct femur_place *place)
{
	return !place->allocation || femur_allocation_on_host(place->allocation);
}

static inline char *femur_place_for_gpu(const struct femur_place *place)
{
	return place->at.start + (place->allocation ? place->allocation->gpu_shift : 0);
}

/* Whether a blocking call on `device` must wait for work that touches the place. */
static inline bool femur_place_needs_wait(const struct femur_place *place,
					  const struct femur_device *device)
{
	return femur_place_on_host(place) || place->allocation->device != device ||
	       place->allocation->synchronous;
}

static inline bool femur_box_linear(const struct femur_box *box)
{
	return femur_extent_linear(box->extent);
}

/* ROCr takes one run of bytes, and one owner for each end. */
static inline bool femur_box_fits_dma(const struct femur_box *box)
{
	return femur_box_linear(box) && !box->to.overhang && !box->from.overhang;
}

static inline size_t femur_box_bytes(const struct femur_box *box)
{
	return box->extent.width * box->extent.height * box->extent.depth;
}

/* The extent must not be empty. With `on_host`, what is not in the map is pageable. */
enum femur_status femur_place_locate(struct femur_pitched at, struct femur_extent extent,
				     bool on_host, struct femur_place *out_place);
/* Maps the place for the device if need be. Pageable memory counts as in reach. */
bool femur_place_reach(const struct femur_place *place, const struct femur_device *device);

/* For a place that is out of a stream's reach: the device that does the work instead, or NULL. */
struct femur_device *femur_place_worker(const struct femur_place *place);

/* Joins the rows and slices that have no gap between them at either end. */
void femur_box_collapse(struct femur_box *box);
/* Both ends are on the host. */
void femur_box_copy_by_cpu(const struct femur_box *box);
/* Starts a DMA copy that waits for `after`, which may be NULL and must be held until it ends. */
enum femur_status femur_box_start_dma(struct femur_device *device, const struct femur_box *box,
				      const struct femur_fence *after,
				      struct femur_fence **out_done);

/* The box in pieces of at most `limit` bytes: how many there are, and one of them. */
size_t femur_box_pieces(const struct femur_box *box, size_t limit);
struct femur_box femur_box_piece(const struct femur_box *box, size_t limit, size_t index);

#endif
