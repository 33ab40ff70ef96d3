/* Batches of copies. All of a batch is checked before any of it starts. */
#include <stdlib.h>

#include "hip/copy/submit.h"
#include "image/array.h"

/* Describes one copy of a batch as a box, and tells when it may read its source. */
typedef hipError_t member_function(const void *batch, size_t index, struct hip_box *out_box,
				   hipMemcpySrcAccessOrder *out_order);

static hipError_t take_member(member_function *member, const void *batch, size_t index,
			      hipStream_t stream, bool submit)
{
	struct hip_copy_mode mode = ASYNC(stream);
	hipMemcpySrcAccessOrder order;
	struct hip_box box;
	hipError_t error = member(batch, index, &box, &order);

	if (error)
		return error;
	if (order < hipMemcpySrcAccessOrderStream || order > hipMemcpySrcAccessOrderAny)
		return femur_fail(hipErrorInvalidValue, "%d is no order of access", (int)order);
	if (!submit)
		return hip_describe_ends(&box, &(hipMemcpy3DParms){ 0 }, &(struct femur_copy){ 0 });
	/* Pageable memory is read during the call anyway. */
	if (order == hipMemcpySrcAccessOrderDuringApiCall &&
	    (box.from.array || femur_find_with_foreign(box.from.memory.ptr)))
		mode.completion = FEMUR_SYNCHRONOUS;
	return hip_copy_box(&box, mode);
}

static hipError_t copy_batch(member_function *member, const void *batch, size_t count,
			     size_t *failed, hipStream_t stream)
{
	if (failed)
		*failed = SIZE_MAX;
	if (!batch || !count)
		return hipErrorInvalidValue;
	if (!hip_stream(stream))
		return hipErrorContextIsDestroyed;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < count; i++) {
			hipError_t error = take_member(member, batch, i, stream, pass);

			if (error && failed)
				*failed = i;
			if (error)
				return error;
		}
	}
	return hipSuccess;
}

struct linear_batch {
	void **to, **from;
	const size_t *sizes;
	const hipMemcpyAttributes *attributes;
	const size_t *starts;
	size_t attribute_count;
};

static int compare_start(const void *index, const void *start)
{
	const size_t *range = start;

	return *(const size_t *)index < range[0] ? -1 : *(const size_t *)index >= range[1];
}

static hipError_t linear_member(const void *data, size_t index, struct hip_box *out_box,
				hipMemcpySrcAccessOrder *out_order)
{
	const struct linear_batch *batch = data;

	*out_box = (struct hip_box){ hip_pointer_end(batch->to[index], 0, hipMemcpyDefault, false),
				     hip_pointer_end(batch->from[index], 0, hipMemcpyDefault, true),
				     { batch->sizes[index], 1, 1 } };
	*out_order = hipMemcpySrcAccessOrderStream;
	if (!batch->attribute_count)
		return hipSuccess;

	/* The last attributes apply from their start to the end of the batch. */
	const size_t last = batch->attribute_count - 1;
	const size_t *start = bsearch(&index, batch->starts, last, sizeof(*start), compare_start);

	*out_order =
		batch->attributes[start ? (size_t)(start - batch->starts) : last].srcAccessOrder;
	return hipSuccess;
}

static bool is_valid(const struct linear_batch *batch, size_t count)
{
	if (!batch->to || !batch->from || !batch->sizes ||
	    (batch->attribute_count && (!batch->attributes || !batch->starts)))
		return false;
	for (size_t i = 0; i < batch->attribute_count; i++) {
		if (batch->starts[i] >= count ||
		    (i ? batch->starts[i] <= batch->starts[i - 1] : batch->starts[i] != 0))
			return false;
	}
	return true;
}

hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
			       hipMemcpyAttributes *attrs, size_t *attr_starts, size_t num_attrs,
			       size_t *failed, hipStream_t stream)
{
	const struct linear_batch batch = { dsts, srcs, sizes, attrs, attr_starts, num_attrs };

	return WITH_GPU(copy_batch(linear_member, is_valid(&batch, count) ? &batch : NULL, count,
				   failed, stream));
}

/* Returns the size of an operand's elements, or 0 unless it is an array. */
static size_t unit_of(const hipMemcpy3DOperand *operand)
{
	const struct femur_array *array = operand->type == hipMemcpyOperandTypeArray
						  ? femur_array_find(operand->op.array.array)
						  : NULL;

	return array ? femur_element_bytes(array->image.format) : 0;
}

/* An operand of no known type becomes a null pointer. */
static struct hip_end end_of(const hipMemcpy3DOperand *operand, size_t unit)
{
	struct hip_end end = hip_pointer_end(NULL, 0, hipMemcpyDefault, false);

	if (operand->type == hipMemcpyOperandTypeArray) {
		const hipOffset3D *at = &operand->op.array.offset;

		end = hip_array_end(operand->op.array.array, femur_bytes_of(at->x, unit), at->y);
		end.at.z = at->z;
	} else if (operand->type == hipMemcpyOperandTypePointer) {
		end.memory = (hipPitchedPtr){ operand->op.ptr.ptr,
					      femur_bytes_of(operand->op.ptr.rowLength, unit), 0,
					      operand->op.ptr.layerHeight };
	}
	return end;
}

static hipError_t box_member(const void *batch, size_t index, struct hip_box *out_box,
			     hipMemcpySrcAccessOrder *out_order)
{
	const hipMemcpy3DBatchOp *op = (const hipMemcpy3DBatchOp *)batch + index;
	const size_t to = unit_of(&op->dst), from = unit_of(&op->src);
	const size_t unit = to ? to : from ? from : 1;

	if (from && from != unit)
		return femur_fail(hipErrorInvalidValue, "the arrays' elements differ in size");
	*out_box = (struct hip_box){ end_of(&op->dst, unit), end_of(&op->src, unit), op->extent };
	out_box->extent.width = femur_bytes_of(op->extent.width, unit);
	*out_order = op->srcAccessOrder;
	return hipSuccess;
}

hipError_t hipMemcpy3DBatchAsync(size_t num_ops, hipMemcpy3DBatchOp *ops, size_t *failed,
				 unsigned long long flags, hipStream_t stream)
{
	return WITH_GPU(copy_batch(box_member, flags ? NULL : ops, num_ops, failed, stream));
}
