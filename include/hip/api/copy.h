/*
 * Copies and fills. An Async function queues its work on a stream. The others use the default
 * stream, and return once they have finished with any host memory.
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
	hipMemcpyDefault = 4,		    /* inferred from the pointers */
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
	hipMemcpyFlagExtPreferCE = 0x100,
	hipMemcpyFlagExtOpSwap = 0x200, /* The two ends exchange their contents. */
	hipMemcpyFlagExtOpIndirectSrc = 0x400,
	hipMemcpyFlagExtOpIndirectDst = 0x800,
	hipMemcpyFlagExtPreferComputeEngine = 0x1000,
	hipMemcpyFlagExtPreferLinear = 0x2000,
	hipMemcpyFlagExtPreferBroadcast = 0x4000,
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

typedef struct hipExtMemcpyAttributes {
	hipMemcpySrcAccessOrder srcAccessOrder;
	hipMemLocation srcLocHint;
	hipMemLocation dstLocHint;
	unsigned int flags; /* of hipMemcpyFlags */
	uint32_t reserved[8];
} hipExtMemcpyAttributes;

/* AMD reserves these two for future use. One that is all zeros asks for nothing. */
typedef struct hipExtMemcpyWait {
	void *addr;
	uint64_t value, mask;
	uint32_t compareOp, reserved0;
	uint64_t reserved[4];
} hipExtMemcpyWait;

typedef struct hipExtMemcpySignal {
	void *addr;
	uint64_t data;
	uint32_t signalOp, reserved0;
	uint64_t reserved[5];
} hipExtMemcpySignal;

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

FEMUR_HIP_END

#endif
