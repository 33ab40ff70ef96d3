/* Describes a device as a hipDeviceProp_t, in both the current layout and that of HIP 5. */
#include "hip/properties.h"

#include <stdio.h>
#include <string.h>

/* AMD's runtime reports these figures for every device. */
#define MAX_GRID_YZ 65536
#define ASYNC_ENGINES 8
#define INSTRUCTION_CLOCK_KHZ 1000000
#define TEXTURE_ALIGNMENT 256
#define LARGEST_TEXEL_BYTES 16

const hipDeviceProp_t *_Atomic hip_known_properties[FEMUR_MAX_DEVICES];

static int saturate(uint64_t value)
{
	return MIN(value, INT32_MAX);
}

hipUUID hip_uuid(const struct femur_device *device)
{
	hipUUID uuid;

	memcpy(uuid.bytes, device->info.uuid + strlen("GPU-"), sizeof(uuid.bytes));
	return uuid;
}

static void add_image_limits(hipDeviceProp_t *p, const struct femur_device *device)
{
	struct femur_image_limits limits;

	femur_image_limits_read(device->agent, &limits);
	p->maxTexture1D = p->maxTexture1DMipmap = p->maxSurface1D = saturate(limits.size_1d);
	p->maxTexture1DLinear = saturate((uint64_t)limits.buffer * LARGEST_TEXEL_BYTES);
	p->maxTexture1DLayered[0] = p->maxSurface1DLayered[0] = saturate(limits.size_1d_layered);
	p->maxTexture1DLayered[1] = p->maxSurface1DLayered[1] = saturate(limits.layers);
	p->maxTexture2DLayered[2] = p->maxSurface2DLayered[2] = saturate(limits.layers);
	for (int i = 0; i < 2; i++) {
		p->maxTexture2D[i] = p->maxSurface2D[i] = p->maxTexture2DLinear[i] =
			p->maxTexture2DMipmap[i] = saturate(limits.size_2d[i]);
		p->maxTexture2DLayered[i] = p->maxSurface2DLayered[i] =
			saturate(limits.size_2d_layered[i]);
	}
	p->maxTexture2DLinear[2] = saturate((uint64_t)limits.size_2d[0] * LARGEST_TEXEL_BYTES);
	for (int i = 0; i < 3; i++)
		p->maxTexture3D[i] = p->maxSurface3D[i] = saturate(limits.size_3d[i]);
	p->textureAlignment = p->texturePitchAlignment = p->surfaceAlignment =
		limits.size_1d ? TEXTURE_ALIGNMENT : 0;
}

/* Sets the optional features. One that Femur has not built stays 0, so that programs avoid it. */
static void add_features(hipDeviceProp_t *p, const struct femur_device_info *info)
{
	p->cooperativeLaunch = info->cooperative;
	p->cooperativeMultiDeviceLaunch = p->cooperativeMultiDeviceUnmatchedFunc =
		p->cooperativeMultiDeviceUnmatchedGridDim =
			p->cooperativeMultiDeviceUnmatchedBlockDim =
				p->cooperativeMultiDeviceUnmatchedSharedMem =
					femur_has_multi_device_launch(info);
	p->managedMemory = p->concurrentManagedAccess = info->svm;
	p->directManagedMemAccessFromHost = info->svm_host_access;
	p->memoryPoolsSupported = femur_settings.memory_pools;
	p->memoryPoolSupportedHandleTypes = hipMemHandleTypePosixFileDescriptor;
	p->ipcEventSupported = true;
}

