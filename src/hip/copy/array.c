/* Copies into and out of arrays. Offsets and widths count bytes. */
#include "image/array.h"

#include "hip/copy/submit.h"

/* Copies from `memory` into the array if `into` is true, and out of the array otherwise. */
static hipError_t copy_between(bool into, struct hip_end array, struct hip_end memory, size_t width,
			       size_t height, struct hip_copy_mode mode)
{
	return hip_copy_box(&(struct hip_box){ into ? array : memory,
					       into ? memory : array,
					       { width, height, 1 } },
			    mode);
}

static hipError_t copy_rows(bool into, hipArray_const_t array, size_t x, size_t y,
			    const void *memory, size_t pitch, size_t width, size_t height,
			    hipMemcpyKind kind, struct hip_copy_mode mode)
{
	if (!hip_is_copy_kind(kind))
		return hipErrorInvalidMemcpyDirection;
	if (!femur_array_find(array))
		return hipErrorInvalidHandle;
	if (!memory)
		return hipErrorInvalidValue;
	if (!pitch || pitch < width)
		return femur_fail(hipErrorInvalidPitchValue,
				  "the pitch is 0, or less than the width");
	return copy_between(into, hip_array_end(array, x, y),
			    hip_pointer_end(memory, pitch, kind, into), width, height, mode);
}

hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t src_pitch,
			      size_t width, size_t height, hipMemcpyKind kind)
{
	return WITH_GPU(copy_rows(true, dst, x, y, src, src_pitch, width, height, kind, BLOCKING));
}

hipError_t hipMemcpy2DToArray_spt(hipArray_t dst, size_t x, size_t y, const void *src,
				  size_t src_pitch, size_t width, size_t height, hipMemcpyKind kind)
{
	return WITH_GPU(
		copy_rows(true, dst, x, y, src, src_pitch, width, height, kind, BLOCKING_SPT));
}

hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y, const void *src,
				   size_t src_pitch, size_t width, size_t height,
				   hipMemcpyKind kind, hipStream_t stream)
{
	return WITH_GPU(
		copy_rows(true, dst, x, y, src, src_pitch, width, height, kind, ASYNC(stream)));
}

hipError_t hipMemcpy2DFromArray(void *dst, size_t dst_pitch, hipArray_const_t src, size_t x,
				size_t y, size_t width, size_t height, hipMemcpyKind kind)
{
	return WITH_GPU(copy_rows(false, src, x, y, dst, dst_pitch, width, height, kind, BLOCKING));
}

hipError_t hipMemcpy2DFromArray_spt(void *dst, size_t dst_pitch, hipArray_const_t src, size_t x,
				    size_t y, size_t width, size_t height, hipMemcpyKind kind)
{
	return WITH_GPU(
		copy_rows(false, src, x, y, dst, dst_pitch, width, height, kind, BLOCKING_SPT));
}

hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t dst_pitch, hipArray_const_t src, size_t x,
				     size_t y, size_t width, size_t height, hipMemcpyKind kind,
				     hipStream_t stream)
{
	return WITH_GPU(
		copy_rows(false, src, x, y, dst, dst_pitch, width, height, kind, ASYNC(stream)));
}

static hipError_t copy_arrays(struct hip_end to, struct hip_end from, size_t width, size_t height,
			      hipMemcpyKind kind)
{
	if (!hip_is_copy_kind(kind))
		return hipErrorInvalidMemcpyDirection;
	if (!femur_array_find(to.array) || !femur_array_find(from.array))
		return hipErrorInvalidHandle;
	return copy_between(true, to, from, width, height, BLOCKING);
}

hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y, hipArray_const_t src,
				   size_t src_x, size_t src_y, size_t width, size_t height,
				   hipMemcpyKind kind)
{
	return WITH_GPU(copy_arrays(hip_array_end(dst, dst_x, dst_y),
				    hip_array_end(src, src_x, src_y), width, height, kind));
}

