/* Stops the GPU, and answers the command's requests until it lets the GPU go on. */
#ifndef SOFTGPU_DEBUG_STOP_H
#define SOFTGPU_DEBUG_STOP_H

#include "wire.h"

/* Maps the control block in the command's folder. */
struct debug_control *stop_attach(const char *folder);

/* Only the worker can show waves. For any other thread, `shows_waves` must be false. */
void stop_and_serve(const struct debug_stop *stop, bool shows_waves);

#endif
