#include "image/array.h"

#include "memory/memory.h"
#include "mempool/reclaim.h"

FEMUR_DEFINE_HANDLES(femur_arrays, struct femur_array);

enum femur_status femur_array_create(const struct femur_image *shape, unsigned flags,
				     struct femur_array **out_array)
{
	struct femur_allocation *memory;
	enum femur_status status = femur_image_check(shape);

	if (status)
		return status;

	struct femur_array *array = femur_handles_allocate(&femur_arrays);

	if (!array)
		return FEMUR_NO_MEMORY;
	array->flags = flags;
	array->image = *shape;
	femur_image_lay_out(&array->image);
	status = FEMUR_RETRY_AFTER_RECLAIM(
		shape->device,
		femur_memory_allocate(shape->device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_RUNTIME,
				      array->image.layout.slice_pitch * shape->elements.depth,
				      &memory));
	if (status) {
		femur_handles_free(&femur_arrays, array);
		return status;
	}
	array->image.layout.start = memory->base;
	femur_handle_publish(&array->handle);
	*out_array = array;
	return FEMUR_OK;
}

enum femur_status femur_array_destroy(struct femur_array *array)
{
	if (!femur_handle_revoke(&array->handle))
		return FEMUR_BAD_HANDLE;

	enum femur_status status =
		femur_memory_free(array->image.layout.start, FEMUR_OWNER_RUNTIME);

	femur_handles_free(&femur_arrays, array);
	return status;
}

void femur_arrays_reset(const struct femur_device *device)
{
	struct femur_array *array = NULL;

	while ((array = femur_handles_next(&femur_arrays, array))) {
		if (array->image.device == device)
			femur_array_destroy(array);
	}
}
