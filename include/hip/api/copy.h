/*
 * Copies and fills. An Async function queues its work on a stream; the others use the default
 * stream, and return once any host memory involved is done with.
 */
#ifndef FEMUR_HIP_API_COPY_H
#define FEMUR_HIP_API_COPY_H

#include "memory.h"

FEMUR_HIP_BEGIN

typedef enum hipMemcpyKind {
	hipMemcpyHostToHost = 0,
	hipMemcpyHostToDevice = 1,
	hipMemcpyDeviceToHost = 2,
	hipMemcpyDeviceToDevice = 3,
	hipMemcpyDefault = 4,		    /* told from the pointers */
	hipMemcpyDeviceToDeviceNoCU = 1024, /* by a copy engine, not a kernel */
} hipMemcpyKind;

/* Each side's memory type says which of its host, device and array fields counts. */
typedef struct hip_Memcpy2D {
	size_t srcXInBytes;
	size_t srcY;
	hipMemoryType srcMemoryType;
	const void *srcHost;
	hipDeviceptr_t srcDevice;
	hipArray_t srcArray;
	size_t srcPitch;
	size_t dstXInBytes;
	size_t dstY;
	hipMemoryType dstMemoryType;
	void *dstHost;
	hipDeviceptr_t dstDevice;
	hipArray_t dstArray;
	size_t dstPitch;
	size_t WidthInBytes;
	size_t Height;
} hip_Memcpy2D;

/* As hip_Memcpy2D, with slices. */
typedef struct HIP_MEMCPY3D {
	size_t srcXInBytes;
	size_t srcY;
	size_t srcZ;
	size_t srcLOD;
	hipMemoryType srcMemoryType;
	const void *srcHost;
	hipDeviceptr_t srcDevice;
	hipArray_t srcArray;
	size_t srcPitch;
	size_t srcHeight;
	size_t dstXInBytes;
	size_t dstY;
	size_t dstZ;
	size_t dstLOD;
	hipMemoryType dstMemoryType;
	void *dstHost;
	hipDeviceptr_t dstDevice;
	hipArray_t dstArray;
	size_t dstPitch;
	size_t dstHeight;
	size_t WidthInBytes;
	size_t Height;
	size_t Depth;
} HIP_MEMCPY3D;

/* Each side is either an array or a pitched pointer; the other stays null. */
typedef struct hipMemcpy3DParms {
	hipArray_t srcArray;
	hipPos srcPos;
	hipPitchedPtr srcPtr;
	hipArray_t dstArray;
	hipPos dstPos;
	hipPitchedPtr dstPtr;
	hipExtent extent;
	hipMemcpyKind kind;
} hipMemcpy3DParms;

/* As hipMemcpy3DParms, between two devices. */
typedef struct hipMemcpy3DPeerParms {
	hipArray_t srcArray;
	hipPos srcPos;
	hipPitchedPtr srcPtr;
	int srcDevice;
	hipArray_t dstArray;
	hipPos dstPos;
	hipPitchedPtr dstPtr;
	int dstDevice;
	hipExtent extent;
} hipMemcpy3DPeerParms;

typedef enum hipMemcpyFlags {
	hipMemcpyFlagDefault = 0,
	hipMemcpyFlagPreferOverlapWithCompute = 0x1,
} hipMemcpyFlags;

/* When a copy of a batch may read its source. */
typedef enum hipMemcpySrcAccessOrder {
	hipMemcpySrcAccessOrderInvalid = 0,
	hipMemcpySrcAccessOrderStream = 1,
	hipMemcpySrcAccessOrderDuringApiCall = 2,
	hipMemcpySrcAccessOrderAny = 3,
	hipMemcpySrcAccessOrderMax = 0x7fffffff,
} hipMemcpySrcAccessOrder;

typedef struct hipMemcpyAttributes {
	hipMemcpySrcAccessOrder srcAccessOrder;
	hipMemLocation srcLocHint;
	hipMemLocation dstLocHint;
	unsigned int flags; /* of hipMemcpyFlags */
} hipMemcpyAttributes;

typedef struct hipOffset3D {
	size_t x;
	size_t y;
	size_t z;
} hipOffset3D;

typedef enum hipMemcpy3DOperandType {
	hipMemcpyOperandTypePointer = 1,
	hipMemcpyOperandTypeArray = 2,
	hipMemcpyOperandTypeMax = 0x7fffffff,
} hipMemcpy3DOperandType;

typedef struct hipMemcpy3DOperand {
	hipMemcpy3DOperandType type;
	union {
		struct {
			void *ptr;
			size_t rowLength;
			size_t layerHeight;
			hipMemLocation locHint;
		} ptr;
		struct {
			hipArray_t array;
			hipOffset3D offset;
		} array;
	} op;
} hipMemcpy3DOperand;

typedef struct hipMemcpy3DBatchOp {
	hipMemcpy3DOperand src;
	hipMemcpy3DOperand dst;
	hipExtent extent;
	hipMemcpySrcAccessOrder srcAccessOrder;
	unsigned int flags;
} hipMemcpy3DBatchOp;

/* Copies between ranges that do not overlap. */
hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind);

/* Queues a copy between ranges that do not overlap. */
hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			  hipStream_t stream FEMUR_HIP_OR(0));

/* Copies on a stream, and waits for the copy. */
hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			       hipStream_t stream);

/* Copies from the host to a device. */
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size);

