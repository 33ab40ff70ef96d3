#include "stream/pinned_copy.h"

#include "memory/memory.h"
#include "stream/box_kernel.h"

/* Below this, staging costs less than the driver's calls. Neither figure is tuned on hardware. */
#define PIN_FROM_BYTES MIB(8)
/* One piece is pinned while the one before it is copied. */
#define PIECE_BYTES MIB(64)

struct piece {
	char *host;
	struct femur_fence *done;
};

/* ROCr unpins by address alone, so no two copies may pin the same pages at once. */
struct claim {
	const char *start, *end;
	struct claim *next;
};

static struct femur_lock lock;
static struct claim *claims;

static bool stake(struct claim *claim)
{
	femur_lock(&lock);

	const struct claim *other = claims;

	while (other && (other->end <= claim->start || other->start >= claim->end))
		other = other->next;
	if (!other) {
		claim->next = claims;
		claims = claim;
	}
	femur_unlock(&lock);
	return !other;
}

static void give_up(const struct claim *claim)
{
	struct claim **link = &claims;

	femur_lock(&lock);
	while (*link != claim)
		link = &(*link)->next;
	*link = claim->next;
	femur_unlock(&lock);
}

static enum femur_status finish(struct piece *piece)
{
	enum femur_status status = femur_fence_finish(piece->done, true);

	if (piece->host)
		femur_hsa.amd_memory_unlock(piece->host);
	*piece = (struct piece){ 0 };
	return status;
}

/* Starts on the front of the box, and takes that from it. */
static enum femur_status start(struct femur_device *device, struct femur_box *box,
			       struct piece *out_piece)
{
	struct femur_box front = *box;
	struct femur_place *host = front.from.allocation ? &front.to : &front.from;
	struct femur_allocation pin = { .device = device, .kind = FEMUR_MEMORY_HOST };
	const size_t past_page = ((uintptr_t)host->at.start + PIECE_BYTES) % FEMUR_PAGE_BYTES;
	char *for_gpu;

	/* Pieces share no page. */
	if (front.extent.width > PIECE_BYTES + FEMUR_PAGE_BYTES)
		front.extent.width = PIECE_BYTES - past_page;

	enum femur_status status = FEMUR_HSA(
		amd_memory_lock_to_pool, host->at.start, front.extent.width, &device->agent, 1,
		femur_memory_pool(device, pin.kind), 0, (void **)&for_gpu);

	if (status)
		return status;
	out_piece->host = host->at.start;
	pin.gpu_shift = for_gpu - host->at.start;
	host->allocation = &pin;
	status = femur_box_start_dma(device, &front, NULL, &out_piece->done);
	if (!status) {
		box->to.at.start += front.extent.width;
		box->from.at.start += front.extent.width;
		box->extent.width -= front.extent.width;
	}
	return status;
}

enum femur_status femur_copy_pinned(struct femur_stream *stream, struct femur_box *box)
{
	const struct femur_place *host = box->from.allocation ? &box->to : &box->from;
	const struct femur_place *gpu = box->from.allocation ? &box->from : &box->to;
	struct claim claim = { host->at.start, host->at.start + box->extent.width, NULL };
	struct piece pieces[2] = { 0 };

	if (box->extent.width < PIN_FROM_BYTES || !femur_box_fits_dma(box) ||
	    gpu->allocation->device != stream->device)
		return FEMUR_OK;

	enum femur_status status = femur_stream_catch_up(stream);

	if (status || femur_map_overlap(claim.start, box->extent.width) || !stake(&claim))
		return status;
	for (unsigned i = 0; box->extent.width && !status; i ^= 1) {
		if (start(stream->device, box, &pieces[i]))
			break;
		status = finish(&pieces[i ^ 1]);
	}
	for (int i = 0; i < 2; i++)
		status = finish(&pieces[i]) ?: status;
	give_up(&claim);
	return status;
}
