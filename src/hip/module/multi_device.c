/* Launches on several devices at once. */
#include "launch/multi_device.h"
#include "hip/module/launch.h"

#define KNOWN_FLAGS \
	(hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync)

/*
 * Exactly one of the two lists is set: the first names kernels by stub, and the second by handle.
 */
struct request {
	const hipLaunchParams *by_stub;
	const hipFunctionLaunchParams *by_handle;
	unsigned count, flags;
	bool cooperative;
};

static hipLaunchParams part_at(const struct request *request, unsigned index)
{
	if (request->by_stub)
		return request->by_stub[index];

	const hipFunctionLaunchParams *part = &request->by_handle[index];

	return (hipLaunchParams){
		.func = part->function,
		.gridDim = { part->gridDimX, part->gridDimY, part->gridDimZ },
		.blockDim = { part->blockDimX, part->blockDimY, part->blockDimZ },
		.args = part->kernelParams,
		.sharedMem = part->sharedMemBytes,
		.stream = part->hStream,
	};
}

static hipError_t resolve_part(const struct request *request, hipLaunchParams part,
			       struct hip_launch *out_launch)
{
	if (!part.stream || part.stream == hipStreamLegacy)
		return femur_fail(hipErrorInvalidHandle, "each part needs a stream of its own");
	if (!hip_stream(part.stream))
		return hipErrorInvalidValue;
	hip_describe_launch(out_launch, part.func, part.gridDim, part.blockDim, part.sharedMem,
			    part.args)
		->cooperative = request->cooperative;

	hipError_t error = hip_resolve_launch(out_launch, request->by_handle, part.stream, NULL);

	/* A graph has no node for this, so it invalidates a capture as a wait would. */
	if (!error)
		error = hip_check_direct_work(out_launch->stream);
	return error;
}

static hipError_t launch_on_devices(struct request request)
{
	struct femur_launch launches[FEMUR_MAX_DEVICES];
	struct femur_stream *streams[FEMUR_MAX_DEVICES];
	uint64_t devices = 0;

	if ((!request.by_stub && !request.by_handle) || request.flags & ~KNOWN_FLAGS ||
	    request.count - 1 >= (unsigned)femur_machine.device_count)
		return hipErrorInvalidValue;
	for (unsigned i = 0; i < request.count; i++) {
		struct hip_launch launch;
		hipError_t error = resolve_part(&request, part_at(&request, i), &launch);

		if (error)
			return error;

		int ordinal = launch.stream->device->ordinal;

		if (devices >> ordinal & 1)
			return femur_fail(hipErrorInvalidDevice, "two parts are for device %d",
					  ordinal);
		devices |= UINT64_C(1) << ordinal;
		launches[i] = launch.operation.launch;
		streams[i] = launch.stream;
	}

	const struct femur_multi_device_launch all = {
		.count = request.count,
		.launches = launches,
		.streams = streams,
		.join_before = !(request.flags & hipCooperativeLaunchMultiDeviceNoPreSync),
		.join_after = !(request.flags & hipCooperativeLaunchMultiDeviceNoPostSync),
	};
	const unsigned serialize = femur_settings.serialize_kernels;
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < all.count && !status; i++)
		status = femur_serialize(streams[i], serialize, FEMUR_WAIT_BEFORE);
	status = status ?: femur_launch_multi_device(&all);
	for (unsigned i = 0; i < all.count && !status; i++)
		status = femur_serialize(streams[i], serialize, FEMUR_WAIT_AFTER);
	return hip_translate(status);
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *launches, int count,
						 unsigned int flags)
{
	return WITH_GPU(launch_on_devices((struct request){ launches, NULL, count, flags, true }));
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *launches,
						       unsigned int count, unsigned int flags)
{
	return WITH_GPU(launch_on_devices((struct request){ NULL, launches, count, flags, true }));
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *launches, int count,
					      unsigned int flags)
{
	return WITH_GPU(launch_on_devices((struct request){ launches, NULL, count, flags, false }));
}
