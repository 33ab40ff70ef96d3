/* Batches of copies. All of a batch is checked before any of it starts. */
#include "copy/indirect.h"
#include "hip/batch_runs.h"
#include "hip/copy/submit.h"
#include "image/array.h"
#include "runtime/memory.h"

#define INDIRECT_FLAGS (hipMemcpyFlagExtOpIndirectSrc | hipMemcpyFlagExtOpIndirectDst)
#define OPERATION_FLAGS (INDIRECT_FLAGS | hipMemcpyFlagExtOpSwap)
#define KNOWN_FLAGS \
	(OPERATION_FLAGS | hipMemcpyFlagPreferOverlapWithCompute | hipMemcpyFlagExtPreferCE | \
	 hipMemcpyFlagExtPreferComputeEngine | hipMemcpyFlagExtPreferLinear | \
	 hipMemcpyFlagExtPreferBroadcast)
#define SWAP_STEP_BYTES MIB(16)

struct member {
	struct hip_box box;
	hipMemcpySrcAccessOrder order; /* When it may read its source. */
	/* Only a linear one has these. The ends exchange the first bytes, and the rest is copied.
	 */
	size_t swapped_bytes;
	unsigned indirect_flags;
};

typedef hipError_t member_function(const void *batch, size_t index, struct member *out_member);

/* Exchanges two ranges piece by piece, through a buffer that lives in the stream's order. */
static hipError_t swap(char *first, char *second, size_t size, struct hip_copy_mode mode)
{
	struct femur_stream *stream = hip_stream(mode.stream);
	struct femur_pool *pool = femur_pool_default(stream->device, false);
	void *buffer;
	hipError_t error = pool ? hip_translate(femur_allocate_async(
					  pool, stream, MIN(size, SWAP_STEP_BYTES), &buffer))
				: hipErrorOutOfMemory;

	if (error)
		return error;
	for (size_t at = 0; at < size && !error; at += SWAP_STEP_BYTES) {
		const size_t step = MIN(size - at, SWAP_STEP_BYTES);

		error = hip_copy_linear(buffer, first + at, step, hipMemcpyDefault, mode)
				?: hip_copy_linear(first + at, second + at, step, hipMemcpyDefault, mode)
				?: hip_copy_linear(second + at, buffer, step, hipMemcpyDefault, mode);
	}
	return hip_translate(femur_free_async(buffer, stream)) ?: error;
}

/* A graph has no node for this. */
static hipError_t take_indirect(const struct member *member, struct femur_stream *stream,
				bool submit)
{
	const struct femur_indirect_copy copy = {
		member->box.to.memory.ptr,
		member->box.from.memory.ptr,
		member->indirect_flags & hipMemcpyFlagExtOpIndirectDst,
		member->indirect_flags & hipMemcpyFlagExtOpIndirectSrc,
		member->box.extent.width,
	};

	if (!submit)
		return hip_check_direct_work(stream)
			       ?: hip_translate(femur_indirect_copy_check(&copy));

	const unsigned serialize =
		femur_settings.serialize_copies |
		(member->order == hipMemcpySrcAccessOrderDuringApiCall ? FEMUR_WAIT_AFTER : 0);

	return hip_translate(
		FEMUR_SERIALIZED(stream, serialize, femur_indirect_copy_run(stream, &copy)));
}

static hipError_t take_member(member_function *member, const void *batch, size_t index,
			      hipStream_t stream, bool submit)
{
	struct hip_copy_mode mode = ASYNC(stream);
	struct member taken = { .order = hipMemcpySrcAccessOrderStream };
	hipError_t error = member(batch, index, &taken);
	const hipMemcpySrcAccessOrder order = taken.order;
	const struct hip_box box = taken.box;

	if (error)
		return error;
	if (order < hipMemcpySrcAccessOrderStream || order > hipMemcpySrcAccessOrderAny)
		return femur_fail(hipErrorInvalidValue, "%d is no order of access", (int)order);
	if (taken.indirect_flags && box.extent.width)
		return take_indirect(&taken, hip_stream(stream), submit);
	if (!submit)
		return hip_describe_ends(&box, &(hipMemcpy3DParms){ 0 }, &(struct femur_copy){ 0 });
	/* Pageable memory is read during the call anyway. */
	if (order == hipMemcpySrcAccessOrderDuringApiCall &&
	    (box.from.array || femur_find_with_foreign(box.from.memory.ptr)))
		mode.completion = FEMUR_SYNCHRONOUS;
	if (!taken.swapped_bytes)
		return hip_copy_box(&box, mode);

	char *const to = box.to.memory.ptr, *const from = box.from.memory.ptr;
	const size_t head = taken.swapped_bytes;

	return swap(to, from, head, mode)
		       ?: hip_copy_linear(to + head, from + head, box.extent.width - head,
					  hipMemcpyDefault, mode);
}

static hipError_t copy_batch(member_function *member, const void *batch, size_t count,
			     size_t *failed, hipStream_t stream)
{
	if (failed)
		*failed = SIZE_MAX;

	hipError_t error =
		batch && count ? hip_check_stream(hip_stream(stream), hipErrorContextIsDestroyed)
			       : hipErrorInvalidValue;

	for (int pass = 0; pass < 2 && !error; pass++) {
		for (size_t i = 0; i < count && !error; i++) {
			error = take_member(member, batch, i, stream, pass);
			if (error && failed)
				*failed = i;
		}
	}
	return error;
}

struct linear_batch {
	void **to, **from;
	const size_t *sizes;
	/* The extended attributes start as the plain ones do, so only their size differs. */
	const char *attributes;
	size_t attribute_bytes;
	struct hip_runs runs;
	const size_t *swapped_sizes; /* Without these, a swap exchanges all its bytes. */
};

