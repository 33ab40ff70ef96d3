/* Events: points in a stream to wait for and to time. */
#ifndef FEMUR_HIP_API_EVENT_H
#define FEMUR_HIP_API_EVENT_H

#include "error.h"

FEMUR_HIP_BEGIN

/* Flags of an event. */
#define hipEventDefault 0x0
#define hipEventBlockingSync 0x1 /* waiters sleep, not spin */
#define hipEventDisableTiming 0x2
#define hipEventInterprocess 0x4 /* needs hipEventDisableTiming */
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000 /* earlier writes become visible to the device */
#define hipEventReleaseToSystem 0x80000000 /* and to the host and other devices */

/* Flags of a record and of a wait. In a capture, External makes an event node, not an edge. */
#define hipEventRecordDefault 0x0
#define hipEventRecordExternal 0x1
#define hipEventWaitDefault 0x0
#define hipEventWaitExternal 0x1

/* Creates an event on the current device. */
hipError_t hipEventCreate(hipEvent_t *event);

/* As hipEventCreate, with flags. */
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned int flags);

/* Destroys an event, even one that is not reached yet. */
hipError_t hipEventDestroy(hipEvent_t event);

/* Puts the event behind the stream's work so far, in place of any earlier record. */
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream FEMUR_HIP_OR(0));

/* As hipEventRecord, with flags. */
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream FEMUR_HIP_OR(0),
				   unsigned int flags FEMUR_HIP_OR(0));

/* Returns hipErrorNotReady while a record is not reached, and otherwise hipSuccess. */
hipError_t hipEventQuery(hipEvent_t event);

/* Waits until the latest record is reached. */
hipError_t hipEventSynchronize(hipEvent_t event);

/* Gives the milliseconds between two events that have been reached. */
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop);

FEMUR_HIP_END

#endif
