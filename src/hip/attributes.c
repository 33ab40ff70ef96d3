/* hipDeviceGetAttribute. */
#include <string.h>

#include "hip/memory/access.h"
#include "hip/properties.h"
#include "memory/share.h"

/* `p` is the device's hipDeviceProp_t, and `info` its description in the core. */
#define ATTRIBUTES(X) \
	X(AccessPolicyMaxWindowSize, p->accessPolicyMaxWindowSize) \
	X(AsicRevision, p->asicRevision) \
	X(AsyncEngineCount, p->asyncEngineCount) \
	X(CanMapHostMemory, p->canMapHostMemory) \
	X(CanUseHostPointerForRegisteredMem, p->canUseHostPointerForRegisteredMem) \
	X(ClockRate, p->clockRate) \
	X(ComputeCapabilityMajor, p->major) \
	X(ComputeCapabilityMinor, p->minor) \
	X(ComputeMode, p->computeMode) \
	X(ComputePreemptionSupported, p->computePreemptionSupported) \
	X(ConcurrentKernels, p->concurrentKernels) \
	X(ConcurrentManagedAccess, p->concurrentManagedAccess) \
	X(CooperativeLaunch, p->cooperativeLaunch) \
	X(CooperativeMultiDeviceLaunch, p->cooperativeMultiDeviceLaunch) \
	X(CooperativeMultiDeviceUnmatchedBlockDim, p->cooperativeMultiDeviceUnmatchedBlockDim) \
	X(CooperativeMultiDeviceUnmatchedFunc, p->cooperativeMultiDeviceUnmatchedFunc) \
	X(CooperativeMultiDeviceUnmatchedGridDim, p->cooperativeMultiDeviceUnmatchedGridDim) \
	X(CooperativeMultiDeviceUnmatchedSharedMem, p->cooperativeMultiDeviceUnmatchedSharedMem) \
	X(DeviceOverlap, p->deviceOverlap) \
	X(DirectManagedMemAccessFromHost, p->directManagedMemAccessFromHost) \
	X(EccEnabled, p->ECCEnabled) \
	X(GlobalL1CacheSupported, p->globalL1CacheSupported) \
	X(HostNativeAtomicSupported, p->hostNativeAtomicSupported) \
	X(HostRegisterSupported, p->hostRegisterSupported) \
	X(Integrated, p->integrated) \
	X(IsLargeBar, p->isLargeBar) \
	X(IsMultiGpuBoard, p->isMultiGpuBoard) \
	X(KernelExecTimeout, p->kernelExecTimeoutEnabled) \
	X(L2CacheSize, p->l2CacheSize) \
	X(LocalL1CacheSupported, p->localL1CacheSupported) \
	X(LuidDeviceNodeMask, p->luidDeviceNodeMask) \
	X(ManagedMemory, p->managedMemory) \
	X(MaxBlockDimX, p->maxThreadsDim[0]) \
	X(MaxBlockDimY, p->maxThreadsDim[1]) \
	X(MaxBlockDimZ, p->maxThreadsDim[2]) \
	X(MaxBlocksPerMultiProcessor, p->maxBlocksPerMultiProcessor) \
	X(MaxGridDimX, p->maxGridSize[0]) \
	X(MaxGridDimY, p->maxGridSize[1]) \
	X(MaxGridDimZ, p->maxGridSize[2]) \
	X(MaxPitch, p->memPitch) \
	X(MaxRegistersPerBlock, p->regsPerBlock) \
	X(MaxRegistersPerMultiprocessor, p->regsPerMultiprocessor) \
	X(MaxSharedMemoryPerBlock, p->sharedMemPerBlock) \
	X(MaxSharedMemoryPerMultiprocessor, p->maxSharedMemoryPerMultiProcessor) \
	X(MaxSurface1D, p->maxSurface1D) \
	X(MaxTexture1DLinear, p->maxTexture1DLinear) \
	X(MaxTexture1DMipmap, p->maxTexture1DMipmap) \
	X(MaxTexture1DWidth, p->maxTexture1D) \
	X(MaxTexture2DHeight, p->maxTexture2D[1]) \
	X(MaxTexture2DWidth, p->maxTexture2D[0]) \
	X(MaxTexture3DDepth, p->maxTexture3D[2]) \
	X(MaxTexture3DHeight, p->maxTexture3D[1]) \
	X(MaxTexture3DWidth, p->maxTexture3D[0]) \
	X(MaxTextureCubemap, p->maxTextureCubemap) \
	X(MaxThreadsPerBlock, p->maxThreadsPerBlock) \
	X(MaxThreadsPerMultiProcessor, p->maxThreadsPerMultiProcessor) \
	X(MemoryBusWidth, p->memoryBusWidth) \
	X(MemoryClockRate, p->memoryClockRate) \
	X(MemoryPoolSupportedHandleTypes, p->memoryPoolSupportedHandleTypes) \
	X(MemoryPoolsSupported, p->memoryPoolsSupported) \
	X(MultiGpuBoardGroupID, p->multiGpuBoardGroupID) \
	X(MultiprocessorCount, p->multiProcessorCount) \
	X(PageableMemoryAccess, p->pageableMemoryAccess) \
	X(PageableMemoryAccessUsesHostPageTables, p->pageableMemoryAccessUsesHostPageTables) \
	X(PciBusId, p->pciBusID) \
	X(PciDeviceId, p->pciDeviceID) \
	X(PciDomainId, p->pciDomainID) \
	X(PersistingL2CacheMaxSize, p->persistingL2CacheMaxSize) \
	X(ReservedSharedMemPerBlock, p->reservedSharedMemPerBlock) \
	X(SharedMemPerBlockOptin, p->sharedMemPerBlockOptin) \
	X(SharedMemPerMultiprocessor, p->sharedMemPerMultiprocessor) \
	X(StreamPrioritiesSupported, p->streamPrioritiesSupported) \
	X(SurfaceAlignment, p->surfaceAlignment) \
	X(TextureAlignment, p->textureAlignment) \
	X(TexturePitchAlignment, p->texturePitchAlignment) \
	X(TotalConstantMemory, p->totalConstMem) \
	X(TotalGlobalMem, p->totalGlobalMem) \
	X(UnifiedAddressing, p->unifiedAddressing) \
	X(WarpSize, p->warpSize) \
	X(CanUseStreamWaitValue, true) \
	X(FineGrainSupport, info->fine_grained) \
	X(HostNumaId, device->host->node) \
	X(ImageSupport, p->maxTexture1D > 0) \
	X(MaxAvailableVgprsPerThread, info->major >= 10 ? 256 : femur_registers_per_simd(info)) \
	X(NumberOfXccs, info->xccs) \
	X(PciChipId, info->chip_id) \
	X(PhysicalMultiProcessorCount, info->compute_units / femur_cus_per_multiprocessor(info)) \
	X(VirtualMemoryManagementSupported, hip_has_virtual_memory()) \
	X(WallClockRate, info->wall_clock_hz / 1000) \
	X(DmaBufSupported, femur_can_export_dmabuf()) \
	X(GPUDirectRDMAWithHipVMMSupported, false) \
	X(HandleTypeFabricSupported, false) \
	X(HostAllocDmaBufSupported, false) \
	X(GPUDirectRDMASupported, p->gpuDirectRDMASupported) \
	X(GPUDirectRDMAFlushWritesOptions, hipFlushGPUDirectRDMAWritesOptionHost) \
	X(GPUDirectRDMAWritesOrdering, p->gpuDirectRDMAWritesOrdering)

