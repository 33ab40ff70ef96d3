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
#define hipEventReleaseToSystem 0x80000000 /* they become visible to the host and all devices */

/* Flags of a record and of a wait. In a capture, External makes an event node, not an edge. */
#define hipEventRecordDefault 0x0
#define hipEventRecordExternal 0x1
#define hipEventWaitDefault 0x0
#define hipEventWaitExternal 0x1

FEMUR_HIP_END

#endif
