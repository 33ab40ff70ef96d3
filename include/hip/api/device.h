/* Finding, choosing, describing and configuring devices. */
#ifndef FEMUR_HIP_API_DEVICE_H
#define FEMUR_HIP_API_DEVICE_H

#include "error.h"

FEMUR_HIP_BEGIN

/* HIP 6 changed the struct, so the plain names stand for symbols that carry its revision. */
#define hipDeviceProp_t hipDeviceProp_tR0600
#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#define hipChooseDevice hipChooseDeviceR0600

/* Device flags. The first four choose how a host thread waits for the device. */
#define hipDeviceScheduleAuto 0x0
#define hipDeviceScheduleSpin 0x1
#define hipDeviceScheduleYield 0x2
#define hipDeviceScheduleBlockingSync 0x4
#define hipDeviceScheduleMask 0x7
#define hipDeviceMapHost 0x8
#define hipDeviceLmemResizeToMax 0x10

typedef struct hipUUID_t {
	char bytes[16];
} hipUUID;

/* What device code may use. */
typedef struct {
	unsigned int hasGlobalInt32Atomics : 1;
	unsigned int hasGlobalFloatAtomicExch : 1;
	unsigned int hasSharedInt32Atomics : 1;
	unsigned int hasSharedFloatAtomicExch : 1;
	unsigned int hasFloatAtomicAdd : 1;
	unsigned int hasGlobalInt64Atomics : 1;
	unsigned int hasSharedInt64Atomics : 1;
	unsigned int hasDoubles : 1;
	unsigned int hasWarpVote : 1;
	unsigned int hasWarpBallot : 1;
	unsigned int hasWarpShuffle : 1;
	unsigned int hasFunnelShift : 1;
	unsigned int hasThreadFenceSystem : 1;
	unsigned int hasSyncThreadsExt : 1;
	unsigned int hasSurfaceFuncs : 1;
	unsigned int has3dGrid : 1;
	unsigned int hasDynamicParallelism : 1;
} hipDeviceArch_t;

enum hipComputeMode {
	hipComputeModeDefault = 0,
	hipComputeModeExclusive = 1,
	hipComputeModeProhibited = 2,
	hipComputeModeExclusiveProcess = 3,
};

enum hipFlushGPUDirectRDMAWritesOptions {
	hipFlushGPUDirectRDMAWritesOptionHost = 1,
	hipFlushGPUDirectRDMAWritesOptionMemOps = 2,
};

enum hipGPUDirectRDMAWritesOrdering {
	hipGPUDirectRDMAWritesOrderingNone = 0,
	hipGPUDirectRDMAWritesOrderingOwner = 100,
	hipGPUDirectRDMAWritesOrderingAllDevices = 200,
};

