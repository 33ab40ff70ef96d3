/* Creating, recording, sharing and waiting for events. */
#include <string.h>

#include "hip/entry.h"

/* Every event releases at system scope, which satisfies each of these. */
#define RELEASE_FLAGS \
	(hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem)
#define FLAGS (hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | RELEASE_FLAGS)

static struct femur_event *find(hipEvent_t handle)
{
	return femur_handles_find(&femur_events, handle);
}

static hipError_t create(hipEvent_t *handle, unsigned int flags)
{
	bool timed = !(flags & hipEventDisableTiming), asleep = flags & hipEventBlockingSync;
	unsigned int release = flags & RELEASE_FLAGS;
	struct femur_event *event;

	if (!handle || flags & ~FLAGS || release & (release - 1) ||
	    (timed && flags & hipEventInterprocess))
		return hipErrorInvalidValue;

	enum femur_status status =
		flags & hipEventInterprocess
			? femur_event_create_shared(hip_device(), asleep, NULL, &event)
			: femur_event_create(hip_device(), timed, asleep, &event);

	return status ? hip_translate(status) : STORE_OUT(handle, (hipEvent_t)event);
}

hipError_t hipEventCreate(hipEvent_t *event)
{
	return WITH_GPU(create(event, hipEventDefault));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned int flags)
{
	return WITH_GPU(create(event, flags));
}

static hipError_t get_name(hipIpcEventHandle_t *handle, hipEvent_t event)
{
	if (!handle || !event)
		return hipErrorInvalidValue;
	if (!find(event))
		return hipErrorInvalidHandle;
	if (!find(event)->ipc)
		return femur_fail(hipErrorInvalidConfiguration,
				  "the event lacks hipEventInterprocess");

	const struct femur_ipc_event_name name = femur_ipc_event_name(find(event)->ipc);

	memset(handle, 0, sizeof(*handle));
	memcpy(handle, &name, sizeof(name));
	return hipSuccess;
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event)
{
	return WITH_GPU(get_name(handle, event));
}

static hipError_t open_named(hipEvent_t *handle, const hipIpcEventHandle_t *bytes)
{
	struct femur_ipc_event_name name;
	struct femur_event *event;

	if (!handle)
		return hipErrorInvalidValue;
	memcpy(&name, bytes, sizeof(name));

	enum femur_status status = femur_event_create_shared(hip_device(), false, &name, &event);

	return status ? hip_translate_as(status, FEMUR_BAD_HANDLE, hipErrorInvalidContext)
		      : STORE_OUT(handle, (hipEvent_t)event);
}

hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle)
{
	return WITH_GPU(open_named(event, &handle));
}

static hipError_t destroy(hipEvent_t handle)
{
	struct femur_event *event = find(handle);

	if (!event)
		return handle ? hipErrorContextIsDestroyed : hipErrorInvalidHandle;
	return hip_translate(femur_destroy_event(event));
}

hipError_t hipEventDestroy(hipEvent_t event)
{
	return WITH_GPU(destroy(event));
}

static hipError_t record(struct femur_event *event, struct femur_stream *stream, unsigned int flags)
{
	if (!event)
		return hipErrorInvalidHandle;
	if (flags > hipEventRecordExternal)
		return hipErrorInvalidValue;
	return ON_STREAM(
		stream, hip_translate(femur_submit_event(stream, event, FEMUR_NODE_RECORD, flags)));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
	return WITH_GPU(record(find(event), hip_stream(stream), hipEventRecordDefault));
}

hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned int flags)
{
	return WITH_GPU(record(find(event), hip_stream(stream), flags));
}

static hipError_t finish(struct femur_event *event, bool block)
{
	return event ? hip_translate(femur_synchronize_event(event, block)) : hipErrorInvalidHandle;
}

hipError_t hipEventQuery(hipEvent_t event)
{
	const struct femur_event *known = find(event);

	if (likely(known && femur_machine.ready && !femur_any_capture() &&
		   femur_event_known_complete(known)))
		return REPORT(hipSuccess);
	return WITH_GPU(finish(find(event), false));
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
	return WITH_GPU(finish(find(event), true));
}

static hipError_t await(struct femur_stream *stream, struct femur_event *event, unsigned int flags)
{
	const hipError_t error =
		event ? hip_check_stream(stream, hipErrorInvalidHandle) : hipErrorInvalidHandle;

	if (error)
		return error;
	return flags > hipEventWaitExternal
		       ? hipErrorInvalidValue
		       : hip_translate(femur_submit_event(stream, event, FEMUR_NODE_AWAIT, flags));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags)
{
	return WITH_GPU(await(hip_stream(stream), find(event), flags));
}

static hipError_t get_elapsed(float *milliseconds, struct femur_event *start,
			      struct femur_event *stop)
{
	double seconds;

	if (!milliseconds)
		return hipErrorInvalidValue;
	if (!start || !stop)
		return hipErrorInvalidHandle;

	enum femur_status status = femur_event_elapsed(start, stop, &seconds);

	return status ? hip_translate(status) : STORE_OUT(milliseconds, seconds * 1000);
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{
	return WITH_GPU(get_elapsed(ms, find(start), find(stop)));
}
