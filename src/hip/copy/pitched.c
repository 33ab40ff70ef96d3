/* Copies of rectangles and boxes. */
#include "hip/copy/submit.h"

static hipError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
			    size_t width, size_t height, hipMemcpyKind kind,
			    struct hip_copy_mode mode)
{
	const struct hip_box box = { hip_pointer_end(to, to_pitch, kind, false),
				     hip_pointer_end(from, from_pitch, kind, true),
				     { width, height, 1 } };

	if (!hip_is_copy_kind(kind))
		return hipErrorInvalidMemcpyDirection;
	if (height && width > MIN(to_pitch, from_pitch))
		return femur_fail(hipErrorInvalidPitchValue, "a pitch is less than the width");
	return hip_copy_box(&box, mode);
}

hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
		       size_t height, hipMemcpyKind kind)
{
	return WITH_GPU(copy_rows(dst, dst_pitch, src, src_pitch, width, height, kind, BLOCKING));
}

hipError_t hipMemcpy2D_spt(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
			   size_t width, size_t height, hipMemcpyKind kind)
{
	return WITH_GPU(
		copy_rows(dst, dst_pitch, src, src_pitch, width, height, kind, BLOCKING_SPT));
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
			    size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream)
{
	return WITH_GPU(
		copy_rows(dst, dst_pitch, src, src_pitch, width, height, kind, ASYNC(stream)));
}

static hipError_t copy_driver_2d(const hip_Memcpy2D *params, struct hip_copy_mode mode)
{
	struct hip_box box;
	hipError_t error = hip_box_of_driver_2d(params, &box);

	return error ? error : hip_copy_box(&box, mode);
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D *params)
{
	return WITH_GPU(copy_driver_2d(params, BLOCKING));
}

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *params, hipStream_t stream)
{
	return WITH_GPU(copy_driver_2d(params, ASYNC(stream)));
}

static hipError_t copy_driver(const HIP_MEMCPY3D *params, struct hip_copy_mode mode)
{
	struct hip_box box;
	hipError_t error = hip_box_of_driver(params, &box);

	return error ? error : hip_copy_box(&box, mode);
}

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *params)
{
	return WITH_GPU(copy_driver(params, BLOCKING));
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *params, hipStream_t stream)
{
	return WITH_GPU(copy_driver(params, ASYNC(stream)));
}

static hipError_t copy_params(const hipMemcpy3DParms *params, struct hip_copy_mode mode)
{
	struct hip_box box;
	hipError_t error = hip_box_of_params(params, &box);

	return error ? error : hip_copy_box(&box, mode);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *params)
{
	return WITH_GPU(copy_params(params, BLOCKING));
}

hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms *params)
{
	return WITH_GPU(copy_params(params, BLOCKING_SPT));
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *params, hipStream_t stream)
{
	return WITH_GPU(copy_params(params, ASYNC(stream)));
}

static hipError_t copy_peer(const hipMemcpy3DPeerParms *p, struct hip_copy_mode mode)
{
	hipError_t error =
		p ? hip_mode_between(p->dstDevice, p->srcDevice, &mode) : hipErrorInvalidValue;

	if (error)
		return error;
	return copy_params(&(hipMemcpy3DParms){ p->srcArray, p->srcPos, p->srcPtr, p->dstArray,
						p->dstPos, p->dstPtr, p->extent,
						hipMemcpyDeviceToDevice },
			   mode);
}

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *params)
{
	return WITH_GPU(copy_peer(params, BLOCKING));
}

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *params, hipStream_t stream)
{
	return WITH_GPU(copy_peer(params, ASYNC(stream)));
}