static inline hipError_t get_number(int *value, uint64_t number)
{
	*value = MIN(number, INT32_MAX);
	return hipSuccess;
}

/* For these attributes, the program passes the address of a pointer as an int *. */
static hipError_t get_pointer(void *value, void *pointer)
{
	memcpy(value, &pointer, sizeof(pointer));
	return hipSuccess;
}

static inline hipError_t get_attribute(int *value, hipDeviceAttribute_t attribute, int ordinal)
{
	const struct femur_device *device = femur_device_at(ordinal);

	if (!value)
		return hipErrorInvalidValue;
	if (!device)
		return hipErrorInvalidDevice;

	const struct femur_device_info *info = &device->info;
	const hipDeviceProp_t *p = hip_properties(ordinal);

	switch (attribute) {
#define X(name, number) \
	case hipDeviceAttribute##name: \
		return get_number(value, number);
		ATTRIBUTES(X) /* NOLINT(bugprone-branch-clone) */
#undef X
	case hipDeviceAttributeHdpMemFlushCntl:
		return get_pointer(value, p->hdpMemFlushCntl);
	case hipDeviceAttributeHdpRegFlushCntl:
		return get_pointer(value, p->hdpRegFlushCntl);
	default:
		return hipErrorInvalidValue;
	}
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device)
{
	return WITH_GPU(get_attribute(value, attribute, device));
}