/* Clock rates are in kHz, and the sizes of textures and surfaces in elements. */
typedef struct hipDeviceProp_t {
	char name[256];
	hipUUID uuid;
	char luid[8];
	unsigned int luidDeviceNodeMask;
	size_t totalGlobalMem;
	size_t sharedMemPerBlock;
	int regsPerBlock;
	int warpSize; /* lanes in a wave */
	size_t memPitch;
	int maxThreadsPerBlock;
	int maxThreadsDim[3];
	int maxGridSize[3];
	int clockRate;
	size_t totalConstMem;
	int major;
	int minor;
	size_t textureAlignment;
	size_t texturePitchAlignment;
	int deviceOverlap;
	int multiProcessorCount;
	int kernelExecTimeoutEnabled;
	int integrated; /* an APU */
	int canMapHostMemory;
	int computeMode; /* a hipComputeMode */
	int maxTexture1D;
	int maxTexture1DMipmap;
	int maxTexture1DLinear;
	int maxTexture2D[2];
	int maxTexture2DMipmap[2];
	int maxTexture2DLinear[3];
	int maxTexture2DGather[2];
	int maxTexture3D[3];
	int maxTexture3DAlt[3];
	int maxTextureCubemap;
	int maxTexture1DLayered[2];
	int maxTexture2DLayered[3];
	int maxTextureCubemapLayered[2];
	int maxSurface1D;
	int maxSurface2D[2];
	int maxSurface3D[3];
	int maxSurface1DLayered[2];
	int maxSurface2DLayered[3];
	int maxSurfaceCubemap;
	int maxSurfaceCubemapLayered[2];
	size_t surfaceAlignment;
	int concurrentKernels;
	int ECCEnabled;
	int pciBusID;
	int pciDeviceID;
	int pciDomainID;
	int tccDriver;
	int asyncEngineCount;
	int unifiedAddressing;
	int memoryClockRate;
	int memoryBusWidth; /* in bits */
	int l2CacheSize;
	int persistingL2CacheMaxSize;
	int maxThreadsPerMultiProcessor;
	int streamPrioritiesSupported;
	int globalL1CacheSupported;
	int localL1CacheSupported;
	size_t sharedMemPerMultiprocessor;
	int regsPerMultiprocessor;
	int managedMemory;
	int isMultiGpuBoard;
	int multiGpuBoardGroupID;
	int hostNativeAtomicSupported;
	int singleToDoublePrecisionPerfRatio;
	int pageableMemoryAccess;
	int concurrentManagedAccess;
	int computePreemptionSupported;
	int canUseHostPointerForRegisteredMem;
	int cooperativeLaunch;
	int cooperativeMultiDeviceLaunch;
	size_t sharedMemPerBlockOptin;
	int pageableMemoryAccessUsesHostPageTables;
	int directManagedMemAccessFromHost;
	int maxBlocksPerMultiProcessor;
	int accessPolicyMaxWindowSize;
	size_t reservedSharedMemPerBlock;
	int hostRegisterSupported;
	int sparseHipArraySupported;
	int hostRegisterReadOnlySupported;
	int timelineSemaphoreInteropSupported;
	int memoryPoolsSupported;
	int gpuDirectRDMASupported;
	unsigned int gpuDirectRDMAFlushWritesOptions;
	int gpuDirectRDMAWritesOrdering;
	unsigned int memoryPoolSupportedHandleTypes;
	int deferredMappingHipArraySupported;
	int ipcEventSupported;
	int clusterLaunch;
	int unifiedFunctionPointers;
	int reserved[63];
	int hipReserved[32];
	char gcnArchName[256]; /* such as "gfx90a:sramecc+:xnack-" */
	size_t maxSharedMemoryPerMultiProcessor;
	int clockInstructionRate; /* of clock() in device code */
	hipDeviceArch_t arch;
	unsigned int *hdpMemFlushCntl;
	unsigned int *hdpRegFlushCntl;
	int cooperativeMultiDeviceUnmatchedFunc;
	int cooperativeMultiDeviceUnmatchedGridDim;
	int cooperativeMultiDeviceUnmatchedBlockDim;
	int cooperativeMultiDeviceUnmatchedSharedMem;
	int isLargeBar; /* the host can address all device memory */
	int asicRevision;
} hipDeviceProp_t;

/* The device properties as HIP 5 laid them out. */
typedef struct hipDeviceProp_tR0000 {
	char name[256];
	size_t totalGlobalMem;
	size_t sharedMemPerBlock;
	int regsPerBlock;
	int warpSize;
	int maxThreadsPerBlock;
	int maxThreadsDim[3];
	int maxGridSize[3];
	int clockRate;
	int memoryClockRate;
	int memoryBusWidth;
	size_t totalConstMem;
	int major;
	int minor;
	int multiProcessorCount;
	int l2CacheSize;
	int maxThreadsPerMultiProcessor;
	int computeMode;
	int clockInstructionRate;
	hipDeviceArch_t arch;
	int concurrentKernels;
	int pciDomainID;
	int pciBusID;
	int pciDeviceID;
	size_t maxSharedMemoryPerMultiProcessor;
	int isMultiGpuBoard;
	int canMapHostMemory;
	int gcnArch;
	char gcnArchName[256];
	int integrated;
	int cooperativeLaunch;
	int cooperativeMultiDeviceLaunch;
	int maxTexture1DLinear;
	int maxTexture1D;
	int maxTexture2D[2];
	int maxTexture3D[3];
	unsigned int *hdpMemFlushCntl;
	unsigned int *hdpRegFlushCntl;
	size_t memPitch;
	size_t textureAlignment;
	size_t texturePitchAlignment;
	int kernelExecTimeoutEnabled;
	int ECCEnabled;
	int tccDriver;
	int cooperativeMultiDeviceUnmatchedFunc;
	int cooperativeMultiDeviceUnmatchedGridDim;
	int cooperativeMultiDeviceUnmatchedBlockDim;
	int cooperativeMultiDeviceUnmatchedSharedMem;
	int isLargeBar;
	int asicRevision;
	int managedMemory;
	int directManagedMemAccessFromHost;
	int concurrentManagedAccess;
	int pageableMemoryAccess;
	int pageableMemoryAccessUsesHostPageTables;
} hipDeviceProp_tR0000;