/*
 * Copies `count` bytes that wrap from row to row: the rest of one row, whole rows, and the start of
 * another.
 */
static hipError_t copy_wrapping(bool into, hipArray_const_t handle, size_t x, size_t y,
				const char *memory, size_t count, hipMemcpyKind kind,
				struct hip_copy_mode mode)
{
	const struct femur_array *array = femur_array_find(handle);
	hipError_t error = hipSuccess;

	if (!array)
		return hipErrorInvalidValue;

	const size_t row = array->image.elements.width * femur_element_bytes(array->image.format);
	const size_t rows = array->image.elements.height;

	if (x >= row || y >= rows || count > (rows - y) * row - x)
		return femur_fail(hipErrorInvalidValue,
				  "%zu bytes from (%zu, %zu), in %zu rows of %zu", count, x, y,
				  rows, row);
	while (count && !error) {
		size_t width = MIN(count, row - x), height = width == row ? count / row : 1;

		error = copy_rows(into, handle, x, y, memory, width, width, height, kind, mode);
		memory += width * height;
		count -= width * height;
		y += height;
		x = 0;
	}
	return error;
}

hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t count,
			    hipMemcpyKind kind)
{
	return WITH_GPU(copy_wrapping(true, dst, x, y, src, count, kind, BLOCKING));
}

hipError_t hipMemcpyFromArray(void *dst, hipArray_const_t src, size_t x, size_t y, size_t count,
			      hipMemcpyKind kind)
{
	return WITH_GPU(copy_wrapping(false, src, x, y, dst, count, kind, BLOCKING));
}

hipError_t hipMemcpyFromArray_spt(void *dst, hipArray_const_t src, size_t x, size_t y, size_t count,
				  hipMemcpyKind kind)
{
	return WITH_GPU(copy_wrapping(false, src, x, y, dst, count, kind, BLOCKING_SPT));
}

static hipError_t copy_first_row(hipArray_const_t array, size_t x, const void *memory, size_t size,
				 bool into, hipMemcpyKind kind, struct hip_copy_mode mode)
{
	if (!array || !memory)
		return hipErrorInvalidValue;
	return copy_between(into, hip_array_end(array, x, 0),
			    hip_pointer_end(memory, size, kind, into), size, 1, mode);
}

hipError_t hipMemcpyHtoA(hipArray_t dst, size_t dst_offset, const void *src, size_t count)
{
	return WITH_GPU(
		copy_first_row(dst, dst_offset, src, count, true, hipMemcpyHostToDevice, BLOCKING));
}

hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t dst_offset, const void *src, size_t size,
			      hipStream_t stream)
{
	return WITH_GPU(copy_first_row(dst, dst_offset, src, size, true, hipMemcpyHostToDevice,
				       ASYNC(stream)));
}

hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t src_offset, size_t count)
{
	return WITH_GPU(copy_first_row(src, src_offset, dst, count, false, hipMemcpyDeviceToHost,
				       BLOCKING));
}

hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t src_offset, size_t size,
			      hipStream_t stream)
{
	return WITH_GPU(copy_first_row(src, src_offset, dst, size, false, hipMemcpyDeviceToHost,
				       ASYNC(stream)));
}

hipError_t hipMemcpyDtoA(hipArray_t dst, size_t dst_offset, hipDeviceptr_t src, size_t size)
{
	return WITH_GPU(copy_first_row(dst, dst_offset, src, size, true, hipMemcpyDeviceToDevice,
				       BLOCKING));
}

hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t src_offset, size_t size)
{
	return WITH_GPU(copy_first_row(src, src_offset, dst, size, false, hipMemcpyDeviceToDevice,
				       BLOCKING));
}

hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_offset, hipArray_t src, size_t src_offset,
			 size_t size)
{
	return WITH_GPU(copy_between(true, hip_array_end(dst, dst_offset, 0),
				     hip_array_end(src, src_offset, 0), size, 1, BLOCKING));
}
