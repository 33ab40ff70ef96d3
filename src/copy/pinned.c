#include "copy/pinned.h"

#include <fcntl.h>
#include <unistd.h>

#include "copy/dma.h"
#include "copy/staged.h"

/* Below this, staging costs less than the driver's calls. The figure is not tuned on hardware. */
#define PIN_FROM_BYTES MIB(8)

/* One piece is pinned while the one before it is copied. */
struct piece {
	char *host;
	struct femur_fence *done;
};

/* ROCr unpins by address alone, so no two copies may pin the same pages at once. */
struct claim {
	const char *start, *end;
	struct claim *next;
};

static struct femur_spinlock lock;
static struct claim *claims;

static bool try_claim(struct claim *claim)
{
	femur_spin_lock(&lock);

	const struct claim *other = claims;

	while (other && (other->end <= claim->start || other->start >= claim->end))
		other = other->next;
	if (!other) {
		claim->next = claims;
		claims = claim;
	}
	femur_spin_unlock(&lock);
	return !other;
}

static void release_claim(const struct claim *claim)
{
	struct claim **link = &claims;

	femur_spin_lock(&lock);
	while (*link != claim)
		link = &(*link)->next;
	*link = claim->next;
	femur_spin_unlock(&lock);
}

static enum femur_status finish(struct piece *piece)
{
	enum femur_status status = femur_fence_finish(piece->done, true);

	if (piece->host)
		femur_hsa.amd_memory_unlock(piece->host);
	*piece = (struct piece){ 0 };
	return status;
}

/* Starts on the front of the copy, and takes that from it. */
static enum femur_status start(struct femur_device *device, struct femur_copy *copy,
			       struct piece *out_piece)
{
	struct femur_copy front = *copy;
	struct femur_pitched *host = front.from.allocation ? &front.to : &front.from;
	struct femur_allocation pin = { .device = device, .kind = FEMUR_MEMORY_HOST };
	const size_t piece_bytes = femur_settings.pin_piece_bytes;
	const size_t past_page = (uintptr_t)host->start % FEMUR_PAGE_BYTES;
	char *for_gpu;

	/* Pieces share no page. */
	if (front.extent.width > piece_bytes + FEMUR_PAGE_BYTES)
		front.extent.width = piece_bytes - past_page;

	enum femur_status status =
		FEMUR_HSA(amd_memory_lock_to_pool, host->start, front.extent.width, &device->agent,
			  1, femur_memory_pool(device, pin.kind), 0, (void **)&for_gpu);

	if (status)
		return status;
	out_piece->host = host->start;
	pin.gpu_shift = for_gpu - host->start;
	host->allocation = &pin;
	status = femur_copy_start_dma(&front, &out_piece->done);
	if (!status) {
		copy->to.start += front.extent.width;
		copy->from.start += front.extent.width;
		copy->extent.width -= front.extent.width;
	}
	return status;
}

/* This bit of a page's entry is set for a file's page (Linux, admin-guide/mm/pagemap.rst). */
#define PAGEMAP_FILE_BIT 61

/* Only a page that is present has an entry, so it is read first. */
static bool is_mapped_file(const char *host)
{
	const int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	uint64_t entry = 0;

	if (pagemap < 0)
		return false;
	(void)*(const volatile char *)host;
	if (pread(pagemap, &entry, sizeof(entry),
		  (uintptr_t)host / FEMUR_PAGE_BYTES * sizeof(entry)) < 0)
		entry = 0;
	close(pagemap);
	return entry >> PAGEMAP_FILE_BIT & 1;
}

bool femur_copy_is_pinnable(const struct femur_copy *copy, const struct femur_device *device)
{
	const size_t least = femur_settings.pin_from_bytes ?: PIN_FROM_BYTES;

	/*
	 * While pages of a file are pinned, the kernel's work on them pauses all our queues. On an
	 * APU, pinning them has been reported to be 15 times slower than staging.
	 */
	return copy->extent.width >= MAX(least, femur_settings.dma_from_bytes) &&
	       femur_copy_fits_dma(copy) &&
	       (copy->from.allocation ?: copy->to.allocation)->device == device &&
	       (femur_settings.pin_from_bytes ||
		!is_mapped_file(copy->from.allocation ? copy->to.start : copy->from.start));
}

enum femur_status femur_copy_pinned(struct femur_copy copy, struct femur_device *device)
{
	const char *host = copy.from.allocation ? copy.to.start : copy.from.start;
	struct claim claim = { host, host + copy.extent.width, NULL };
	struct piece pieces[2] = { 0 };
	enum femur_status status = FEMUR_OK;

	if (!femur_map_overlap(host, copy.extent.width) && try_claim(&claim)) {
		for (unsigned i = 0; copy.extent.width && !status; i ^= 1) {
			if (start(device, &copy, &pieces[i]))
				break;
			status = finish(&pieces[i ^ 1]);
		}
		for (int i = 0; i < 2; i++)
			status = finish(&pieces[i]) ?: status;
		release_claim(&claim);
	}
	return status || !copy.extent.width ? status : femur_copy_staged(&copy, device, NULL);
}