typedef enum hipDeviceAttribute_t {
	hipDeviceAttributeCudaCompatibleBegin = 0,
	hipDeviceAttributeEccEnabled = 0,
	hipDeviceAttributeAccessPolicyMaxWindowSize = 1,
	hipDeviceAttributeAsyncEngineCount = 2,
	hipDeviceAttributeCanMapHostMemory = 3,
	hipDeviceAttributeCanUseHostPointerForRegisteredMem = 4,
	hipDeviceAttributeClockRate = 5,
	hipDeviceAttributeComputeMode = 6,
	hipDeviceAttributeComputePreemptionSupported = 7,
	hipDeviceAttributeConcurrentKernels = 8,
	hipDeviceAttributeConcurrentManagedAccess = 9,
	hipDeviceAttributeCooperativeLaunch = 10,
	hipDeviceAttributeCooperativeMultiDeviceLaunch = 11,
	hipDeviceAttributeDeviceOverlap = 12,
	hipDeviceAttributeDirectManagedMemAccessFromHost = 13,
	hipDeviceAttributeGlobalL1CacheSupported = 14,
	hipDeviceAttributeHostNativeAtomicSupported = 15,
	hipDeviceAttributeIntegrated = 16,
	hipDeviceAttributeIsMultiGpuBoard = 17,
	hipDeviceAttributeKernelExecTimeout = 18,
	hipDeviceAttributeL2CacheSize = 19,
	hipDeviceAttributeLocalL1CacheSupported = 20,
	hipDeviceAttributeLuid = 21,
	hipDeviceAttributeLuidDeviceNodeMask = 22,
	hipDeviceAttributeComputeCapabilityMajor = 23,
	hipDeviceAttributeManagedMemory = 24,
	hipDeviceAttributeMaxBlocksPerMultiProcessor = 25,
	hipDeviceAttributeMaxBlockDimX = 26,
	hipDeviceAttributeMaxBlockDimY = 27,
	hipDeviceAttributeMaxBlockDimZ = 28,
	hipDeviceAttributeMaxGridDimX = 29,
	hipDeviceAttributeMaxGridDimY = 30,
	hipDeviceAttributeMaxGridDimZ = 31,
	hipDeviceAttributeMaxSurface1D = 32,
	hipDeviceAttributeMaxSurface1DLayered = 33,
	hipDeviceAttributeMaxSurface2D = 34,
	hipDeviceAttributeMaxSurface2DLayered = 35,
	hipDeviceAttributeMaxSurface3D = 36,
	hipDeviceAttributeMaxSurfaceCubemap = 37,
	hipDeviceAttributeMaxSurfaceCubemapLayered = 38,
	hipDeviceAttributeMaxTexture1DWidth = 39,
	hipDeviceAttributeMaxTexture1DLayered = 40,
	hipDeviceAttributeMaxTexture1DLinear = 41,
	hipDeviceAttributeMaxTexture1DMipmap = 42,
	hipDeviceAttributeMaxTexture2DWidth = 43,
	hipDeviceAttributeMaxTexture2DHeight = 44,
	hipDeviceAttributeMaxTexture2DGather = 45,
	hipDeviceAttributeMaxTexture2DLayered = 46,
	hipDeviceAttributeMaxTexture2DLinear = 47,
	hipDeviceAttributeMaxTexture2DMipmap = 48,
	hipDeviceAttributeMaxTexture3DWidth = 49,
	hipDeviceAttributeMaxTexture3DHeight = 50,
	hipDeviceAttributeMaxTexture3DDepth = 51,
	hipDeviceAttributeMaxTexture3DAlt = 52,
	hipDeviceAttributeMaxTextureCubemap = 53,
	hipDeviceAttributeMaxTextureCubemapLayered = 54,
	hipDeviceAttributeMaxThreadsDim = 55,
	hipDeviceAttributeMaxThreadsPerBlock = 56,
	hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
	hipDeviceAttributeMaxPitch = 58,
	hipDeviceAttributeMemoryBusWidth = 59,
	hipDeviceAttributeMemoryClockRate = 60,
	hipDeviceAttributeComputeCapabilityMinor = 61,
	hipDeviceAttributeMultiGpuBoardGroupID = 62,
	hipDeviceAttributeMultiprocessorCount = 63,
	hipDeviceAttributeUnused1 = 64,
	hipDeviceAttributePageableMemoryAccess = 65,
	hipDeviceAttributePageableMemoryAccessUsesHostPageTables = 66,
	hipDeviceAttributePciBusId = 67,
	hipDeviceAttributePciDeviceId = 68,
	hipDeviceAttributePciDomainId = 69,
	hipDeviceAttributePciDomainID = 69,
	hipDeviceAttributePersistingL2CacheMaxSize = 70,
	hipDeviceAttributeMaxRegistersPerBlock = 71,
	hipDeviceAttributeMaxRegistersPerMultiprocessor = 72,
	hipDeviceAttributeReservedSharedMemPerBlock = 73,
	hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
	hipDeviceAttributeSharedMemPerBlockOptin = 75,
	hipDeviceAttributeSharedMemPerMultiprocessor = 76,
	hipDeviceAttributeSingleToDoublePrecisionPerfRatio = 77,
	hipDeviceAttributeStreamPrioritiesSupported = 78,
	hipDeviceAttributeSurfaceAlignment = 79,
	hipDeviceAttributeTccDriver = 80,
	hipDeviceAttributeTextureAlignment = 81,
	hipDeviceAttributeTexturePitchAlignment = 82,
	hipDeviceAttributeTotalConstantMemory = 83,
	hipDeviceAttributeTotalGlobalMem = 84,
	hipDeviceAttributeUnifiedAddressing = 85,
	hipDeviceAttributeUnused2 = 86,
	hipDeviceAttributeWarpSize = 87,
	hipDeviceAttributeMemoryPoolsSupported = 88,
	hipDeviceAttributeVirtualMemoryManagementSupported = 89,
	hipDeviceAttributeHostRegisterSupported = 90,
	hipDeviceAttributeMemoryPoolSupportedHandleTypes = 91,
	hipDeviceAttributeHostNumaId = 92,
	hipDeviceAttributeCudaCompatibleEnd = 9999,
	hipDeviceAttributeAmdSpecificBegin = 10000,
	hipDeviceAttributeClockInstructionRate = 10000,
	hipDeviceAttributeUnused3 = 10001,
	hipDeviceAttributeMaxSharedMemoryPerMultiprocessor = 10002,
	hipDeviceAttributeUnused4 = 10003,
	hipDeviceAttributeUnused5 = 10004,
	hipDeviceAttributeHdpMemFlushCntl = 10005,
	hipDeviceAttributeHdpRegFlushCntl = 10006,
	hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc = 10007,
	hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim = 10008,
	hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim = 10009,
	hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem = 10010,
	hipDeviceAttributeIsLargeBar = 10011,
	hipDeviceAttributeAsicRevision = 10012,
	hipDeviceAttributeCanUseStreamWaitValue = 10013,
	hipDeviceAttributeImageSupport = 10014,
	hipDeviceAttributePhysicalMultiProcessorCount = 10015,
	hipDeviceAttributeFineGrainSupport = 10016,
	hipDeviceAttributeWallClockRate = 10017,
	hipDeviceAttributeNumberOfXccs = 10018,
	hipDeviceAttributeMaxAvailableVgprsPerThread = 10019,
	hipDeviceAttributePciChipId = 10020,
	hipDeviceAttributeAmdSpecificEnd = 19999,
	hipDeviceAttributeVendorSpecificBegin = 20000,
} hipDeviceAttribute_t;

