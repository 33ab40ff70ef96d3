/* Copies and fills that the host leads step by step, outside the queues of any stream. */
#ifndef FEMUR_COPY_HOST_LED_H
#define FEMUR_COPY_HOST_LED_H

#include "copy/pitched.h"
#include "stream/stream.h"

/* Makes freeing either end wait for the device, though that may not reach them. */
void femur_copy_note_user(const struct femur_copy *copy, const struct femur_device *device);

/* For these two, `pattern` is as in kernel.h. */

/* Starts at once, and is complete on return. Any staging buffers are near `device`. */
enum femur_status femur_copy_now(const struct femur_copy *copy, const uint32_t *pattern,
				 struct femur_device *device);
/* Does that in a host function of the stream. If it fails there, the device has faulted. */
enum femur_status femur_copy_in_host_function(const struct femur_copy *copy,
					      const uint32_t *pattern, struct femur_stream *stream);

#endif