/* Queues a copy from the host to a device. */
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size, hipStream_t stream);

/* Copies from a device to the host. */
hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size);

/* Queues a copy from a device to the host. */
hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream);

/* Copies within device memory. */
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size);

/* Queues a copy within device memory. */
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size,
			      hipStream_t stream);

/* Copies from one device to another. */
hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t size);

/* Queues a copy from one device to another. */
hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
			      size_t size, hipStream_t stream FEMUR_HIP_OR(0));

/* Copies into a device variable, named by the address of its host shadow. */
hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t size,
			     size_t offset FEMUR_HIP_OR(0),
			     hipMemcpyKind kind FEMUR_HIP_OR(hipMemcpyHostToDevice));

/* Queues a copy into a device variable. */
hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset,
				  hipMemcpyKind kind, hipStream_t stream FEMUR_HIP_OR(0));

/* Copies out of a device variable, named by the address of its host shadow. */
hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t size,
			       size_t offset FEMUR_HIP_OR(0),
			       hipMemcpyKind kind FEMUR_HIP_OR(hipMemcpyDeviceToHost));

/* Queues a copy out of a device variable. */
hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset,
				    hipMemcpyKind kind, hipStream_t stream FEMUR_HIP_OR(0));

/* Queues copies in no order among themselves. attrs[i] holds from copy attr_starts[i] on. */
hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
			       hipMemcpyAttributes *attrs, size_t *attr_starts, size_t num_attrs,
			       size_t *failed, hipStream_t stream FEMUR_HIP_OR(0));

/* Copies a rectangle. */
hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
		       size_t height, hipMemcpyKind kind);

/* Queues a copy of a rectangle. */
hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
			    size_t width, size_t height, hipMemcpyKind kind,
			    hipStream_t stream FEMUR_HIP_OR(0));

/* Copies a rectangle between linear memory or arrays. */
hipError_t hipMemcpyParam2D(const hip_Memcpy2D *params);

/* Queues a copy of a rectangle between linear memory or arrays. */
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *params, hipStream_t stream FEMUR_HIP_OR(0));

/* As hipMemcpyParam2D, for pitches of any alignment. */
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *params);

/* Copies a box between linear memory or arrays. */
hipError_t hipMemcpy3D(const hipMemcpy3DParms *params);

/* Queues a copy of a box between linear memory or arrays. */
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *params, hipStream_t stream FEMUR_HIP_OR(0));

/* hipMemcpy3D with the driver's form of the parameters. */
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *params);

/* hipMemcpy3DAsync with the driver's form of the parameters. */
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *params, hipStream_t stream);

/* Copies a box from one device to another. */
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *params);

/* Queues a copy of a box from one device to another. */
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *params, hipStream_t stream FEMUR_HIP_OR(0));

/* Queues copies of boxes, in no order among themselves. */
hipError_t hipMemcpy3DBatchAsync(size_t num_ops, hipMemcpy3DBatchOp *ops, size_t *failed,
				 unsigned long long flags, hipStream_t stream FEMUR_HIP_OR(0));

/* Fills memory with the low byte of value. */
hipError_t hipMemset(void *dst, int value, size_t size);

/* Queues a fill with the low byte of value. */
hipError_t hipMemsetAsync(void *dst, int value, size_t size, hipStream_t stream FEMUR_HIP_OR(0));

/* Fills count bytes. */
hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count);

/* Queues a fill of count bytes. */
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
			    hipStream_t stream FEMUR_HIP_OR(0));

/* Fills count 16-bit words. */
hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count);

/* Queues a fill of count 16-bit words. */
hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
			     hipStream_t stream FEMUR_HIP_OR(0));

/* Fills count 32-bit words. */
hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count);

/* Queues a fill of count 32-bit words. */
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count,
			     hipStream_t stream FEMUR_HIP_OR(0));

/* Fills a rectangle with the low byte of value. */
hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height);

/* Queues a fill of a rectangle with the low byte of value. */
hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height,
			    hipStream_t stream FEMUR_HIP_OR(0));

/* Fills a rectangle with a byte. */
hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t dst_pitch, unsigned char value, size_t width,
			 size_t height);

/* Queues a fill of a rectangle with a byte. */
hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t dst_pitch, unsigned char value,
			      size_t width, size_t height, hipStream_t stream FEMUR_HIP_OR(0));

/* Fills a rectangle with a 16-bit word. */
hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t dst_pitch, unsigned short value, size_t width,
			  size_t height);

/* Queues a fill of a rectangle with a 16-bit word. */
hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t dst_pitch, unsigned short value,
			       size_t width, size_t height, hipStream_t stream FEMUR_HIP_OR(0));

/* Fills a rectangle with a 32-bit word. */
hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t dst_pitch, unsigned int value, size_t width,
			  size_t height);

/* Queues a fill of a rectangle with a 32-bit word. */
hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t dst_pitch, unsigned int value,
			       size_t width, size_t height, hipStream_t stream FEMUR_HIP_OR(0));

/* Fills a box with the low byte of value. */
hipError_t hipMemset3D(hipPitchedPtr ptr, int value, hipExtent extent);

/* Queues a fill of a box with the low byte of value. */
hipError_t hipMemset3DAsync(hipPitchedPtr ptr, int value, hipExtent extent,
			    hipStream_t stream FEMUR_HIP_OR(0));

FEMUR_HIP_END

#endif