typedef enum hipDeviceP2PAttr {
	hipDevP2PAttrPerformanceRank = 0,
	hipDevP2PAttrAccessSupported = 1,
	hipDevP2PAttrNativeAtomicSupported = 2,
	hipDevP2PAttrHipArrayAccessSupported = 3,
} hipDeviceP2PAttr;

enum hipLimit_t {
	hipLimitStackSize = 0, /* for each thread of a kernel */
	hipLimitPrintfFifoSize = 1,
	hipLimitMallocHeapSize = 2, /* for malloc in device code */
	hipExtLimitScratchMin = 0x1000,
	hipExtLimitScratchMax = 0x1001,
	hipExtLimitScratchCurrent = 0x1002,
	hipLimitRange = 0x1003,
};

/* Starts the runtime, as any other call would. The flags must be 0. */
hipError_t hipInit(unsigned int flags);

/* Gives the driver's version, encoded like HIP_VERSION. */
hipError_t hipDriverGetVersion(int *version);

/* Gives the runtime's version, encoded like HIP_VERSION. */
hipError_t hipRuntimeGetVersion(int *version);

/* Counts the visible devices. With none, gives 0 and returns hipErrorNoDevice. */
hipError_t hipGetDeviceCount(int *count);

/* Gives this thread's current device. */
hipError_t hipGetDevice(int *device);

