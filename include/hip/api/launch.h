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

/* Queues a compiled-in kernel, named by its host stub. */
hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			   size_t shared_size FEMUR_HIP_OR(0), hipStream_t stream FEMUR_HIP_OR(0));

/* As hipLaunchKernel, with attributes. */
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *function, void **args);

/* As hipLaunchKernel, and records the kernel's start and end in events that are not null. */
hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			      size_t shared_size, hipStream_t stream, hipEvent_t start,
			      hipEvent_t stop, int flags);

/* Queues a kernel by its handle. One of args and extra gives the arguments. */
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
				 unsigned int grid_z, unsigned int block_x, unsigned int block_y,
				 unsigned int block_z, unsigned int shared_size, hipStream_t stream,
				 void **args, void **extra);

/* As hipModuleLaunchKernel, with attributes. */
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config, hipFunction_t function,
				void **args, void **extra);

/* As hipModuleLaunchKernel, with events, and with the grid counted in threads, not blocks. */
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t global_x, uint32_t global_y,
				    uint32_t global_z, uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_size, hipStream_t stream,
				    void **args, void **extra, hipEvent_t start FEMUR_HIP_OR(0),
				    hipEvent_t stop FEMUR_HIP_OR(0),
				    uint32_t flags FEMUR_HIP_OR(0));

/* Deprecated: hipExtModuleLaunchKernel without flags. */
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t global_x, uint32_t global_y,
				    uint32_t global_z, uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_size, hipStream_t stream,
				    void **args, void **extra, hipEvent_t start FEMUR_HIP_OR(0),
				    hipEvent_t stop FEMUR_HIP_OR(0));

/* Queues a kernel whose blocks all run at once, so that they can wait for each other. */
hipError_t hipLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **args,
				      unsigned int shared_size, hipStream_t stream);

/* As hipLaunchCooperativeKernel, by the kernel's handle. */
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned int grid_x,
					    unsigned int grid_y, unsigned int grid_z,
					    unsigned int block_x, unsigned int block_y,
					    unsigned int block_z, unsigned int shared_size,
					    hipStream_t stream, void **args);

/* Queues one cooperative kernel across several devices. */
hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *launches, int count,
						 unsigned int flags);

/* As hipLaunchCooperativeKernelMultiDevice, by the kernels' handles. */
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *launches,
						       unsigned int count, unsigned int flags);

/* Queues one kernel on each of several devices, with no other work in between. */
hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *launches, int count,
					      unsigned int flags);

/* Begins a launch in three steps, by giving its shape and stream. */
hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared_size FEMUR_HIP_OR(0),
			    hipStream_t stream FEMUR_HIP_OR(0));

/* Puts one argument of the configured launch at an offset in the argument buffer. */
hipError_t hipSetupArgument(const void *arg, size_t size, size_t offset);

/* Queues a compiled-in kernel as the configured launch. */
hipError_t hipLaunchByPtr(const void *function);

/* Saves what stands between <<< and >>>. The compiler emits this call. */
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size FEMUR_HIP_OR(0),
				      hipStream_t stream FEMUR_HIP_OR(0));

/* Takes the saved configuration back, in the kernel's host stub. */
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
				     hipStream_t *stream);

/* Tells how many blocks of a compiled-in kernel fit on a multiprocessor at once. */
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *num_blocks, const void *function,
							int block_size, size_t shared_size);

/* The same, with flags. */
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
	int *num_blocks, const void *function, int block_size, size_t shared_size,
	unsigned int flags FEMUR_HIP_OR(hipOccupancyDefault));

/* Tells how many blocks of a kernel fit on a multiprocessor at once, by its handle. */
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *num_blocks,
							      hipFunction_t function,
							      int block_size, size_t shared_size);

/* The same, with flags. */
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *num_blocks,
								       hipFunction_t function,
								       int block_size,
								       size_t shared_size,
								       unsigned int flags);

/* Suggests a block size, and the smallest grid that fills the device. A limit of 0 is none. */
hipError_t hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *function,
					     size_t shared_size, int block_limit);

/* As hipOccupancyMaxPotentialBlockSize, by the kernel's handle. */
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
						   hipFunction_t function, size_t shared_size,
						   int block_limit);

/* The same, with flags. */
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
							    hipFunction_t function,
							    size_t shared_size, int block_limit,
							    unsigned int flags);

/* Gives the dynamic shared memory left to each of num_blocks blocks on a multiprocessor. */
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, const void *function,
						    int num_blocks, int block_size);

FEMUR_HIP_END

#endif
