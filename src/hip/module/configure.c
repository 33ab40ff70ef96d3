/*
 * Launches that are given in steps: by <<<...>>>, or by hipConfigureCall, hipSetupArgument and
 * hipLaunchByPtr.
 */
#include <stdlib.h>
#include <string.h>

#include "hip/module/launch.h"
#include "hip/thread.h"

/* <<<...>>> pushes its configuration, evaluates the arguments (which may launch), and pops it. */
static HIP_THREAD_LOCAL struct {
	struct hip_call_configuration outermost;
	unsigned depth;
} calls;

static FEMUR_COLD struct hip_call_configuration *nested_configuration(void)
{
	struct hip_thread_extras *extras = hip_thread_extras();

	return extras && calls.depth <= HIP_MAX_NESTING ? &extras->configurations[calls.depth - 1]
							: NULL;
}

static FEMUR_COLD hipError_t push_nested(dim3 grid, dim3 block, size_t shared_size,
					 hipStream_t stream)
{
	struct hip_call_configuration *top = nested_configuration();

	if (!top)
		return hip_report(hipErrorOutOfMemory, "__hipPushCallConfiguration");
	*top = (struct hip_call_configuration){ grid, block, shared_size, stream };
	calls.depth++;
	return hipSuccess;
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, hipStream_t stream)
{
	if (unlikely(calls.depth))
		return push_nested(grid, block, shared_size, stream);
	calls.outermost = (struct hip_call_configuration){ grid, block, shared_size, stream };
	calls.depth = 1;
	return hipSuccess;
}

static inline void store_configuration(const struct hip_call_configuration *top, dim3 *grid,
				       dim3 *block, size_t *shared_size, hipStream_t *stream)
{
	*grid = top->grid;
	*block = top->block;
	*shared_size = top->shared_bytes;
	*stream = top->stream;
}

static FEMUR_COLD hipError_t pop_nested(dim3 *grid, dim3 *block, size_t *shared_size,
					hipStream_t *stream)
{
	if (!calls.depth) {
		store_configuration(&(struct hip_call_configuration){ 0 }, grid, block, shared_size,
				    stream);
		return hip_report(hipErrorMissingConfiguration, "__hipPopCallConfiguration");
	}
	calls.depth--;
	store_configuration(nested_configuration(), grid, block, shared_size, stream);
	return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
				     hipStream_t *stream)
{
	if (unlikely(calls.depth != 1))
		return pop_nested(grid, block, shared_size, stream);
	calls.depth = 0;
	store_configuration(&calls.outermost, grid, block, shared_size, stream);
	return hipSuccess;
}

hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared_size, hipStream_t stream)
{
	return REPORT(__hipPushCallConfiguration(grid, block, shared_size, stream));
}

/* Returns the thread's buffer for arguments, or NULL if memory ran out. */
static struct hip_arguments *own_arguments(void)
{
	struct hip_thread_extras *extras = hip_thread_extras();

	if (extras && !extras->arguments)
		extras->arguments = calloc(1, sizeof(*extras->arguments));
	return extras ? extras->arguments : NULL;
}

static hipError_t add_argument(struct hip_arguments *arguments, const void *value, size_t size,
			       size_t offset)
{
	if (!arguments)
		return hipErrorOutOfMemory;
	if (!calls.depth)
		return hipErrorMissingConfiguration;
	if (!value || size > sizeof(arguments->bytes) || offset > sizeof(arguments->bytes) - size)
		return hipErrorInvalidValue;
	memcpy(arguments->bytes + offset, value, size);
	arguments->size = MAX(arguments->size, offset + size);
	return hipSuccess;
}

hipError_t hipSetupArgument(const void *arg, size_t size, size_t offset)
{
	return REPORT(add_argument(own_arguments(), arg, size, offset));
}

static hipError_t launch_configured(const void *function, struct hip_arguments *arguments)
{
	struct hip_call_configuration call;
	struct hip_launch launch;
	hipError_t error = __hipPopCallConfiguration(&call.grid, &call.block, &call.shared_bytes,
						     &call.stream);

	if (error || !arguments)
		return error ? error : hipErrorOutOfMemory;

	struct femur_launch *core = hip_describe_launch(&launch, function, call.grid, call.block,
							call.shared_bytes, NULL);

	core->data = arguments->size ? arguments->bytes : NULL;
	core->data_bytes = arguments->size;
	error = hip_translate(femur_start());
	if (!error)
		error = hip_launch(&launch, false, call.stream, NULL);
	memset(arguments->bytes, 0, arguments->size);
	arguments->size = 0;
	return error;
}

hipError_t hipLaunchByPtr(const void *function)
{
	return REPORT(launch_configured(function, own_arguments()));
}
