#include "copy/pitched.h"

#include <string.h>

#include "device/machine.h"

/* Grows `span` to `count` of itself, `pitch` apart. False if they overlap or the sum wraps. */
static bool repeat(size_t *span, size_t count, size_t pitch)
{
	size_t last;

	return count == 1 || (pitch >= *span && !__builtin_mul_overflow(count - 1, pitch, &last) &&
			      !__builtin_add_overflow(last, *span, span));
}

enum femur_status femur_pitched_check(struct femur_pitched *end, struct femur_extent extent)
{
	const struct femur_allocation *first = end->allocation;
	size_t span = extent.width;
	uintptr_t last;

	end->overhang = 0;
	if (!repeat(&span, extent.height, end->row_pitch) ||
	    !repeat(&span, extent.depth, end->slice_pitch) ||
	    __builtin_add_overflow((uintptr_t)end->start, span, &last) || last > PTRDIFF_MAX)
		return femur_fail(
			FEMUR_BAD_VALUE,
			"%zu x %zu x %zu bytes do not fit at %p with pitches of %zu and %zu",
			extent.width, extent.height, extent.depth, (void *)end->start,
			end->row_pitch, end->slice_pitch);
	if (!first || last <= (uintptr_t)first->base + first->size)
		return FEMUR_OK;
	if (!femur_allocation_holds(first, end->start, span))
		return femur_fail(FEMUR_BAD_VALUE,
				  "%zu bytes at %p run past the end of the %zu bytes at %p", span,
				  (void *)end->start, first->size, (void *)first->base);
	end->overhang = last - (uintptr_t)first->base - first->size;
	return FEMUR_OK;
}

bool femur_pitched_reach_adjoining(const struct femur_pitched *end,
				   const struct femur_device *device)
{
	struct femur_allocation *mapping = end->allocation;
	const char *last = mapping->base + mapping->size + end->overhang;

	while (mapping->base + mapping->size < last) {
		mapping = femur_map_find(mapping->base + mapping->size);
		if (!mapping || !femur_memory_reach(mapping, device))
			return false;
	}
	return true;
}

/* Virtual and imported memory may be closed even to the device that holds it. */
struct femur_device *femur_pitched_worker(const struct femur_pitched *end)
{
	if (femur_pitched_reach(end, end->allocation->device))
		return end->allocation->device;
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (femur_pitched_reach(end, femur_device_at(i)))
			return femur_device_at(i);
	}
	return femur_fail(NULL, "no device has access to all that is at %p", (void *)end->start);
}

static void make_rows_of_slices(struct femur_copy *copy)
{
	copy->extent.height = copy->extent.depth;
	copy->extent.depth = 1;
	copy->to.row_pitch = copy->to.slice_pitch;
	copy->from.row_pitch = copy->from.slice_pitch;
}

void femur_copy_collapse(struct femur_copy *copy)
{
	const struct femur_pitched *to = &copy->to, *from = &copy->from;
	struct femur_extent *extent = &copy->extent;

	if (femur_extent_linear(copy->extent))
		return;
	if (extent->height == 1)
		make_rows_of_slices(copy);
	if (to->slice_pitch == to->row_pitch * extent->height &&
	    from->slice_pitch == from->row_pitch * extent->height) {
		extent->height *= extent->depth;
		extent->depth = 1;
	}
	if (to->row_pitch == extent->width && from->row_pitch == extent->width) {
		extent->width *= extent->height;
		make_rows_of_slices(copy);
	}
}

static char *row_of(const struct femur_pitched *end, size_t y, size_t z)
{
	return end->start + y * end->row_pitch + z * end->slice_pitch;
}

void femur_copy_by_cpu(const struct femur_copy *copy)
{
	ptrdiff_t to_shift = copy->to.allocation ? copy->to.allocation->cpu_shift : 0;
	ptrdiff_t from_shift = copy->from.allocation ? copy->from.allocation->cpu_shift : 0;

	for (size_t z = 0; z < copy->extent.depth; z++) {
		for (size_t y = 0; y < copy->extent.height; y++)
			memmove(row_of(&copy->to, y, z) + to_shift,
				row_of(&copy->from, y, z) + from_shift, copy->extent.width);
	}
}

/* A piece is part of a row, some rows of a slice, or some slices. */
static struct femur_extent largest_piece(struct femur_extent whole, size_t limit)
{
	struct femur_extent piece = { .width = MIN(whole.width, limit) };

	piece.height = MIN(whole.height, limit / piece.width);
	piece.depth = MIN(whole.depth, limit / piece.width / piece.height);
	return piece;
}

size_t femur_copy_piece_count(const struct femur_copy *copy, size_t limit)
{
	if (femur_extent_bytes(copy->extent) <= limit)
		return 1;

	struct femur_extent whole = copy->extent, step = largest_piece(whole, limit);

	return DIVIDE_UP(whole.width, step.width) * DIVIDE_UP(whole.height, step.height) *
	       DIVIDE_UP(whole.depth, step.depth);
}

struct femur_copy femur_copy_piece(const struct femur_copy *copy, size_t limit, size_t index)
{
	if (femur_extent_bytes(copy->extent) <= limit)
		return *copy;

	struct femur_extent whole = copy->extent, step = largest_piece(whole, limit);
	size_t across = DIVIDE_UP(whole.width, step.width);
	size_t down = DIVIDE_UP(whole.height, step.height);
	size_t x = index % across * step.width, y = index / across % down * step.height;
	size_t z = index / across / down * step.depth;
	struct femur_copy piece = *copy;

	piece.to.start = row_of(&copy->to, y, z) + x;
	piece.from.start = row_of(&copy->from, y, z) + x;
	piece.extent = (struct femur_extent){ MIN(step.width, whole.width - x),
					      MIN(step.height, whole.height - y),
					      MIN(step.depth, whole.depth - z) };
	return piece;
}
