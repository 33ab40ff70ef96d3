#include "stream/box.h"

#include <string.h>

#include "memory/memory.h"
#include "stream/foreign.h"
#include "trace/checked.h"

/* Grows `span` to `count` of itself, `pitch` apart. False if they overlap or the sum wraps. */
static bool repeat(size_t *span, size_t count, size_t pitch)
{
	size_t last;

	return count == 1 || (pitch >= *span && !__builtin_mul_overflow(count - 1, pitch, &last) &&
			      !__builtin_add_overflow(last, *span, span));
}

enum femur_status femur_place_locate(struct femur_pitched at, struct femur_extent extent,
				     bool on_host, struct femur_place *out_place)
{
	struct femur_allocation *first =
		on_host ? femur_map_find(at.start) : femur_find_with_foreign(at.start);
	size_t span = extent.width;
	uintptr_t end;

	*out_place = (struct femur_place){ at, first, 0 };
	if (!repeat(&span, extent.height, at.row_pitch) ||
	    !repeat(&span, extent.depth, at.slice_pitch) ||
	    __builtin_add_overflow((uintptr_t)at.start, span, &end) || end > PTRDIFF_MAX)
		return femur_fail(
			FEMUR_BAD_VALUE,
			"%zu x %zu x %zu bytes do not fit at %p with pitches of %zu and %zu",
			extent.width, extent.height, extent.depth, (void *)at.start, at.row_pitch,
			at.slice_pitch);
	if (!first || end <= (uintptr_t)first->base + first->size)
		return FEMUR_OK;
	if (!femur_allocation_holds(first, at.start, span))
		return femur_fail(FEMUR_BAD_VALUE,
				  "%zu bytes at %p run past the end of the %zu bytes at %p", span,
				  (void *)at.start, first->size, (void *)first->base);
	out_place->overhang = end - (uintptr_t)first->base - first->size;
	return FEMUR_OK;
}

bool femur_place_reach(const struct femur_place *place, const struct femur_device *device)
{
	struct femur_allocation *chunk = place->allocation;

	if (!chunk)
		return true;

	const char *end = chunk->base + chunk->size + place->overhang;

	while (chunk && femur_memory_reach(chunk, device)) {
		if (chunk->base + chunk->size >= end)
			return true;
		chunk = femur_map_find(chunk->base + chunk->size);
	}
	return false;
}

/* Virtual and imported memory may be closed even to the device that holds it. */
struct femur_device *femur_place_worker(const struct femur_place *place)
{
	if (femur_place_reach(place, place->allocation->device))
		return place->allocation->device;
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (femur_place_reach(place, femur_device_at(i)))
			return femur_device_at(i);
	}
	return femur_fail(NULL, "no device has access to all that is at %p",
			  (void *)place->at.start);
}

static void make_rows_of_slices(struct femur_box *box)
{
	box->extent.height = box->extent.depth;
	box->extent.depth = 1;
	box->to.at.row_pitch = box->to.at.slice_pitch;
	box->from.at.row_pitch = box->from.at.slice_pitch;
}

void femur_box_collapse(struct femur_box *box)
{
	const struct femur_pitched *to = &box->to.at, *from = &box->from.at;
	struct femur_extent *extent = &box->extent;

	if (femur_box_linear(box))
		return;
	if (extent->height == 1)
		make_rows_of_slices(box);
	if (to->slice_pitch == to->row_pitch * extent->height &&
	    from->slice_pitch == from->row_pitch * extent->height) {
		extent->height *= extent->depth;
		extent->depth = 1;
	}
	if (to->row_pitch == extent->width && from->row_pitch == extent->width) {
		extent->width *= extent->height;
		make_rows_of_slices(box);
	}
}

static char *row_of(const struct femur_place *place, size_t y, size_t z)
{
	return place->at.start + y * place->at.row_pitch + z * place->at.slice_pitch;
}

void femur_box_copy_by_cpu(const struct femur_box *box)
{
	ptrdiff_t to_shift = box->to.allocation ? box->to.allocation->cpu_shift : 0;
	ptrdiff_t from_shift = box->from.allocation ? box->from.allocation->cpu_shift : 0;

	for (size_t z = 0; z < box->extent.depth; z++) {
		for (size_t y = 0; y < box->extent.height; y++)
			memmove(row_of(&box->to, y, z) + to_shift,
				row_of(&box->from, y, z) + from_shift, box->extent.width);
	}
}

static hsa_agent_t owner_of(const struct femur_place *place)
{
	const struct femur_device *device = place->allocation->device;

	return femur_place_on_host(place) ? device->host->agent : device->agent;
}

enum femur_status femur_box_start_dma(struct femur_device *device, const struct femur_box *box,
				      const struct femur_fence *after,
				      struct femur_fence **out_done)
{
	enum femur_status status = femur_fence_create(device, out_done);

	if (status)
		return status;
	FEMUR_TELL_CHECKER(transfer, femur_place_for_gpu(&box->to), femur_place_for_gpu(&box->from),
			   box->extent.width);
	status = FEMUR_HSA(amd_memory_async_copy, femur_place_for_gpu(&box->to), owner_of(&box->to),
			   femur_place_for_gpu(&box->from), owner_of(&box->from), box->extent.width,
			   after != NULL, after ? &after->signal : NULL, (*out_done)->signal);
	if (status) {
		femur_fence_release(*out_done);
		*out_done = NULL;
	}
	return status;
}

/* A piece is part of a row, some rows of a slice, or some slices. */
static struct femur_extent largest_piece(struct femur_extent whole, size_t limit)
{
	struct femur_extent piece = { .width = MIN(whole.width, limit) };

	piece.height = MIN(whole.height, limit / piece.width);
	piece.depth = MIN(whole.depth, limit / piece.width / piece.height);
	return piece;
}

size_t femur_box_pieces(const struct femur_box *box, size_t limit)
{
	struct femur_extent whole = box->extent, step = largest_piece(whole, limit);

	return DIVIDE_UP(whole.width, step.width) * DIVIDE_UP(whole.height, step.height) *
	       DIVIDE_UP(whole.depth, step.depth);
}

struct femur_box femur_box_piece(const struct femur_box *box, size_t limit, size_t index)
{
	struct femur_extent whole = box->extent, step = largest_piece(whole, limit);
	size_t across = DIVIDE_UP(whole.width, step.width);
	size_t down = DIVIDE_UP(whole.height, step.height);
	size_t x = index % across * step.width, y = index / across % down * step.height;
	size_t z = index / across / down * step.depth;
	struct femur_box piece = *box;

	piece.to.at.start = row_of(&box->to, y, z) + x;
	piece.from.at.start = row_of(&box->from, y, z) + x;
	piece.extent = (struct femur_extent){ MIN(step.width, whole.width - x),
					      MIN(step.height, whole.height - y),
					      MIN(step.depth, whole.depth - z) };
	return piece;
}
