#include "launch/dispatch.h"

#include "hostcall/hostcall.h"
#include "launch/packet.h"
#include "queue/hostcall_link.h"
#include "stream/timing.h"

struct femur_tool_work femur_launch_for_tools(const struct femur_stream *stream,
					      const struct femur_launch *launch)
{
	struct femur_tool_work work = { FEMUR_TOOL_KERNEL, *FEMUR_TOOL_STREAM(stream),
					launch->kernel->name, .bytes = launch->shared_bytes,
					.kernel = launch->kernel };

	for (int i = 0; i < FEMUR_GRID_DIMENSIONS; i++) {
		work.blocks[i] = launch->blocks[i] + (launch->remainder[i] != 0);
		work.threads[i] = launch->threads[i];
	}
	return work;
}

/* Only under a queue's lock is it certain which hardware queue needs a hostcall buffer. */
static enum femur_status begin(struct femur_stream *stream, const struct femur_launch *launch,
			       size_t bytes, struct femur_queue **out_queue)
{
	enum femur_status status;

	while (!(status = femur_stream_begin(stream, bytes, out_queue)) && !launch->no_hostcalls &&
	       unlikely(!femur_hostcall_ready(*out_queue, launch->kernel))) {
		struct femur_queue *hardware = femur_queue_hardware(*out_queue);

		femur_queue_unlock(*out_queue);
		if ((status = femur_hostcall_prepare(hardware, launch->kernel)))
			break;
	}
	if (!status && launch->waits_for_host &&
	    (status = femur_queue_may_block(*out_queue, true) ? femur_queue_block(*out_queue)
							      : FEMUR_NOT_READY))
		femur_queue_unlock(*out_queue);
	return status;
}

/* `data` is room for the payload or the grid, in the ring of arguments. */
static void write_extras(char *block, char *data, const struct femur_launch *launch,
			 const struct femur_launch_extras *extras)
{
	const struct femur_kernel *kernel = launch->kernel;

	if (!extras) {
		memcpy(data, launch->data, launch->data_bytes);
		memcpy(block, &data, sizeof(data));
		return;
	}
	if (extras->grid && kernel->grid_offset) {
		memcpy(data, extras->grid, extras->grid_bytes);
		memcpy(block + kernel->grid_offset, &data, sizeof(data));
	}
	if (kernel->printf_offset)
		memcpy(block + kernel->printf_offset, &extras->printf_buffer, sizeof(void *));
}

enum femur_status femur_dispatch(struct femur_stream *stream, const struct femur_launch *launch,
				 const struct femur_launch_extras *extras,
				 struct femur_fence **out_fence)
{
	const struct femur_kernel *kernel = launch->kernel;
	const size_t data_bytes = ROUND_UP(extras	       ? extras->grid_bytes
					   : launch->arguments ? launch->data_bytes
							       : 0,
					   FEMUR_KERNARG_STEP);
	const size_t bytes = data_bytes + femur_launch_padded_bytes(kernel);
	/* A built-in kernel is not timed, because the copy or the fill that it performs is. */
	const bool timed = unlikely(femur_tools.need_times) && !kernel->builtin;
	hsa_kernel_dispatch_packet_t packet;
	struct femur_fence *fence = NULL;
	struct femur_tool_work work;
	struct femur_queue *queue;
	enum femur_status status = begin(stream, launch, bytes, &queue);

	if (unlikely(status))
		return status;

	char *data = femur_queue_take_kernarg(queue, bytes);

	femur_launch_write(launch, queue, data + data_bytes, &packet);
	if (extras || data_bytes)
		write_extras(packet.kernarg_address, data, launch, extras);
	if (unlikely(stream->device->queue->kernarg_in_vram))
		femur_kernarg_flush((char *)packet.kernarg_address + kernel->kernarg_bytes);

	const bool observed = femur_any_tool() || timed;
	const bool carries_fence = launch->carries_fence || timed || out_fence;

	if (observed) {
		work = femur_launch_for_tools(stream, launch);
		FEMUR_NOTIFY(submit_begin, &work);
		FEMUR_NOTIFY(dispatch, packet.kernarg_address);
	}
	/* A fence stands for all packets before it, which it can only with the barrier bit. */
	packet.header |= carries_fence << HSA_PACKET_HEADER_BARRIER;
	status = femur_queue_dispatch(queue, &packet, carries_fence,
				      timed || out_fence ? &fence : NULL);
	if (kernel->needs_hostcall && !launch->no_hostcalls)
		femur_queue_expect_hostcalls(queue);
	if (out_fence)
		*out_fence = timed ? femur_fence_retain(fence) : fence;
	femur_stream_end(stream, queue);
	if (observed)
		FEMUR_NOTIFY(submit_end);
	if (timed && fence)
		femur_timing_add(&work, NULL, fence);
	return status;
}