/* Makes a device current for this thread. */
hipError_t hipSetDevice(int device);

/* Lists the devices to use, best first, for a thread that has not set one. */
hipError_t hipSetValidDevices(int *devices, int length);

/* Gives the handle of the device with this ordinal. */
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);

/* Finds the device at a PCI address written "domain:bus:device.function". */
hipError_t hipDeviceGetByPCIBusId(int *device, const char *bus_id);

/* Finds the device that best matches the properties that are not zero. */
hipError_t hipChooseDevice(int *device, const hipDeviceProp_t *props);

/* hipChooseDevice with the struct of HIP 5. */
hipError_t hipChooseDeviceR0000(int *device, const hipDeviceProp_tR0000 *props);

/* Fills in all the properties of a device. */
hipError_t hipGetDeviceProperties(hipDeviceProp_t *props, int device);

/* hipGetDeviceProperties with the struct of HIP 5. */
hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *props, int device);

/* Gives one property. For the two Hdp attributes, value must have room for a pointer. */
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);

/* Writes the product name into a buffer of the given length. */
hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device);

/* Gives the 16 bytes that identify a device. */
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device);

/* Writes the PCI address as "domain:bus:device.function". */
hipError_t hipDeviceGetPCIBusId(char *bus_id, int length, int device);

/* Gives the size of a device's memory. */
hipError_t hipDeviceTotalMem(size_t *size, hipDevice_t device);

/* Gives the major and minor version of the instruction set: 9 and 0 for gfx90a. */
hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);

/* Gives the limit on the width of a 1D texture of this format in linear memory. */
hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t *max_width, const hipChannelFormatDesc *desc,
					       int device);

/* Gives the range of stream priorities. The greatest priority is the lowest number. */
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);

/* Waits for the work of all streams of the current device. */
hipError_t hipDeviceSynchronize(void);

/* Destroys the current device's streams, memory and other state in this process. */
hipError_t hipDeviceReset(void);

/* Gives the flags of the current device. */
hipError_t hipGetDeviceFlags(unsigned int *flags);

/* Sets the flags of the current device. */
hipError_t hipSetDeviceFlags(unsigned int flags);

/* Gives a resource limit of the current device. */
hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit);

/* Sets a resource limit of the current device. */
hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value);

/* Gives the cache preference of the current device. */
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config);

/* Accepts a cache preference, which has no effect on AMD GPUs. */
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config);

/* Gives the bank width of the current device's shared memory. */
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config);

/* Accepts a bank width, which has no effect on AMD GPUs. */
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config);

/* Tells whether device can address the memory of peer. A device is not its own peer. */
hipError_t hipDeviceCanAccessPeer(int *can_access, int device, int peer);

/* Lets the current device address the memory of peer. The flags must be 0. */
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags);

/* Undoes hipDeviceEnablePeerAccess. */
hipError_t hipDeviceDisablePeerAccess(int peer);

/* Gives a property of the link between two devices. */
hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int src_device,
				    int dst_device);

/* Gives the HSA link type and the number of hops between two devices. */
hipError_t hipExtGetLinkTypeAndHopCount(int device1, int device2, uint32_t *type, uint32_t *hops);

FEMUR_HIP_END

#endif
