/*
 * What makes an event visible to other processes: a page of shared memory that counts its records,
 * and in which each record's stream writes its number as it gets there.
 */
#ifndef FEMUR_STREAM_IPC_EVENT_H
#define FEMUR_STREAM_IPC_EVENT_H

#include "stream/stream.h"

struct femur_ipc_event;

/* Plain bytes, for the program to send to the other process. */
struct femur_ipc_event_name {
	uint64_t secret;
	int64_t segment;
};

/* Makes a new page, or with a name opens that one. FEMUR_BAD_HANDLE if this process made it. */
enum femur_status femur_ipc_event_open(struct femur_device *device,
				       const struct femur_ipc_event_name *name,
				       struct femur_ipc_event **out_ipc);
/* The page lasts until the work that uses it is complete. */
void femur_ipc_event_close(struct femur_ipc_event *ipc);
FEMUR_API struct femur_ipc_event_name femur_ipc_event_name(const struct femur_ipc_event *ipc);

/*
 * A record has two steps. The first returns its number, which the stream must then write to the
 * word. The second is given the status of that write, and returns a fence behind it.
 */
enum femur_status femur_ipc_event_begin_record(struct femur_ipc_event *ipc, uint64_t *out_record,
					       void **out_word);
enum femur_status femur_ipc_event_end_record(struct femur_ipc_event *ipc, uint64_t record,
					     enum femur_status written, struct femur_stream *stream,
					     struct femur_fence **out_fence);

/* These two are for the latest record, if another process made it. */
enum femur_status femur_ipc_event_finish(struct femur_ipc_event *ipc, bool block);
enum femur_status femur_ipc_event_await(struct femur_ipc_event *ipc, struct femur_stream *stream);
bool femur_ipc_event_foreign(const struct femur_ipc_event *ipc);

#endif
