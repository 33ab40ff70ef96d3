/* printf in kernels built with -mprintf-kind=buffered, which needs no hostcall. */
#ifndef FEMUR_HOSTCALL_PRINTF_BUFFER_H
#define FEMUR_HOSTCALL_PRINTF_BUFFER_H

#include "module/kernel.h"
#include "stream/stream.h"

/* Gives an empty buffer for one launch, or NULL if the kernel needs none. */
enum femur_status femur_printf_buffer_take(const struct femur_kernel *kernel, void **out_buffer);
/*
 * Has a host function behind the kernel print what it wrote, and take the buffer back. Returns the
 * status of the launch, unless that is FEMUR_OK and this fails.
 */
enum femur_status femur_printf_buffer_finish(struct femur_stream *stream, void *buffer,
					     enum femur_status launched);

#endif
