/* Contexts, all deprecated: a context is little more than another name for its device. */
#ifndef FEMUR_HIP_API_CONTEXT_H
#define FEMUR_HIP_API_CONTEXT_H

#include "error.h"

FEMUR_HIP_BEGIN

/* Gives a context for a device, and pushes it on this thread's stack of contexts. */
hipError_t hipCtxCreate(hipCtx_t *ctx, unsigned int flags, hipDevice_t device);

/* Gives up a context from hipCtxCreate. */
hipError_t hipCtxDestroy(hipCtx_t ctx);

/* Pushes a context on this thread's stack, which makes it current. */
hipError_t hipCtxPushCurrent(hipCtx_t ctx);

/* Takes the current context off this thread's stack. */
hipError_t hipCtxPopCurrent(hipCtx_t *ctx);

/* Gives this thread's current context. */
hipError_t hipCtxGetCurrent(hipCtx_t *ctx);

/* Replaces the top of this thread's stack. A null context pops it. */
hipError_t hipCtxSetCurrent(hipCtx_t ctx);

/* Gives the device of the current context. */
hipError_t hipCtxGetDevice(hipDevice_t *device);

/* Asks for the API version of a context. */
hipError_t hipCtxGetApiVersion(hipCtx_t ctx, unsigned int *version);

/* Asks for the flags of the current context. */
hipError_t hipCtxGetFlags(unsigned int *flags);

/* The context form of hipDeviceGetCacheConfig. */
hipError_t hipCtxGetCacheConfig(hipFuncCache_t *config);

/* The context form of hipDeviceSetCacheConfig. */
hipError_t hipCtxSetCacheConfig(hipFuncCache_t config);

/* The context form of hipDeviceGetSharedMemConfig. */
hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *config);

/* The context form of hipDeviceSetSharedMemConfig. */
hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config);

/* The context form of hipDeviceSynchronize. */
hipError_t hipCtxSynchronize(void);

/* The context form of hipDeviceEnablePeerAccess. */
hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags);

/* The context form of hipDeviceDisablePeerAccess. */
hipError_t hipCtxDisablePeerAccess(hipCtx_t peer);

/* Gives the primary context of a device, the one that all other calls use. */
hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *ctx, hipDevice_t device);

/* Balances hipDevicePrimaryCtxRetain. The context stays usable. */
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device);

/* Asks for a reset of a device's primary context. */
hipError_t hipDevicePrimaryCtxReset(hipDevice_t device);

/* Gives the flags of a device's primary context, and whether it is in use. */
hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned int *flags, int *active);

/* Asks to change the flags of a device's primary context. */
hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int flags);

FEMUR_HIP_END

#endif
