/*
 * What makes an event visible to other processes: a page of shared memory that counts its records,
 * and in which each record's stream writes its number as it gets there.
 */
#ifndef FEMUR_STREAM_EVENT_SHARE_H
#define FEMUR_STREAM_EVENT_SHARE_H

#include "stream/stream.h"

struct femur_event_share;

/* Plain bytes, for the program to send to the other process. */
struct femur_event_share_name {
	uint64_t secret;
	int64_t segment;
};

/* Makes a new page, or with a name opens that one. FEMUR_BAD_HANDLE if this process made it. */
enum femur_status femur_event_share_open(struct femur_device *device,
					 const struct femur_event_share_name *name,
					 struct femur_event_share **out_share);
/* The page lasts until the work that uses it is complete. */
void femur_event_share_close(struct femur_event_share *share);
FEMUR_API struct femur_event_share_name
femur_event_share_name(const struct femur_event_share *share);

/* Gives a reference to a fence behind the record. */
enum femur_status femur_event_share_record(struct femur_event_share *share,
					   struct femur_stream *stream,
					   struct femur_fence **out_fence);

/* These two are for the latest record, if another process made it. */
enum femur_status femur_event_share_finish(struct femur_event_share *share, bool block);
enum femur_status femur_event_share_await(struct femur_event_share *share,
					  struct femur_stream *stream);
bool femur_event_share_foreign(const struct femur_event_share *share);

#endif
