#include "copy/by_rows.h"

#include "copy/staging.h"
#include "queue/dma.h"

#define ROWS_IN_FLIGHT 32

struct rows {
	struct femur_device *device;
	struct femur_staging *pattern; /* A fill copies from this buffer. It is NULL for a copy. */
	struct femur_fence *in_flight[ROWS_IN_FLIGHT];
	size_t started;
};

/*
 * One DMA copy must stay within one virtual mapping. This finds the mapping at `offset`, and
 * shortens `size` to end there.
 */
static struct femur_pitched run_at(const struct femur_pitched *end, size_t offset, size_t *size)
{
	struct femur_pitched run = { end->start + offset, .allocation = end->allocation };

	if (end->overhang) {
		run.allocation = femur_map_find(run.start) ?: end->allocation;
		*size = MIN(*size,
			    (size_t)(run.allocation->base + run.allocation->size - run.start));
	}
	return run;
}

/* Naming the device as the owner of both ends makes it do the work, and it reaches both. */
static struct femur_dma_end dma_end(const struct femur_pitched *run, struct femur_device *device)
{
	return (struct femur_dma_end){ femur_pitched_for_gpu(run), device,
				       femur_pitched_on_host(run) };
}

static enum femur_status move_run(struct rows *rows, const struct femur_copy *run)
{
	struct femur_fence **slot = &rows->in_flight[rows->started++ % ROWS_IN_FLIGHT];
	const struct femur_dma_copy dma = { dma_end(&run->to, rows->device),
					    dma_end(&run->from, rows->device), run->extent.width };
	struct femur_fence *done;
	enum femur_status status = femur_fence_finish(*slot, true);

	*slot = NULL;
	if (dma.to.on_host && dma.from.on_host)
		femur_copy_by_cpu(run);
	else if (!status && !(status = femur_dma_start(&dma, &done)))
		*slot = done;
	return status;
}

static enum femur_status move_row(struct rows *rows, const struct femur_copy *copy, size_t y,
				  size_t z)
{
	const size_t to = y * copy->to.row_pitch + z * copy->to.slice_pitch;
	const size_t from = y * copy->from.row_pitch + z * copy->from.slice_pitch;
	enum femur_status status = FEMUR_OK;

	for (size_t x = 0, size; x < copy->extent.width && !status; x += size) {
		struct femur_copy run;

		size = copy->extent.width - x;
		if (rows->pattern) {
			const size_t phase = x % sizeof(uint32_t);

			run.from = (struct femur_pitched){ rows->pattern->memory->base + phase,
							   .allocation = rows->pattern->memory };
			size = MIN(size, FEMUR_STAGING_BYTES - phase);
		} else {
			run.from = run_at(&copy->from, from + x, &size);
		}
		run.to = run_at(&copy->to, to + x, &size);
		run.extent = (struct femur_extent){ size, 1, 1 };
		status = move_run(rows, &run);
	}
	return status;
}

static enum femur_status spread_pattern(struct rows *rows, uint32_t pattern, size_t width)
{
	const size_t words = DIVIDE_UP(MIN(width, FEMUR_STAGING_BYTES), sizeof(pattern));
	const enum femur_status status =
		femur_staging_take(rows->device, 0, words * sizeof(pattern), &rows->pattern);

	for (size_t i = 0; i < words && !status; i++)
		((uint32_t *)rows->pattern->memory->base)[i] = pattern;
	return status;
}

enum femur_status femur_copy_by_rows(const struct femur_copy *copy, const uint32_t *pattern,
				     struct femur_device *device)
{
	struct rows rows = { .device = device };
	enum femur_status status =
		pattern ? spread_pattern(&rows, *pattern, copy->extent.width) : FEMUR_OK;

	for (size_t z = 0; z < copy->extent.depth && !status; z++) {
		for (size_t y = 0; y < copy->extent.height && !status; y++)
			status = move_row(&rows, copy, y, z);
	}
	for (size_t i = 0; i < ROWS_IN_FLIGHT; i++)
		status = femur_fence_finish(rows.in_flight[i], true) ?: status;
	femur_staging_give(rows.pattern, 0);
	femur_note_foreign_writes();
	return status;
}