static void describe(hipDeviceProp_t *p, const struct femur_device *device)
{
	const struct femur_device_info *info = &device->info;
	int cus_per_multiprocessor = femur_cus_per_multiprocessor(info);
	int resident_waves = info->waves_per_cu * cus_per_multiprocessor;
	int registers = info->simds_per_cu * cus_per_multiprocessor *
			femur_registers_per_simd(info) * info->wave_size;

	*p = (hipDeviceProp_t){
		.uuid = hip_uuid(device),
		.luidDeviceNodeMask = info->luid != 0,
		.major = info->major,
		.minor = info->minor,
		.asicRevision = info->asic_revision,
		.pciDomainID = info->pci_domain,
		.pciBusID = info->pci_bus,
		.pciDeviceID = info->pci_device,
		.multiGpuBoardGroupID = info->pci_device,
		.integrated = info->integrated,
		.clockRate = info->clock_mhz * 1000,
		.clockInstructionRate = INSTRUCTION_CLOCK_KHZ,

		.warpSize = info->wave_size,
		.multiProcessorCount = info->cooperative_compute_units / cus_per_multiprocessor,
		.maxThreadsPerBlock = info->max_block_threads,
		.maxThreadsDim = { info->max_block[0], info->max_block[1], info->max_block[2] },
		.maxGridSize = { INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ },
		.maxThreadsPerMultiProcessor = resident_waves * info->wave_size,
		.maxBlocksPerMultiProcessor = resident_waves,
		.regsPerBlock = registers,
		.regsPerMultiprocessor = registers,
		.sharedMemPerBlock = info->lds_bytes,
		.sharedMemPerBlockOptin = info->lds_bytes,
		.sharedMemPerMultiprocessor = info->lds_bytes,
		.maxSharedMemoryPerMultiProcessor = info->lds_bytes,
		.concurrentKernels = 1,
		.streamPrioritiesSupported = 1,
		.asyncEngineCount = ASYNC_ENGINES,
		.deviceOverlap = 1,

		.totalGlobalMem = info->memory_bytes,
		.totalConstMem = saturate(info->memory_bytes),
		.memPitch = saturate(info->memory_bytes),
		.memoryClockRate = info->memory_clock_mhz * 1000,
		.memoryBusWidth = info->memory_bus_bits,
		.l2CacheSize = saturate(info->cache_bytes[1]),
		.persistingL2CacheMaxSize = saturate(info->cache_bytes[1]),
		.globalL1CacheSupported = 1,
		.localL1CacheSupported = 1,
		.isLargeBar = info->large_bar,
		.hdpMemFlushCntl = info->hdp_flush[0],
		.hdpRegFlushCntl = info->hdp_flush[1],

		.unifiedAddressing = 1,
		.canMapHostMemory = 1,
		.hostRegisterSupported = 1,
		.canUseHostPointerForRegisteredMem = info->integrated,
		.hostNativeAtomicSupported = info->host_atomics,
		.pageableMemoryAccess = info->svm_by_default,
		.pageableMemoryAccessUsesHostPageTables = info->full_profile,

		.arch = { .hasGlobalInt32Atomics = 1,
			  .hasGlobalFloatAtomicExch = 1,
			  .hasSharedInt32Atomics = 1,
			  .hasSharedFloatAtomicExch = 1,
			  .hasFloatAtomicAdd = 1,
			  .hasGlobalInt64Atomics = 1,
			  .hasSharedInt64Atomics = 1,
			  .hasDoubles = 1,
			  .hasWarpVote = 1,
			  .hasWarpBallot = 1,
			  .hasWarpShuffle = 1,
			  .hasThreadFenceSystem = 1,
			  .has3dGrid = 1 },
	};
	memcpy(p->luid, &info->luid, sizeof(p->luid));
	snprintf(p->name, sizeof(p->name), "%s", info->name);
	snprintf(p->gcnArchName, sizeof(p->gcnArchName), "%s", info->target);
	add_features(p, info);
	add_image_limits(p, device);
}

const hipDeviceProp_t *hip_read_properties(int ordinal)
{
	static struct femur_mutex lock = FEMUR_LOCK(SETUP);
	static hipDeviceProp_t storage[FEMUR_MAX_DEVICES];

	femur_mutex_lock(&lock);
	if (!hip_known_properties[ordinal]) {
		describe(&storage[ordinal], femur_device_at(ordinal));
		hip_known_properties[ordinal] = &storage[ordinal];
	}
	femur_mutex_unlock(&lock);
	return &storage[ordinal];
}

