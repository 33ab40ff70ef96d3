#include "copy/indirect.h"

#include <stdlib.h>

#include "copy/copy.h"
#include "copy/host_led.h"
#include "queue/fault.h"
#include "stream/host_function.h"
#include "stream/timing.h"

struct job {
	struct femur_indirect_copy copy;
	struct femur_device *device;
};

static enum femur_status check_end(void *start, size_t size)
{
	const struct femur_copy in_place = femur_linear_copy(start, start, size, false);

	return start ? femur_copy_check(&in_place)
		     : femur_fail(FEMUR_BAD_VALUE, "an indirect copy has a null pointer");
}

enum femur_status femur_indirect_copy_check(const struct femur_indirect_copy *copy)
{
	return check_end(copy->to, copy->to_is_indirect ? sizeof(void *) : copy->size)
		       ?: check_end(copy->from,
				    copy->from_is_indirect ? sizeof(void *) : copy->size);
}

static enum femur_status copy_now(void *to, void *from, size_t size, struct femur_device *device)
{
	struct femur_copy copy = femur_linear_copy(to, from, size, false);

	if (!to || !from)
		return FEMUR_BAD_VALUE;
	return femur_pitched_check(&copy.to, copy.extent)
		       ?: femur_pitched_check(&copy.from, copy.extent)
		       ?: femur_copy_now(&copy, NULL, device);
}

static enum femur_status follow(void **end, bool is_indirect, struct femur_device *device)
{
	return is_indirect ? copy_now(end, *end, sizeof(*end), device) : FEMUR_OK;
}

static void run_job(void *data)
{
	struct job *job = data;
	struct femur_indirect_copy *copy = &job->copy;

	if (!femur_device_fault(job->device) &&
	    (follow(&copy->to, copy->to_is_indirect, job->device) ||
	     follow(&copy->from, copy->from_is_indirect, job->device) ||
	     copy_now(copy->to, copy->from, copy->size, job->device)))
		femur_device_fail(job->device, "an indirect copy failed when its turn came");
	free(job);
}

/* Only the DMA engines of gfx1250 can follow a pointer, so a host function does. */
enum femur_status femur_indirect_copy_run(struct femur_stream *stream,
					  const struct femur_indirect_copy *copy)
{
	const struct femur_copy operands =
		femur_linear_copy(copy->to, copy->from, copy->size, false);
	const struct femur_tool_work work = femur_copy_for_tools(stream, &operands);
	struct job *job = malloc(sizeof(*job));

	if (!job)
		return FEMUR_NO_MEMORY;
	*job = (struct job){ *copy, stream->device };
	femur_copy_note_user(&operands, stream->device);

	struct femur_fence *start = femur_timing_begin(stream, &work);
	enum femur_status status = femur_stream_add_host_function(
		stream, &(struct femur_host_function){ run_job, job });

	if (status)
		free(job);
	return femur_timing_end(stream, &work, start, status);
}
