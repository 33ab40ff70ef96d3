/* The layer is compiled once for each ABI. All that differs between them is named here. */
#ifndef FEMUR_HIP_ABI_H
#define FEMUR_HIP_ABI_H

#include <hip/hip_runtime_api.h>

#if HIP_ABI == 5
#define ABI_VERSION 50221153
#define ABI_EXPORTS "hip/exports5.inc"
#define ABI_CALLS "hip/calls5.inc"
#define ABI_TRACE_NAMES "hip/trace_names5.inc"
#elif HIP_ABI == 6
#define ABI_VERSION 60443484
#define ABI_EXPORTS "hip/exports6.inc"
#define ABI_CALLS "hip/calls6.inc"
#define ABI_TRACE_NAMES "hip/trace_names6.inc"
#else
#define ABI_VERSION HIP_VERSION
#define ABI_EXPORTS "hip/exports7.inc"
#define ABI_CALLS "hip/calls7.inc"
#define ABI_TRACE_NAMES "hip/trace_names7.inc"
#endif

/* Each function's symbol is femur_NAME. The exported NAME is a trampoline: see calls/. */
#define RENAME(pragma) _Pragma(#pragma)
#define TRAMPOLINE(name, slot) RENAME(redefine_extname name femur_##name)
#include ABI_CALLS
#undef RENAME

/* AMD's runtime has dispatch tables from 6 on. */
#define ABI_HAS_DISPATCH_TABLES (HIP_ABI >= 6)

/* Before 7, a call that succeeds also replaces the thread's last error. */
#define ABI_KEEPS_LAST_ERROR (HIP_ABI >= 7)
/* In 5, hipGetErrorString gives the code's name. */
#define ABI_DESCRIBES_ERRORS (HIP_ABI >= 6)
/* In 5, asking about a pointer that HIP does not know is an error. */
#define ABI_HAS_UNREGISTERED_TYPE (HIP_ABI >= 6)
/* From 7 on, a null pointer is also reported as unregistered memory. */
#define ABI_NULL_IS_UNREGISTERED (HIP_ABI >= 7)
#define ABI_MEMORY_TYPE_HOST (HIP_ABI >= 6 ? hipMemoryTypeHost : 0)
#define ABI_MEMORY_TYPE_DEVICE (HIP_ABI >= 6 ? hipMemoryTypeDevice : 1)
#define ABI_MEMORY_TYPE_ARRAY (HIP_ABI >= 6 ? hipMemoryTypeArray : 2)
#define ABI_TYPE_OF_MANAGED (HIP_ABI >= 6 ? hipMemoryTypeManaged : ABI_MEMORY_TYPE_HOST)
/* From 7 on, hipFree trusts the program that memory from a pool is idle. */
#define ABI_WAITS_TO_FREE_FROM_POOL (HIP_ABI < 7)
/* HIP 5 has virtual memory on Windows only, and HIP 6 only for device memory. */
#define ABI_HAS_VIRTUAL_MEMORY (HIP_ABI >= 6)
#define ABI_HAS_VIRTUAL_HOST_MEMORY (HIP_ABI >= 7)
#define ABI_BAD_RESERVATION (HIP_ABI >= 7 ? hipErrorInvalidValue : hipErrorOutOfMemory)
/* The one flag of hipIpcOpenMemHandle is 0 in HIP 5.2. */
#define ABI_IMPLIED_IPC_FLAGS (HIP_ABI >= 6 ? 0 : hipIpcMemLazyEnablePeerAccess)
/* HIP 5.2's value is a mistake: it overlaps two scheduling flags. */
#define ABI_LMEM_RESIZE_TO_MAX (HIP_ABI >= 6 ? hipDeviceLmemResizeToMax : 0x16)
/* HIP 5.2 counts the types of graph node from 1. */
#define ABI_FIRST_NODE_TYPE (HIP_ABI == 5)
/* Before 7, the driver's calls for fill nodes take the same fields in another order. */
#define ABI_HAS_DRIVER_MEMSET_PARAMS (HIP_ABI < 7)

/* From 6 on, hipModuleLaunchKernel keeps to the limits that the device's properties give. */
#define ABI_LIMITS_MODULE_GRID (HIP_ABI >= 6)
/* Before 7, a launch of a module's kernel reports several mistakes as hipErrorInvalidValue. */
#define ABI_TELLS_MODULE_ERRORS_APART (HIP_ABI >= 7)
/* HIP 6 reports a kernel node's bad block size that way too. */
#define ABI_BAD_BLOCK_OF_NODE (HIP_ABI == 6 ? hipErrorInvalidValue : hipErrorInvalidConfiguration)
/* In 5, struct hipArray is public, and programs read all but its first member. */
#define ABI_HAS_PUBLIC_ARRAYS (HIP_ABI == 5)
#define ABI_NO_IMAGES_FOR_ARRAY (HIP_ABI == 5 ? hipErrorInvalidValue : hipErrorNotSupported)
/* HIP 7 has more specific codes for some mistakes with textures, and allows empty textures. */
#define ABI_BAD_RESOURCE (HIP_ABI >= 7 ? hipErrorInvalidChannelDescriptor : hipErrorInvalidValue)
#define ABI_NEEDLESS_VIEW (HIP_ABI >= 7 ? hipErrorUnknown : hipErrorInvalidValue)
#define ABI_EMPTY_TEXTURES (HIP_ABI >= 7)
#define ABI_NO_REFERENCE (HIP_ABI >= 7 ? hipErrorInvalidTexture : hipErrorInvalidValue)
/* In 5, the numbers in a HIP_MEMCPY3D have 32 bits, and the memory types other values. */
#define ABI_NARROW_DRIVER_COPY (HIP_ABI == 5)
#define ABI_MEMORY_TYPE_UNIFIED (HIP_ABI >= 6 ? hipMemoryTypeUnified : 3)
#define ABI_MEMORY_TYPE_MANAGED (HIP_ABI >= 6 ? hipMemoryTypeManaged : 4)

/* What ABI 6 calls HIP_MEMSET_NODE_PARAMS. */
struct hip_driver_memset_params {
	void *dst;
	size_t pitch;
	unsigned int value, elementSize;
	size_t width, height;
};

#endif
