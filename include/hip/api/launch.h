/*
 * Kernel launches and occupancy. args holds one pointer to each of the kernel's arguments, and
 * shared_size is the dynamic shared memory of each block.
 */
#ifndef FEMUR_HIP_API_LAUNCH_H
#define FEMUR_HIP_API_LAUNCH_H

#include "stream.h"

FEMUR_HIP_BEGIN

/* Keys of the list "extra", which gives the arguments as one packed buffer in place of args. */
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)0x1) /* the buffer follows */
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)0x2)    /* a pointer to its size_t size follows */
#define HIP_LAUNCH_PARAM_END ((void *)0x3)

/* Flag of the hipExt launches: the kernel need not wait for earlier ones of its stream. */
#define hipExtAnyOrderLaunch 0x1

/* Flags of launches on several devices: do not join the streams before, or after. */
#define hipCooperativeLaunchMultiDeviceNoPreSync 0x1
#define hipCooperativeLaunchMultiDeviceNoPostSync 0x2

/* Flags of the occupancy functions. */
#define hipOccupancyDefault 0x0
#define hipOccupancyDisableCachingOverride 0x1

typedef struct hipLaunchAttribute_st {
	hipLaunchAttributeID id;
	char pad[4];
	union {
		hipLaunchAttributeValue val;
		hipLaunchAttributeValue value;
	};
} hipLaunchAttribute;

#define hipDrvLaunchAttribute hipLaunchAttribute
#define hipDrvLaunchAttributeID hipLaunchAttributeID
#define hipDrvLaunchAttributeValue hipLaunchAttributeValue
#define hipDrvLaunchAttributeCooperative hipLaunchAttributeCooperative

typedef struct hipLaunchConfig_st {
	dim3 gridDim;
	dim3 blockDim;
	size_t dynamicSmemBytes;
	hipStream_t stream;
	hipLaunchAttribute *attrs;
	unsigned int numAttrs;
} hipLaunchConfig_t;

typedef struct HIP_LAUNCH_CONFIG_st {
	unsigned int gridDimX;
	unsigned int gridDimY;
	unsigned int gridDimZ;
	unsigned int blockDimX;
	unsigned int blockDimY;
	unsigned int blockDimZ;
	unsigned int sharedMemBytes;
	hipStream_t hStream;
	hipLaunchAttribute *attrs;
	unsigned int numAttrs;
} HIP_LAUNCH_CONFIG;

/* One device's part in a launch on several. */
typedef struct hipLaunchParams_t {
	void *func;
	dim3 gridDim;
	dim3 blockDim;
	void **args;
	size_t sharedMem;
	hipStream_t stream;
} hipLaunchParams;

/* As hipLaunchParams, for a kernel's handle. */
typedef struct hipFunctionLaunchParams_t {
	hipFunction_t function;
	unsigned int gridDimX;
	unsigned int gridDimY;
	unsigned int gridDimZ;
	unsigned int blockDimX;
	unsigned int blockDimY;
	unsigned int blockDimZ;
	unsigned int sharedMemBytes;
	hipStream_t hStream;
	void **kernelParams;
} hipFunctionLaunchParams;

FEMUR_HIP_END

#endif
