#include "launch/launch.h"

#include "hostcall/printf_buffer.h"
#include "launch/cooperative.h"
#include "launch/dispatch.h"

enum femur_status femur_stream_launch(struct femur_stream *stream,
				      const struct femur_launch *launch)
{
	enum femur_status status = femur_launch_check(launch);
	void *buffer;

	if (likely(!status && femur_launch_is_one_packet(launch)))
		return femur_dispatch(stream, launch, NULL, NULL);
	if (status || (status = femur_printf_buffer_take(launch->kernel, &buffer)))
		return status;
	status = launch->cooperative
			 ? femur_cooperative_launch(stream, launch, buffer)
			 : femur_dispatch(stream, launch,
					  &(struct femur_launch_extras){ .printf_buffer = buffer },
					  NULL);
	return femur_printf_buffer_finish(stream, buffer, status);
}

enum femur_status femur_launch_and_wait(struct femur_launch launch)
{
	struct femur_stream *stream;
	enum femur_status status = femur_stream_create_private(launch.kernel->device,
							       FEMUR_STREAM_INDEPENDENT, &stream);

	if (status)
		return status;
	launch.carries_fence = true;
	status = femur_stream_launch(stream, &launch) ?: femur_stream_finish(stream, true);
	femur_stream_destroy(stream);
	return status;
}
