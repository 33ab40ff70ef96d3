/*
 * In an _spt function the null stream is hipStreamPerThread. A program that defines
 * HIP_API_PER_THREAD_DEFAULT_STREAM gets these functions under the plain names.
 */
#ifndef FEMUR_HIP_API_PER_THREAD_H
#define FEMUR_HIP_API_PER_THREAD_H

#include "array.h"
#include "event.h"
#include "graph.h"
#include "launch.h"
#include "module.h"

FEMUR_HIP_BEGIN

/* hipMemcpy, with the thread's stream as the default. */
hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind);

/* hipMemcpyAsync, with the thread's stream as the default. */
hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			      hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpyToSymbol, with the thread's stream as the default. */
hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *src, size_t size,
				 size_t offset FEMUR_HIP_OR(0),
				 hipMemcpyKind kind FEMUR_HIP_OR(hipMemcpyHostToDevice));

/* hipMemcpyToSymbolAsync, with the thread's stream as the default. */
hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *src, size_t size,
				      size_t offset, hipMemcpyKind kind,
				      hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpyFromSymbol, with the thread's stream as the default. */
hipError_t hipMemcpyFromSymbol_spt(void *dst, const void *symbol, size_t size,
				   size_t offset FEMUR_HIP_OR(0),
				   hipMemcpyKind kind FEMUR_HIP_OR(hipMemcpyDeviceToHost));

/* hipMemcpyFromSymbolAsync, with the thread's stream as the default. */
hipError_t hipMemcpyFromSymbolAsync_spt(void *dst, const void *symbol, size_t size, size_t offset,
					hipMemcpyKind kind,
					hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpy2D, with the thread's stream as the default. */
hipError_t hipMemcpy2D_spt(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
			   size_t width, size_t height, hipMemcpyKind kind);

/* hipMemcpy2DAsync, with the thread's stream as the default. */
hipError_t hipMemcpy2DAsync_spt(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
				size_t width, size_t height, hipMemcpyKind kind,
				hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpy3D, with the thread's stream as the default. */
hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms *params);

/* hipMemcpy3DAsync, with the thread's stream as the default. */
hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms *params,
				hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemset, with the thread's stream as the default. */
hipError_t hipMemset_spt(void *dst, int value, size_t size);

/* hipMemsetAsync, with the thread's stream as the default. */
hipError_t hipMemsetAsync_spt(void *dst, int value, size_t size,
			      hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemset2D, with the thread's stream as the default. */
hipError_t hipMemset2D_spt(void *dst, size_t pitch, int value, size_t width, size_t height);

/* hipMemset2DAsync, with the thread's stream as the default. */
hipError_t hipMemset2DAsync_spt(void *dst, size_t pitch, int value, size_t width, size_t height,
				hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemset3D, with the thread's stream as the default. */
hipError_t hipMemset3D_spt(hipPitchedPtr ptr, int value, hipExtent extent);

/* hipMemset3DAsync, with the thread's stream as the default. */
hipError_t hipMemset3DAsync_spt(hipPitchedPtr ptr, int value, hipExtent extent,
				hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpy2DToArray, with the thread's stream as the default. */
hipError_t hipMemcpy2DToArray_spt(hipArray_t dst, size_t x, size_t y, const void *src,
				  size_t src_pitch, size_t width, size_t height,
				  hipMemcpyKind kind);

/* hipMemcpy2DToArrayAsync, with the thread's stream as the default. */
hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t dst, size_t x, size_t y, const void *src,
				       size_t src_pitch, size_t width, size_t height,
				       hipMemcpyKind kind,
				       hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpy2DFromArray, with the thread's stream as the default. */
hipError_t hipMemcpy2DFromArray_spt(void *dst, size_t dst_pitch, hipArray_const_t src, size_t x,
				    size_t y, size_t width, size_t height, hipMemcpyKind kind);

/* hipMemcpy2DFromArrayAsync, with the thread's stream as the default. */
hipError_t hipMemcpy2DFromArrayAsync_spt(void *dst, size_t dst_pitch, hipArray_const_t src,
					 size_t x, size_t y, size_t width, size_t height,
					 hipMemcpyKind kind,
					 hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipMemcpyFromArray, with the thread's stream as the default. */
hipError_t hipMemcpyFromArray_spt(void *dst, hipArray_const_t src, size_t x, size_t y, size_t count,
				  hipMemcpyKind kind);

/* hipStreamQuery, with the thread's stream as the default. */
hipError_t hipStreamQuery_spt(hipStream_t stream);

/* hipStreamSynchronize, with the thread's stream as the default. */
hipError_t hipStreamSynchronize_spt(hipStream_t stream);

/* hipStreamWaitEvent, with the thread's stream as the default. */
hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event,
				  unsigned int flags FEMUR_HIP_OR(0));

/* hipStreamAddCallback, with the thread's stream as the default. */
hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback,
				    void *user_data, unsigned int flags);

/* hipLaunchHostFunc, with the thread's stream as the default. */
hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void *user_data);

/* hipStreamGetFlags, with the thread's stream as the default. */
hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int *flags);

/* hipStreamGetPriority, with the thread's stream as the default. */
hipError_t hipStreamGetPriority_spt(hipStream_t stream, int *priority);

/* hipEventRecord, with the thread's stream as the default. */
hipError_t hipEventRecord_spt(hipEvent_t event,
			      hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipGetDriverEntryPoint, with the thread's stream as the default. */
hipError_t hipGetDriverEntryPoint_spt(const char *symbol, void **function, unsigned long long flags,
				      hipDriverEntryPointQueryResult *status);

/* hipLaunchKernel, with the thread's stream as the default. */
hipError_t hipLaunchKernel_spt(const void *function, dim3 grid, dim3 block, void **args,
			       size_t shared_size,
			       hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipLaunchCooperativeKernel, with the thread's stream as the default. */
hipError_t hipLaunchCooperativeKernel_spt(const void *function, dim3 grid, dim3 block, void **args,
					  uint32_t shared_size,
					  hipStream_t stream FEMUR_HIP_OR(hipStreamPerThread));

/* hipStreamBeginCapture, with the thread's stream as the default. */
hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode);

/* hipStreamEndCapture, with the thread's stream as the default. */
hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t *graph);

/* hipStreamIsCapturing, with the thread's stream as the default. */
hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus *status);

