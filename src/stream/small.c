#include "stream/small.h"

#include "memory/memory.h"
#include "module/builtin.h"
#include "module/builtin_shape.h"
#include "stream/box_kernel.h"
#include "trace/checked.h"

/* The place has no allocation unless it suits. */
static inline struct femur_place locate(const struct femur_stream *stream, const char *start,
					size_t size)
{
	struct femur_allocation *allocation = femur_map_find(start);
	const bool suits =
		allocation && size <= (size_t)(allocation->base + allocation->size - start) &&
		allocation->mapped & allocation->users & femur_device_mask(stream->device);

	return (struct femur_place){ { (char *)start, size, size }, suits ? allocation : NULL, 0 };
}

static inline bool launch(struct femur_stream *stream, enum femur_builtin which, uint64_t source,
			  const struct femur_place *place, uint64_t size)
{
	const struct femur_shape shape = {
		.blocks = { DIVIDE_UP(size, FEMUR_BUILTIN_BLOCK_BYTES), 1, 1 },
		.threads = { FEMUR_BUILTIN_BLOCK_THREADS, 1, 1 },
	};
	uint64_t threads = (uint64_t)shape.blocks[0] * FEMUR_BUILTIN_BLOCK_THREADS;
	char *to = femur_place_for_gpu(place);
	const struct femur_kernel *kernel;

	return !femur_checker && !femur_builtin_kernel(stream->device, which, &kernel) &&
	       femur_stream_launch_quickly(stream, kernel, &shape,
					   (void *[]){ &source, &to, &size, &threads });
}

bool femur_copy_small(struct femur_stream *stream, char *to, const char *from, size_t size)
{
	struct femur_box box = { .extent = { size, 1, 1 } };

	if (size >= FEMUR_DMA_FROM_BYTES || !(box.from = locate(stream, from, size)).allocation ||
	    !(box.to = locate(stream, to, size)).allocation || femur_box_changes_unseen(&box))
		return false;
	return launch(stream, FEMUR_BUILTIN_COPY, (uintptr_t)femur_place_for_gpu(&box.from),
		      &box.to, size);
}

bool femur_fill_small(struct femur_stream *stream, char *to, uint32_t pattern, size_t size)
{
	struct femur_place place;

	return size < FEMUR_DMA_FROM_BYTES && (place = locate(stream, to, size)).allocation &&
	       launch(stream, FEMUR_BUILTIN_FILL, pattern, &place, size);
}
