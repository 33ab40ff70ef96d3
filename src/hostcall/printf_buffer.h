/* printf in kernels built with -mprintf-kind=buffered, which needs no hostcall. */
#ifndef FEMUR_HOSTCALL_PRINTF_BUFFER_H
#define FEMUR_HOSTCALL_PRINTF_BUFFER_H

#include "module/kernel.h"
#include "stream/stream.h"

/* Gives an empty buffer for one launch, or NULL if the kernel needs none. */
enum femur_status femur_printf_buffer_take(const struct femur_kernel *kernel, void **out_buffer);
/*
 * Waits for the kernel, if its launch succeeded, prints what it wrote, and takes the buffer back.
 * Returns the status of the launch, or else that of the wait.
 */
enum femur_status femur_printf_buffer_finish(struct femur_stream *stream,
					     const struct femur_kernel *kernel, void *buffer,
					     enum femur_status launched);

#endif
