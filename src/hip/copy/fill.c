/* Fills of device or pinned memory. */
#include "hip/copy/submit.h"

/* The extent's width counts bytes. */
static hipError_t fill_box(hipPitchedPtr to, uint32_t value, unsigned element_bytes,
			   hipExtent extent, struct hip_copy_mode mode)
{
	struct femur_operation operation = {
		FEMUR_OPERATION_FILL,
		mode.completion,
		.fill = { { to.ptr, to.pitch,
			    .slice_pitch =
				    femur_bytes_of(to.ysize ? to.ysize : extent.height, to.pitch) },
			  { extent.width, extent.height, extent.depth },
			  value,
			  element_bytes },
	};
	struct femur_stream *stream;
	hipError_t error = hip_mode_stream(mode, &stream);

	if (error || femur_extent_empty(operation.fill.extent))
		return error;
	if (to.pitch < extent.width)
		return femur_fail(hipErrorInvalidValue, "rows of %zu bytes, with a pitch of %zu",
				  extent.width, to.pitch);
	return hip_submit(stream, &operation);
}

static hipError_t fill_rows(void *to, size_t pitch, uint32_t value, unsigned element_bytes,
			    size_t count, size_t rows, struct hip_copy_mode mode)
{
	return fill_box((hipPitchedPtr){ .ptr = to, .pitch = pitch }, value, element_bytes,
			(hipExtent){ femur_bytes_of(count, element_bytes), rows, 1 }, mode);
}

static hipError_t fill(void *to, uint32_t value, unsigned element_bytes, size_t count,
		       struct hip_copy_mode mode)
{
	return fill_rows(to, femur_bytes_of(count, element_bytes), value, element_bytes, count, 1,
			 mode);
}

hipError_t hipMemset(void *dst, int value, size_t size)
{
	return WITH_GPU(fill(dst, value, 1, size, BLOCKING));
}

hipError_t hipMemsetAsync(void *dst, int value, size_t size, hipStream_t stream)
{
	return WITH_GPU(fill(dst, value, 1, size, ASYNC(stream)));
}

hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count)
{
	return WITH_GPU(fill(dst, value, 2, count, BLOCKING));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
			     hipStream_t stream)
{
	return WITH_GPU(fill(dst, value, 2, count, ASYNC(stream)));
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count)
{
	return WITH_GPU(fill(dst, value, 4, count, BLOCKING));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream)
{
	return WITH_GPU(fill(dst, value, 4, count, ASYNC(stream)));
}

hipError_t hipMemset_spt(void *dst, int value, size_t size)
{
	return WITH_GPU(fill(dst, value, 1, size, BLOCKING_SPT));
}

hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height)
{
	return WITH_GPU(fill_rows(dst, pitch, value, 1, width, height, BLOCKING));
}

hipError_t hipMemset2D_spt(void *dst, size_t pitch, int value, size_t width, size_t height)
{
	return WITH_GPU(fill_rows(dst, pitch, value, 1, width, height, BLOCKING_SPT));
}

hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height,
			    hipStream_t stream)
{
	return WITH_GPU(fill_rows(dst, pitch, value, 1, width, height, ASYNC(stream)));
}

hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t dst_pitch, unsigned char value, size_t width,
			 size_t height)
{
	return WITH_GPU(fill_rows(dst, dst_pitch, value, 1, width, height, BLOCKING));
}

hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t dst_pitch, unsigned char value,
			      size_t width, size_t height, hipStream_t stream)
{
	return WITH_GPU(fill_rows(dst, dst_pitch, value, 1, width, height, ASYNC(stream)));
}

hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t dst_pitch, unsigned short value, size_t width,
			  size_t height)
{
	return WITH_GPU(fill_rows(dst, dst_pitch, value, 2, width, height, BLOCKING));
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t dst_pitch, unsigned short value,
			       size_t width, size_t height, hipStream_t stream)
{
	return WITH_GPU(fill_rows(dst, dst_pitch, value, 2, width, height, ASYNC(stream)));
}

hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t dst_pitch, unsigned int value, size_t width,
			  size_t height)
{
	return WITH_GPU(fill_rows(dst, dst_pitch, value, 4, width, height, BLOCKING));
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t dst_pitch, unsigned int value,
			       size_t width, size_t height, hipStream_t stream)
{
	return WITH_GPU(fill_rows(dst, dst_pitch, value, 4, width, height, ASYNC(stream)));
}

hipError_t hipMemset3D(hipPitchedPtr ptr, int value, hipExtent extent)
{
	return WITH_GPU(fill_box(ptr, value, 1, extent, BLOCKING));
}

hipError_t hipMemset3D_spt(hipPitchedPtr ptr, int value, hipExtent extent)
{
	return WITH_GPU(fill_box(ptr, value, 1, extent, BLOCKING_SPT));
}

hipError_t hipMemset3DAsync(hipPitchedPtr ptr, int value, hipExtent extent, hipStream_t stream)
{
	return WITH_GPU(fill_box(ptr, value, 1, extent, ASYNC(stream)));
}
