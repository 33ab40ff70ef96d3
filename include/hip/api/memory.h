/* Device, pinned and managed memory, and what can be asked about a pointer. */
#ifndef FEMUR_HIP_API_MEMORY_H
#define FEMUR_HIP_API_MEMORY_H

#include "error.h"

FEMUR_HIP_BEGIN

/* Kinds of memory for hipExtMallocWithFlags. These are values, not bits to combine. */
#define hipDeviceMallocDefault 0x0
#define hipDeviceMallocFinegrained 0x1 /* coherent while kernels run */
#define hipMallocSignalMemory 0x2      /* 8 bytes for hipStreamWaitValue64 and its kin */
#define hipDeviceMallocUncached 0x3
#define hipDeviceMallocContiguous 0x4 /* in physical memory */

/* Flags of hipHostMalloc. */
#define hipHostMallocDefault 0x0
#define hipHostMallocPortable 0x1
#define hipHostMallocMapped 0x2
#define hipHostMallocWriteCombined 0x4
#define hipHostMallocUncached 0x10000000
#define hipHostMallocNumaUser 0x20000000 /* placed by the thread's NUMA policy */
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000

/* Flags of hipHostAlloc. */
#define hipHostAllocDefault hipHostMallocDefault
#define hipHostAllocPortable hipHostMallocPortable
#define hipHostAllocMapped hipHostMallocMapped
#define hipHostAllocWriteCombined hipHostMallocWriteCombined
#define hipHostAllocUncached hipHostMallocUncached

/* Flags of hipHostRegister. */
#define hipHostRegisterDefault 0x0
#define hipHostRegisterPortable 0x1
#define hipHostRegisterMapped 0x2
#define hipHostRegisterIoMemory 0x4
#define hipHostRegisterReadOnly 0x8
#define hipExtHostRegisterCoarseGrained 0x8
#define hipExtHostRegisterUncached 0x80000000

/* Who is to use managed memory: every stream, the host, or one stream. */
#define hipMemAttachGlobal 0x1
#define hipMemAttachHost 0x2
#define hipMemAttachSingle 0x4

/* Stand-ins for a device in advice and prefetches: the host, and nowhere. */
#define hipCpuDeviceId (-1)
#define hipInvalidDeviceId (-2)

typedef enum hipMemoryType {
	hipMemoryTypeUnregistered = 0,
	hipMemoryTypeHost = 1,
	hipMemoryTypeDevice = 2,
	hipMemoryTypeManaged = 3,
	hipMemoryTypeArray = 10,
	hipMemoryTypeUnified = 11,
} hipMemoryType;

typedef struct hipPointerAttribute_t {
	hipMemoryType type;
	int device;
	void *devicePointer;
	void *hostPointer;
	int isManaged;
	unsigned int allocationFlags;
} hipPointerAttribute_t;

typedef enum hipPointer_attribute {
	HIP_POINTER_ATTRIBUTE_CONTEXT = 1,
	HIP_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
	HIP_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
	HIP_POINTER_ATTRIBUTE_HOST_POINTER = 4,
	HIP_POINTER_ATTRIBUTE_P2P_TOKENS = 5,
	HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6,
	HIP_POINTER_ATTRIBUTE_BUFFER_ID = 7,
	HIP_POINTER_ATTRIBUTE_IS_MANAGED = 8,
	HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
	HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE = 10,
	HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
	HIP_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
	HIP_POINTER_ATTRIBUTE_MAPPED = 13,
	HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES = 14,
	HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE = 15,
	HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16,
	HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17,
} hipPointer_attribute;

typedef enum hipMemoryAdvise {
	hipMemAdviseSetReadMostly = 1,
	hipMemAdviseUnsetReadMostly = 2,
	hipMemAdviseSetPreferredLocation = 3,
	hipMemAdviseUnsetPreferredLocation = 4,
	hipMemAdviseSetAccessedBy = 5,
	hipMemAdviseUnsetAccessedBy = 6,
	hipMemAdviseSetCoarseGrain = 100,
	hipMemAdviseUnsetCoarseGrain = 101,
} hipMemoryAdvise;

typedef enum hipMemRangeAttribute {
	hipMemRangeAttributeReadMostly = 1,
	hipMemRangeAttributePreferredLocation = 2,
	hipMemRangeAttributeAccessedBy = 3,
	hipMemRangeAttributeLastPrefetchLocation = 4,
	hipMemRangeAttributeCoherencyMode = 100,
} hipMemRangeAttribute;

typedef enum hipMemRangeCoherencyMode {
	hipMemRangeCoherencyModeFineGrain = 0,
	hipMemRangeCoherencyModeCoarseGrain = 1,
	hipMemRangeCoherencyModeIndeterminate = 2,
} hipMemRangeCoherencyMode;