/* hipStreamGetCaptureInfo, with the thread's stream as the default. */
hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus *status,
				       unsigned long long *id);

/* hipStreamGetCaptureInfo_v2, with the thread's stream as the default. */
hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus *status,
					  unsigned long long *id, hipGraph_t *graph,
					  const hipGraphNode_t **deps, size_t *num_deps);

/* hipGraphLaunch, with the thread's stream as the default. */
hipError_t hipGraphLaunch_spt(hipGraphExec_t exec, hipStream_t stream);

#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define hipMemcpy hipMemcpy_spt
#define hipMemcpyAsync hipMemcpyAsync_spt
#define hipMemcpyToSymbol hipMemcpyToSymbol_spt
#define hipMemcpyToSymbolAsync hipMemcpyToSymbolAsync_spt
#define hipMemcpyFromSymbol hipMemcpyFromSymbol_spt
#define hipMemcpyFromSymbolAsync hipMemcpyFromSymbolAsync_spt
#define hipMemcpy2D hipMemcpy2D_spt
#define hipMemcpy2DAsync hipMemcpy2DAsync_spt
#define hipMemcpy3D hipMemcpy3D_spt
#define hipMemcpy3DAsync hipMemcpy3DAsync_spt
#define hipMemset hipMemset_spt
#define hipMemsetAsync hipMemsetAsync_spt
#define hipMemset2D hipMemset2D_spt
#define hipMemset2DAsync hipMemset2DAsync_spt
#define hipMemset3D hipMemset3D_spt
#define hipMemset3DAsync hipMemset3DAsync_spt
#define hipMemcpy2DToArray hipMemcpy2DToArray_spt
#define hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt
#define hipMemcpy2DFromArray hipMemcpy2DFromArray_spt
#define hipMemcpy2DFromArrayAsync hipMemcpy2DFromArrayAsync_spt
#define hipMemcpyFromArray hipMemcpyFromArray_spt
#define hipStreamQuery hipStreamQuery_spt
#define hipStreamSynchronize hipStreamSynchronize_spt
#define hipStreamWaitEvent hipStreamWaitEvent_spt
#define hipStreamAddCallback hipStreamAddCallback_spt
#define hipLaunchHostFunc hipLaunchHostFunc_spt
#define hipStreamGetFlags hipStreamGetFlags_spt
#define hipStreamGetPriority hipStreamGetPriority_spt
#define hipEventRecord hipEventRecord_spt
#define hipGetDriverEntryPoint hipGetDriverEntryPoint_spt
#define hipLaunchKernel hipLaunchKernel_spt
#define hipLaunchCooperativeKernel hipLaunchCooperativeKernel_spt
#define hipStreamBeginCapture hipStreamBeginCapture_spt
#define hipStreamEndCapture hipStreamEndCapture_spt
#define hipStreamIsCapturing hipStreamIsCapturing_spt
#define hipStreamGetCaptureInfo hipStreamGetCaptureInfo_spt
#define hipStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2_spt
#define hipGraphLaunch hipGraphLaunch_spt
#endif

FEMUR_HIP_END

#endif