static hipError_t linear_member(const void *data, size_t index, struct member *out_member)
{
	const struct linear_batch *batch = data;
	hipMemcpyAttributes attributes;

	out_member->box =
		(struct hip_box){ hip_pointer_end(batch->to[index], 0, hipMemcpyDefault, false),
				  hip_pointer_end(batch->from[index], 0, hipMemcpyDefault, true),
				  { batch->sizes[index], 1, 1 } };
	if (!batch->runs.count)
		return hipSuccess;
	memcpy(&attributes,
	       batch->attributes + hip_run_of(batch->runs, index) * batch->attribute_bytes,
	       sizeof(attributes));
	out_member->order = attributes.srcAccessOrder;
	out_member->indirect_flags = attributes.flags & INDIRECT_FLAGS;
	if (!(attributes.flags & hipMemcpyFlagExtOpSwap))
		return hipSuccess;
	if (out_member->indirect_flags)
		return femur_fail(hipErrorInvalidValue, "a swap cannot be indirect");
	out_member->swapped_bytes = (batch->swapped_sizes ?: batch->sizes)[index];
	if (batch->swapped_sizes &&
	    (!out_member->swapped_bytes || out_member->swapped_bytes > batch->sizes[index]))
		return femur_fail(hipErrorInvalidValue, "a swap of %zu bytes cannot exchange %zu",
				  batch->sizes[index], out_member->swapped_bytes);
	return hipSuccess;
}

static hipError_t copy_linear_batch(const struct linear_batch *batch, size_t count, size_t *failed,
				    hipStream_t stream)
{
	const bool valid =
		batch->to && batch->from && batch->sizes &&
		(!batch->runs.count || (batch->attributes && hip_runs_cover(batch->runs, count)));

	return copy_batch(linear_member, valid ? batch : NULL, count, failed, stream);
}

hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
			       hipMemcpyAttributes *attrs, size_t *attr_starts, size_t num_attrs,
			       size_t *failed, hipStream_t stream)
{
	const struct linear_batch batch = {
		dsts, srcs, sizes, (const char *)attrs, sizeof(*attrs), { attr_starts, num_attrs },
		NULL
	};

	return WITH_GPU(copy_linear_batch(&batch, count, failed, stream));
}

/* Each pair has flags that contradict each other. */
static bool are_valid(const hipExtMemcpyAttributes *attributes)
{
	static const unsigned conflicts[][2] = {
		{ hipMemcpyFlagExtPreferComputeEngine, hipMemcpyFlagExtPreferCE | OPERATION_FLAGS },
		{ hipMemcpyFlagExtPreferBroadcast, hipMemcpyFlagExtPreferLinear | OPERATION_FLAGS },
	};
	static const hipExtMemcpyAttributes zeros;
	bool valid = !(attributes->flags & ~KNOWN_FLAGS) &&
		     !memcmp(attributes->reserved, zeros.reserved, sizeof(zeros.reserved));

	for (size_t i = 0; i < COUNT_OF(conflicts); i++)
		valid &= !(attributes->flags & conflicts[i][0] &&
			   attributes->flags & conflicts[i][1]);
	return valid;
}

/* AMD's runtime reserves waits and signals, and refuses them too. */
static hipError_t check_extensions(const hipExtMemcpyAttributes *attributes, size_t attribute_count,
				   const hipExtMemcpyWait *waits, const hipExtMemcpySignal *signals,
				   size_t count)
{
	for (size_t i = 0; attributes && i < attribute_count; i++) {
		if (!are_valid(&attributes[i]))
			return femur_fail(hipErrorInvalidValue,
					  "attributes %zu, with the flags %#x, are not valid", i,
					  attributes[i].flags);
	}
	for (size_t i = 0; i < count; i++) {
		if ((waits && waits[i].compareOp) || (signals && signals[i].signalOp))
			return femur_fail_and_warn(
				hipErrorNotSupported,
				"a copy with a wait or a signal is not supported");
		if ((waits && waits[i].addr) || (signals && signals[i].addr))
			return femur_fail(hipErrorInvalidValue,
					  "copy %zu has an address without a use", i);
	}
	return hipSuccess;
}

hipError_t hipExtMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t *dst_sizes,
				  hipExtMemcpyWait *waits, hipExtMemcpySignal *signals,
				  size_t count, hipExtMemcpyAttributes *attrs, size_t *attr_starts,
				  size_t num_attrs, hipStream_t stream)
{
	const struct linear_batch batch = { dsts,	    srcs,
					    sizes,	    (const char *)attrs,
					    sizeof(*attrs), { attr_starts, num_attrs },
					    dst_sizes };

	return WITH_GPU(check_extensions(attrs, num_attrs, waits, signals, count)
				?: copy_linear_batch(&batch, count, NULL, stream));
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

static hipError_t box_member(const void *batch, size_t index, struct member *out_member)
{
	const hipMemcpy3DBatchOp *op = (const hipMemcpy3DBatchOp *)batch + index;
	const size_t to = unit_of(&op->dst), from = unit_of(&op->src);
	const size_t unit = to ? to : from ? from : 1;

	if (from && from != unit)
		return femur_fail(hipErrorInvalidValue, "the arrays' elements differ in size");
	out_member->box =
		(struct hip_box){ end_of(&op->dst, unit), end_of(&op->src, unit), op->extent };
	out_member->box.extent.width = femur_bytes_of(op->extent.width, unit);
	out_member->order = op->srcAccessOrder;
	return hipSuccess;
}

hipError_t hipMemcpy3DBatchAsync(size_t num_ops, hipMemcpy3DBatchOp *ops, size_t *failed,
				 unsigned long long flags, hipStream_t stream)
{
	return WITH_GPU(copy_batch(box_member, flags ? NULL : ops, num_ops, failed, stream));
}