/* Allocates memory on the current device. A size of 0 gives a null pointer. */
hipError_t hipMalloc(void **ptr, size_t size);

/* Allocates device memory of a chosen kind. */
hipError_t hipExtMallocWithFlags(void **ptr, size_t size, unsigned int flags);

/* Allocates device memory for rows, each padded to the pitch that it gives. */
hipError_t hipMallocPitch(void **ptr, size_t *pitch, size_t width, size_t height);

/* As hipMallocPitch, for accesses of 4, 8 or 16 bytes. */
hipError_t hipMemAllocPitch(hipDeviceptr_t *ptr, size_t *pitch, size_t width, size_t height,
			    unsigned int element_size);

/* Allocates device memory for slices of padded rows. */
hipError_t hipMalloc3D(hipPitchedPtr *ptr, hipExtent extent);

/* Frees memory once the device's work is done with it. A null pointer is accepted. */
hipError_t hipFree(void *ptr);

/* Gives the free and the total memory of the current device. */
hipError_t hipMemGetInfo(size_t *free, size_t *total);

/* Allocates pinned host memory, which devices can address. */
hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags);

/* hipHostMalloc under the name that CUDA uses. */
hipError_t hipHostAlloc(void **ptr, size_t size, unsigned int flags);

/* Deprecated: hipHostMalloc with the default flags. */
hipError_t hipMallocHost(void **ptr, size_t size);

/* Deprecated: hipHostMalloc with the default flags. */
hipError_t hipMemAllocHost(void **ptr, size_t size);

/* Frees pinned host memory. */
hipError_t hipHostFree(void *ptr);

/* Another name for hipHostFree. */
hipError_t hipFreeHost(void *ptr);

/* Pins host memory that the program already has, and maps it for devices. */
hipError_t hipHostRegister(void *host, size_t size, unsigned int flags);

/* Undoes hipHostRegister, given the same pointer. */
hipError_t hipHostUnregister(void *host);

/* Gives the address at which the device sees pinned memory. The flags must be 0. */
hipError_t hipHostGetDevicePointer(void **ptr, void *host, unsigned int flags);

/* Gives the flags with which pinned memory was allocated. */
hipError_t hipHostGetFlags(unsigned int *flags, void *host);

/* Allocates memory that the host and all devices use at one address. */
hipError_t hipMallocManaged(void **ptr, size_t size,
			    unsigned int flags FEMUR_HIP_OR(hipMemAttachGlobal));

/* Queues a move of managed memory to a device, or to hipCpuDeviceId. */
hipError_t hipMemPrefetchAsync(const void *ptr, size_t count, int device,
			       hipStream_t stream FEMUR_HIP_OR(0));

/* As hipMemPrefetchAsync, to a location. */
hipError_t hipMemPrefetchAsync_v2(const void *ptr, size_t count, hipMemLocation location,
				  unsigned int flags, hipStream_t stream FEMUR_HIP_OR(0));

/* Says how a range of managed memory will be used. */
hipError_t hipMemAdvise(const void *ptr, size_t count, hipMemoryAdvise advice, int device);

/* As hipMemAdvise, about a location. */
hipError_t hipMemAdvise_v2(const void *ptr, size_t count, hipMemoryAdvise advice,
			   hipMemLocation location);

/* Gives one attribute of a range of managed memory. */
hipError_t hipMemRangeGetAttribute(void *data, size_t data_size, hipMemRangeAttribute attribute,
				   const void *ptr, size_t count);

/* Gives several attributes of a range of managed memory. */
hipError_t hipMemRangeGetAttributes(void **data, size_t *data_sizes,
				    hipMemRangeAttribute *attributes, size_t num_attributes,
				    const void *ptr, size_t count);

/* Says in stream order who will use managed memory. A length of 0 means all of it. */
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *ptr, size_t length FEMUR_HIP_OR(0),
				   unsigned int flags FEMUR_HIP_OR(hipMemAttachSingle));

/* Describes the memory at an address. Unknown memory is hipMemoryTypeUnregistered. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr);

/* Gives one attribute of the memory at an address. Its type depends on the attribute. */
hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t ptr);

/* Gives several attributes of the memory at an address. */
hipError_t hipDrvPointerGetAttributes(unsigned int num_attributes, hipPointer_attribute *attributes,
				      void **data, hipDeviceptr_t ptr);

/* Sets HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, the one attribute that can change. */
hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
				  hipDeviceptr_t ptr);

/* Gives the start and size of the allocation that holds an address. */
hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t ptr);

/* Gives the size of the allocation that holds an address. */
hipError_t hipMemPtrGetInfo(void *ptr, size_t *size);

FEMUR_HIP_END

#endif
