/* Memory and synchronisation shared with other processes, with Vulkan and with OpenGL. */
#ifndef FEMUR_HIP_API_INTEROP_H
#define FEMUR_HIP_API_INTEROP_H

#include "error.h"

FEMUR_HIP_BEGIN

#define HIP_IPC_HANDLE_SIZE 64

/* Flag of hipIpcOpenMemHandle. */
#define hipIpcMemLazyEnablePeerAccess 0x1

typedef struct hipIpcMemHandle_st {
	char reserved[64];
} hipIpcMemHandle_t;

typedef struct hipIpcEventHandle_st {
	char reserved[64];
} hipIpcEventHandle_t;

/* Gives bytes with which another process can map an allocation of device memory. */
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *ptr);

/* Maps device memory of another process. */
hipError_t hipIpcOpenMemHandle(void **ptr, hipIpcMemHandle_t handle, unsigned int flags);

/* Undoes hipIpcOpenMemHandle. */
hipError_t hipIpcCloseMemHandle(void *ptr);

/* Gives bytes with which another process can open a hipEventInterprocess event. */
hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event);

/* Opens an event of another process. hipEventDestroy closes it. */
hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle);

typedef void *hipExternalMemory_t;
typedef void *hipExternalSemaphore_t;

/* Flag of hipExternalMemoryHandleDesc: the memory is dedicated to one image or buffer. */
#define hipExternalMemoryDedicated 0x1

typedef enum hipExternalMemoryHandleType_enum {
	hipExternalMemoryHandleTypeOpaqueFd = 1,
	hipExternalMemoryHandleTypeOpaqueWin32 = 2,
	hipExternalMemoryHandleTypeOpaqueWin32Kmt = 3,
	hipExternalMemoryHandleTypeD3D12Heap = 4,
	hipExternalMemoryHandleTypeD3D12Resource = 5,
	hipExternalMemoryHandleTypeD3D11Resource = 6,
	hipExternalMemoryHandleTypeD3D11ResourceKmt = 7,
	hipExternalMemoryHandleTypeNvSciBuf = 8,
} hipExternalMemoryHandleType;

typedef struct hipExternalMemoryHandleDesc_st {
	hipExternalMemoryHandleType type;
	union {
		int fd;
		struct {
			void *handle;
			const void *name;
		} win32;
		const void *nvSciBufObject;
	} handle;
	unsigned long long size;
	unsigned int flags;
	unsigned int reserved[16];
} hipExternalMemoryHandleDesc;

typedef struct hipExternalMemoryBufferDesc_st {
	unsigned long long offset;
	unsigned long long size;
	unsigned int flags;
	unsigned int reserved[16];
} hipExternalMemoryBufferDesc;

/* AMD's library does not export the function that takes this. */
typedef struct hipExternalMemoryMipmappedArrayDesc_st {
	unsigned long long offset;
	hipChannelFormatDesc formatDesc;
	hipExtent extent;
	unsigned int flags;
	unsigned int numLevels;
} hipExternalMemoryMipmappedArrayDesc;

typedef enum hipExternalSemaphoreHandleType_enum {
	hipExternalSemaphoreHandleTypeOpaqueFd = 1,
	hipExternalSemaphoreHandleTypeOpaqueWin32 = 2,
	hipExternalSemaphoreHandleTypeOpaqueWin32Kmt = 3,
	hipExternalSemaphoreHandleTypeD3D12Fence = 4,
	hipExternalSemaphoreHandleTypeD3D11Fence = 5,
	hipExternalSemaphoreHandleTypeNvSciSync = 6,
	hipExternalSemaphoreHandleTypeKeyedMutex = 7,
	hipExternalSemaphoreHandleTypeKeyedMutexKmt = 8,
	hipExternalSemaphoreHandleTypeTimelineSemaphoreFd = 9,
	hipExternalSemaphoreHandleTypeTimelineSemaphoreWin32 = 10,
} hipExternalSemaphoreHandleType;

typedef struct hipExternalSemaphoreHandleDesc_st {
	hipExternalSemaphoreHandleType type;
	union {
		int fd;
		struct {
			void *handle;
			const void *name;
		} win32;
		const void *NvSciSyncObj;
	} handle;
	unsigned int flags;
	unsigned int reserved[16];
} hipExternalSemaphoreHandleDesc;

