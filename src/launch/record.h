/* Recording an event. For other processes to see it, a kernel has to write to shared memory. */
#ifndef FEMUR_LAUNCH_RECORD_H
#define FEMUR_LAUNCH_RECORD_H

#include "stream/event.h"

enum femur_status femur_event_record(struct femur_event *event, struct femur_stream *stream);

#endif
