/* Runs the constructors and destructors of modules, which know no streams themselves. */
#include "module/module.h"
#include "stream/launch.h"

static enum femur_status run(const struct femur_kernel *kernel)
{
	const struct femur_launch launch = {
		.kernel = kernel, .blocks = { 1, 1, 1 }, .threads = { 1, 1, 1 }, .awaited = true
	};
	struct femur_stream *stream;
	enum femur_status status =
		femur_stream_create_private(kernel->device, FEMUR_STREAM_INDEPENDENT, &stream);

	if (status)
		return status;
	status = femur_stream_launch(stream, &launch) ?: femur_stream_finish(stream, true);
	femur_stream_destroy(stream);
	return status;
}

__attribute__((constructor)) static void offer_to_run(void)
{
	femur_module_run = run;
}
