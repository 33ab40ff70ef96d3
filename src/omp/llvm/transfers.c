/* omp_target_memcpy, omp_target_memset and their relatives. */
#include <string.h>

#include "copy/fill.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "omp/llvm/routines.h"

#define MAX_DIMENSIONS 16

/* A copy of a block of an array, or a fill if `from` is NULL. Sizes are in bytes. */
struct transfer {
	char *to;
	const char *from;
	int value;
	struct offload_device *device; /* NULL if only the host is involved. */
	int to_device, from_device;
	const void *caller;
	size_t row_bytes;
	int outer_dimensions;
	struct {
		size_t count, to_stride, from_stride;
	} outer[MAX_DIMENSIONS - 1];
};

static enum femur_status copy_row(struct femur_stream *stream, const struct transfer *transfer,
				  char *to, const char *from)
{
	const bool from_host = offload_is_host(transfer->from_device);
	struct offload_activity activity;

	ACTIVITY_BEGIN(activity, from_host ? ACTIVITY_UPLOAD : ACTIVITY_DOWNLOAD,
		       offload_device_at(from_host ? transfer->to_device : transfer->from_device),
		       .peer = from_host ? NULL : offload_device_at(transfer->to_device),
		       .stream = stream, .from = from, .to = to, .bytes = transfer->row_bytes,
		       .caller = transfer->caller);

	const enum femur_status status =
		femur_stream_copy(stream, to, from, transfer->row_bytes, FEMUR_ASYNCHRONOUS);

	ACTIVITY_END(activity);
	return status;
}

static enum femur_status move_rows(struct femur_stream *stream, const struct transfer *transfer,
				   char *to, const char *from, int depth)
{
	enum femur_status status = FEMUR_OK;
	const size_t size = transfer->row_bytes;

	if (depth < transfer->outer_dimensions) {
		for (size_t i = 0; i < transfer->outer[depth].count && !status; i++)
			status = move_rows(
				stream, transfer, to + i * transfer->outer[depth].to_stride,
				from + i * transfer->outer[depth].from_stride, depth + 1);
	} else if (stream) {
		const struct femur_fill fill = {
			{ to, size, size, NULL, 0 }, { size, 1, 1 }, transfer->value, 1
		};

		status = from ? copy_row(stream, transfer, to, from)
			      : femur_fill_run(stream, &fill, FEMUR_ASYNCHRONOUS);
	} else if (from) {
		memmove(to, from, size);
	} else {
		memset(to, transfer->value, size);
	}
	return status;
}

static enum femur_status perform(const struct transfer *transfer)
{
	if (!transfer->device)
		return move_rows(NULL, transfer, transfer->to, transfer->from, 0);

	struct offload_context context = offload_context_begin(transfer->device, NULL);
	enum femur_status status =
		move_rows(context.stream, transfer, transfer->to, transfer->from, 0);
	enum femur_status finished = femur_stream_finish(context.stream, true);

	offload_context_end(&context);
	return status ? status : finished;
}

/* The routine has returned by now, so an error can only end the program. */
static void perform_in_task(void *transfer)
{
	offload_check(NULL, perform(transfer), "making an asynchronous copy");
}

/* With a negative count of depend objects, the transfer is made at once. */
static int start(struct transfer *transfer, int to_device, int from_device, DEPEND_PARAMETERS)
{
	struct offload_device *receiver = offload_device_at(to_device);
	struct offload_device *sender = offload_device_at(from_device);

	if ((!receiver && !offload_is_host(to_device)) ||
	    (!sender && !offload_is_host(from_device)))
		return femur_fail(OMP_FAILURE, "device %d or %d does not exist", to_device,
				  from_device);
	transfer->device = receiver ? receiver : sender;
	transfer->to_device = to_device;
	transfer->from_device = from_device;
	if (object_count < 0)
		return perform(transfer) ? OMP_FAILURE : OMP_SUCCESS;
	return offload_start_task(perform_in_task, transfer, sizeof(*transfer), object_count,
				  objects)
		       ? OMP_SUCCESS
		       : OMP_FAILURE;
}

#define AT_ONCE (-1), NULL

static int copy(const void *caller, COPY_PARAMETERS, DEPEND_PARAMETERS)
{
	if (!to || !from)
		return size ? OMP_FAILURE : OMP_SUCCESS;
	return start(&(struct transfer){ .to = (char *)to + to_offset,
					 .from = (const char *)from + from_offset,
					 .caller = caller,
					 .row_bytes = size },
		     to_device, from_device, object_count, objects);
}

int omp_target_memcpy_async(COPY_PARAMETERS, DEPEND_PARAMETERS)
{
	return copy(CALLER, to, from, size, to_offset, from_offset, to_device, from_device,
		    object_count, objects);
}

int omp_target_memcpy(COPY_PARAMETERS)
{
	return copy(CALLER, to, from, size, to_offset, from_offset, to_device, from_device,
		    AT_ONCE);
}

static int copy_rectangle(const void *caller, RECTANGLE_PARAMETERS, DEPEND_PARAMETERS)
{
	struct transfer transfer = {
		.to = to, .from = from, .caller = caller, .outer_dimensions = dimensions - 1
	};
	size_t to_stride = element_size, from_stride = element_size;

	if (!to && !from)
		return MAX_DIMENSIONS;
	if (!to || !from || !element_size || dimensions < 1 || dimensions > MAX_DIMENSIONS ||
	    !volume || !to_offsets || !from_offsets || !to_extents || !from_extents)
		return OMP_FAILURE;
	transfer.row_bytes = volume[dimensions - 1] * element_size;
	for (int i = dimensions - 1; i >= 0; i--) {
		transfer.to += to_offsets[i] * to_stride;
		transfer.from += from_offsets[i] * from_stride;
		if (i < dimensions - 1) {
			transfer.outer[i].count = volume[i];
			transfer.outer[i].to_stride = to_stride;
			transfer.outer[i].from_stride = from_stride;
		}
		to_stride *= to_extents[i];
		from_stride *= from_extents[i];
	}
	return start(&transfer, to_device, from_device, object_count, objects);
}

int omp_target_memcpy_rect_async(RECTANGLE_PARAMETERS, DEPEND_PARAMETERS)
{
	return copy_rectangle(CALLER, to, from, element_size, dimensions, volume, to_offsets,
			      from_offsets, to_extents, from_extents, to_device, from_device,
			      object_count, objects);
}

int omp_target_memcpy_rect(RECTANGLE_PARAMETERS)
{
	return copy_rectangle(CALLER, to, from, element_size, dimensions, volume, to_offsets,
			      from_offsets, to_extents, from_extents, to_device, from_device,
			      AT_ONCE);
}

void *omp_target_memset_async(void *to, int value, size_t size, int device, DEPEND_PARAMETERS)
{
	if (to && start(&(struct transfer){ .to = to, .value = value, .row_bytes = size }, device,
			device, object_count, objects))
		femur_warn("omp_target_memset of %zu bytes at %p failed; FEMUR_LOG=1 shows why",
			   size, to);
	return to;
}

void *omp_target_memset(void *to, int value, size_t size, int device)
{
	return omp_target_memset_async(to, value, size, device, AT_ONCE);
}
