/* Waiting for words in memory, and writing them, in a stream's order. */
#include "hip/values.h"

_Static_assert(FEMUR_VALUE_AWAIT_AT_LEAST == hipStreamWaitValueGte &&
		       FEMUR_VALUE_AWAIT_EQUAL == hipStreamWaitValueEq &&
		       FEMUR_VALUE_AWAIT_AND == hipStreamWaitValueAnd &&
		       FEMUR_VALUE_AWAIT_NOR == hipStreamWaitValueNor,
	       "a wait's flags are its action");

static hipError_t describe(bool waits, bool wide, void *address, uint64_t value, uint64_t mask,
			   unsigned int flags, struct femur_value *out_value)
{
	const uint64_t all = wide ? UINT64_MAX : UINT32_MAX;

	if (waits && flags > hipStreamWaitValueNor)
		return hipErrorInvalidValue;
	*out_value = (struct femur_value){ waits ? flags : FEMUR_VALUE_WRITE, wide, address,
					   value & all, mask & all };
	return hip_translate(femur_value_check(out_value));
}

hipError_t hip_describe_batch(const hipStreamBatchMemOpParams *batch, unsigned int count,
			      unsigned int flags, struct femur_value values[HIP_MAX_BATCH])
{
	hipError_t error = !batch || !count || count > HIP_MAX_BATCH || flags ? hipErrorInvalidValue
									      : hipSuccess;

	for (unsigned int i = 0; i < count && !error; i++) {
		/* `writeValue` has the same layout as `waitValue`. */
		const struct hipStreamMemOpWaitValueParams_t *item = &batch[i].waitValue;
		hipStreamBatchMemOpType type = item->operation;
		bool waits = type == hipStreamMemOpWaitValue32 || type == hipStreamMemOpWaitValue64;
		bool wide = type == hipStreamMemOpWaitValue64 || type == hipStreamMemOpWriteValue64;

		if (!waits && !wide && type != hipStreamMemOpWriteValue32)
			return femur_fail(hipErrorInvalidValue, "operation %u is no wait or write",
					  i);
		error = describe(waits, wide, item->address, item->value64, UINT64_MAX, item->flags,
				 &values[i]);
	}
	return error;
}

static hipError_t submit(hipStream_t handle, const struct femur_value *items, size_t count)
{
	const struct femur_operation operation = { .kind = FEMUR_OPERATION_VALUES,
						   .values = { items, count } };
	struct femur_stream *stream = hip_stream(handle);

	return ON_STREAM(stream, hip_submit(stream, &operation));
}

static hipError_t submit_one(hipStream_t stream, bool waits, bool wide, void *address,
			     uint64_t value, uint64_t mask, unsigned int flags)
{
	struct femur_value item;
	hipError_t error = describe(waits, wide, address, value, mask, flags, &item);

	return error ? error : submit(stream, &item, 1);
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned int flags,
				uint32_t mask)
{
	return WITH_GPU(submit_one(stream, true, false, ptr, value, mask, flags));
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned int flags,
				uint64_t mask)
{
	return WITH_GPU(submit_one(stream, true, true, ptr, value, mask, flags));
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned int flags)
{
	return WITH_GPU(submit_one(stream, false, false, ptr, value, 0, flags));
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned int flags)
{
	return WITH_GPU(submit_one(stream, false, true, ptr, value, 0, flags));
}

static hipError_t submit_batch(hipStream_t stream, const hipStreamBatchMemOpParams *batch,
			       unsigned int count, unsigned int flags)
{
	struct femur_value items[HIP_MAX_BATCH];
	hipError_t error = hip_describe_batch(batch, count, flags, items);

	return error ? error : submit(stream, items, count);
}

hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned int count,
			       hipStreamBatchMemOpParams *ops, unsigned int flags)
{
	return WITH_GPU(submit_batch(stream, ops, count, flags));
}
