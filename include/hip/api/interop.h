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

FEMUR_HIP_END

#endif
