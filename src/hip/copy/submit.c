#include "hip/copy/submit.h"

hipError_t hip_route_between(int to_device, int from_device, struct hip_route *route)
{
	struct femur_device *to = femur_device_at(to_device), *from = femur_device_at(from_device);

	if (route->completion == FEMUR_HOST_SYNCHRONOUS) {
		route->peers[0] = to;
		route->peers[1] = from;
	}
	return to && from ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hip_submit_copy(const struct hip_route *route, struct femur_stream *stream,
			   const struct femur_operation *operation, const struct hip_origin *origin)
{
	if (likely(!route->peers[0]))
		return hip_submit(stream, operation, origin);

	struct femur_stream *const others[] = { femur_null_stream(route->peers[0]),
						femur_null_stream(route->peers[1]) };
	hipError_t error = hip_check_direct_work(stream);

	for (size_t i = 0; i < COUNT_OF(others) && !error; i++)
		error = hip_check_direct_work(others[i]);
	return error ? error
		     : hip_translate(femur_stream_copy_among(stream, &operation->copy, others));
}