typedef struct hipExternalSemaphoreSignalParams_st {
	struct {
		struct {
			unsigned long long value;
		} fence;
		union {
			void *fence;
			unsigned long long reserved;
		} nvSciSync;
		struct {
			unsigned long long key;
		} keyedMutex;
		unsigned int reserved[12];
	} params;
	unsigned int flags;
	unsigned int reserved[16];
} hipExternalSemaphoreSignalParams;

typedef struct hipExternalSemaphoreWaitParams_st {
	struct {
		struct {
			unsigned long long value;
		} fence;
		union {
			void *fence;
			unsigned long long reserved;
		} nvSciSync;
		struct {
			unsigned long long key;
			unsigned int timeoutMs;
		} keyedMutex;
		unsigned int reserved[10];
	} params;
	unsigned int flags;
	unsigned int reserved[16];
} hipExternalSemaphoreWaitParams;

/* Opens memory that another API exported. */
hipError_t hipImportExternalMemory(hipExternalMemory_t *memory,
				   const hipExternalMemoryHandleDesc *desc);

/* Gives a device address for a part of imported memory. */
hipError_t hipExternalMemoryGetMappedBuffer(void **ptr, hipExternalMemory_t memory,
					    const hipExternalMemoryBufferDesc *desc);

/* Closes imported memory. */
hipError_t hipDestroyExternalMemory(hipExternalMemory_t memory);

/* Opens a semaphore that another API exported. */
hipError_t hipImportExternalSemaphore(hipExternalSemaphore_t *semaphore,
				      const hipExternalSemaphoreHandleDesc *desc);

/* Queues a signal to each of some imported semaphores. */
hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t *semaphores,
					    const hipExternalSemaphoreSignalParams *params,
					    unsigned int count, hipStream_t stream);

/* Holds the stream's later work until some imported semaphores are signalled. */
hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t *semaphores,
					  const hipExternalSemaphoreWaitParams *params,
					  unsigned int count, hipStream_t stream);

/* Closes an imported semaphore. */
hipError_t hipDestroyExternalSemaphore(hipExternalSemaphore_t semaphore);

typedef struct _hipGraphicsResource hipGraphicsResource;
typedef hipGraphicsResource *hipGraphicsResource_t;

/* The same as OpenGL's own, so its headers may come before or after. */
typedef unsigned int GLuint;
typedef unsigned int GLenum;

typedef enum hipGraphicsRegisterFlags {
	hipGraphicsRegisterFlagsNone = 0,
	hipGraphicsRegisterFlagsReadOnly = 0x1,
	hipGraphicsRegisterFlagsWriteDiscard = 0x2,
	hipGraphicsRegisterFlagsSurfaceLoadStore = 0x4,
	hipGraphicsRegisterFlagsTextureGather = 0x8,
} hipGraphicsRegisterFlags;

typedef enum hipGLDeviceList {
	hipGLDeviceListAll = 1,
	hipGLDeviceListCurrentFrame = 2,
	hipGLDeviceListNextFrame = 3,
} hipGLDeviceList;

/* Lists the devices behind the current OpenGL context. */
hipError_t hipGLGetDevices(unsigned int *count, int *devices, unsigned int capacity,
			   hipGLDeviceList which);

/* Makes an OpenGL buffer a resource that HIP can map. */
hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource **resource, GLuint buffer,
				       unsigned int flags);

/* Makes an OpenGL texture or renderbuffer a resource that HIP can map. */
hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource **resource, GLuint image, GLenum target,
				      unsigned int flags);

/* Undoes the registration of a resource. */
hipError_t hipGraphicsUnregisterResource(hipGraphicsResource_t resource);

/* Hands resources to HIP, for the stream's later work. */
hipError_t hipGraphicsMapResources(int count, hipGraphicsResource_t *resources,
				   hipStream_t stream FEMUR_HIP_OR(0));

/* Hands resources back to OpenGL, after the stream's earlier work. */
hipError_t hipGraphicsUnmapResources(int count, hipGraphicsResource_t *resources,
				     hipStream_t stream FEMUR_HIP_OR(0));

/* Gives the device address and size of a mapped buffer. */
hipError_t hipGraphicsResourceGetMappedPointer(void **ptr, size_t *size,
					       hipGraphicsResource_t resource);

/* Gives one layer and level of a mapped image as an array. */
hipError_t hipGraphicsSubResourceGetMappedArray(hipArray_t *array, hipGraphicsResource_t resource,
						unsigned int array_index, unsigned int mip_level);

FEMUR_HIP_END

#endif
