#include "copy/host_led.h"

#include "copy/dma.h"
#include "copy/kernel.h"
#include "copy/pinned.h"
#include "copy/staged.h"
#include "queue/fault.h"
#include "stream/host_function.h"

struct job {
	struct femur_copy copy;
	struct femur_device *device;
	uint32_t pattern;
	bool fills;
};

void femur_copy_note_user(const struct femur_copy *copy, const struct femur_device *device)
{
	if (copy->to.allocation)
		copy->to.allocation->users |= femur_device_mask(device);
	if (copy->from.allocation)
		copy->from.allocation->users |= femur_device_mask(device);
}

enum femur_status femur_copy_now(const struct femur_copy *copy, const uint32_t *pattern,
				 struct femur_device *device)
{
	struct femur_fence *done;

	if (pattern) {
		struct femur_device *worker = femur_pitched_worker(&copy->to);

		return worker ? femur_copy_by_kernel_now(copy, pattern, worker) : FEMUR_BAD_VALUE;
	}
	if (femur_pitched_on_host(&copy->to) && femur_pitched_on_host(&copy->from)) {
		femur_copy_by_cpu(copy);
		femur_note_foreign_writes();
		return FEMUR_OK;
	}
	if (!femur_pitched_reach(&copy->to, device) || !femur_pitched_reach(&copy->from, device))
		return femur_copy_staged(copy, device, NULL);
	if (copy->to.allocation && copy->from.allocation)
		return !femur_copy_suits_dma(copy, device) ? femur_copy_by_kernel_now(copy, NULL, device) : femur_copy_start_dma(copy, &done) ?: femur_fence_finish(done, true);
	return femur_copy_is_pinnable(copy, device) ? femur_copy_pinned(*copy, device)
						    : femur_copy_staged(copy, device, NULL);
}

static void run_job(void *data)
{
	struct job *job = data;

	if (!femur_device_fault(job->device) &&
	    femur_copy_now(&job->copy, job->fills ? &job->pattern : NULL, job->device))
		femur_device_fail(job->device, "a copy or a fill failed when its turn came");
	free(job);
}

enum femur_status femur_copy_in_host_function(const struct femur_copy *copy,
					      const uint32_t *pattern, struct femur_stream *stream)
{
	struct job *job = malloc(sizeof(*job));

	if (!job)
		return FEMUR_NO_MEMORY;
	femur_copy_note_user(copy, stream->device);
	*job = (struct job){ *copy, stream->device, pattern ? *pattern : 0, pattern };

	enum femur_status status = femur_stream_add_host_function(
		stream, &(struct femur_host_function){ run_job, job });

	if (status)
		free(job);
	return status;
}