/* clang-format off */
#define FIELDS_OF_BOTH_LAYOUTS(X) \
	X(name) X(totalGlobalMem) X(sharedMemPerBlock) X(regsPerBlock) X(warpSize) \
	X(maxThreadsPerBlock) X(maxThreadsDim) X(maxGridSize) X(clockRate) X(memoryClockRate) \
	X(memoryBusWidth) X(totalConstMem) X(major) X(minor) X(multiProcessorCount) X(l2CacheSize) \
	X(maxThreadsPerMultiProcessor) X(computeMode) X(clockInstructionRate) X(arch) \
	X(concurrentKernels) X(pciDomainID) X(pciBusID) X(pciDeviceID) \
	X(maxSharedMemoryPerMultiProcessor) X(isMultiGpuBoard) X(canMapHostMemory) X(gcnArchName) \
	X(integrated) X(cooperativeLaunch) X(cooperativeMultiDeviceLaunch) X(maxTexture1DLinear) \
	X(maxTexture1D) X(maxTexture2D) X(maxTexture3D) X(hdpMemFlushCntl) X(hdpRegFlushCntl) \
	X(memPitch) X(textureAlignment) X(texturePitchAlignment) X(kernelExecTimeoutEnabled) \
	X(ECCEnabled) X(tccDriver) X(cooperativeMultiDeviceUnmatchedFunc) \
	X(cooperativeMultiDeviceUnmatchedGridDim) X(cooperativeMultiDeviceUnmatchedBlockDim) \
	X(cooperativeMultiDeviceUnmatchedSharedMem) X(isLargeBar) X(asicRevision) X(managedMemory) \
	X(directManagedMemAccessFromHost) X(concurrentManagedAccess) X(pageableMemoryAccess) \
	X(pageableMemoryAccessUsesHostPageTables)

#define FIELDS_THAT_CHOOSE(X) \
	X(major) X(minor) X(totalGlobalMem) X(sharedMemPerBlock) X(maxThreadsPerBlock) \
	X(totalConstMem) X(multiProcessorCount) X(maxThreadsPerMultiProcessor) X(memoryClockRate) \
	X(memoryBusWidth) X(l2CacheSize) X(regsPerBlock) X(maxSharedMemoryPerMultiProcessor) \
	X(warpSize)
/* clang-format on */

#define COPY_FIELD(field) memcpy(&to->field, &from->field, sizeof(to->field));

static hipError_t get_new_layout(hipDeviceProp_t *to, int ordinal)
{
	if (to && !femur_device_at(ordinal))
		return hipErrorInvalidDevice;
	return STORE_OUT(to, *hip_properties(ordinal));
}

static hipError_t get_old_layout(hipDeviceProp_tR0000 *to, int ordinal)
{
	if (!to)
		return hipErrorInvalidValue;
	if (!femur_device_at(ordinal))
		return hipErrorInvalidDevice;

	const hipDeviceProp_t *from = hip_properties(ordinal);

	memset(to, 0, sizeof(*to));
	FIELDS_OF_BOTH_LAYOUTS(COPY_FIELD)
	to->gcnArch =
		from->major * 100 + from->minor * 10 + femur_device_at(ordinal)->info.stepping;
	return hipSuccess;
}

static hipError_t choose(int *ordinal, const hipDeviceProp_t *wanted)
{
	if (!ordinal || !wanted)
		return hipErrorInvalidValue;
	for (int i = 0; i < femur_machine.device_count; i++) {
		const hipDeviceProp_t *offered = hip_properties(i);
		bool enough = true;

#define X(field) enough &= offered->field >= wanted->field;
		FIELDS_THAT_CHOOSE(X)
#undef X
		if (enough)
			return STORE_OUT(ordinal, i);
	}
	return STORE_OUT(ordinal, 0);
}

static hipError_t choose_by_old_layout(int *ordinal, const hipDeviceProp_tR0000 *from)
{
	hipDeviceProp_t wanted = { 0 }, *to = &wanted;

	if (!from)
		return hipErrorInvalidValue;
	FIELDS_THAT_CHOOSE(COPY_FIELD)
	return choose(ordinal, &wanted);
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *props, int device)
{
	return WITH_GPU(get_new_layout(props, device));
}

hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *props, int device)
{
	return WITH_GPU(get_old_layout(props, device));
}

hipError_t hipChooseDeviceR0600(int *device, const hipDeviceProp_t *props)
{
	return WITH_GPU(choose(device, props));
}

hipError_t hipChooseDeviceR0000(int *device, const hipDeviceProp_tR0000 *props)
{
	return WITH_GPU(choose_by_old_layout(device, props));
}

static hipError_t get_linear_width(size_t *width, const hipChannelFormatDesc *format, int ordinal)
{
	if (!width || !format)
		return hipErrorInvalidValue;
	if (!femur_device_at(ordinal))
		return hipErrorInvalidDevice;

	int64_t bytes = ((int64_t)format->x + format->y + format->z + format->w) / 8;

	if (bytes <= 0)
		return hipErrorInvalidValue;
	return STORE_OUT(width, hip_properties(ordinal)->maxTexture1DLinear / bytes);
}

hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t *max_width, const hipChannelFormatDesc *desc,
					       int device)
{
	return WITH_GPU(get_linear_width(max_width, desc, device));
}
