/* The command's end of the connection to a stopped software GPU. */
#ifndef FEMUR_CLI_DEBUG_GPU_H
#define FEMUR_CLI_DEBUG_GPU_H

#include "softgpu/debug/wire.h"

/* The block that is shared with the program's processes, once gpu_open has succeeded. */
extern struct debug_control *control;

/* Returns a socket that listens at this name in the folder, or -1 with errno set. */
int listen_in(const char *folder, const char *name, int type);

/* Makes the control block and the socket. Returns false with errno set if it cannot. */
bool gpu_open(const char *folder);
/* This becomes readable when a process has stopped. */
int gpu_descriptor(void);
/* Connects to a process that has stopped. The requests below go to it, until gpu_release. */
bool gpu_accept(struct debug_stop *out_stop);
void gpu_release(void);

/* Describes the wave with the least id that is at least this one. */
bool gpu_find_wave(u32 id, struct debug_wave *out);
bool gpu_describe(u32 id, struct debug_wave *out);
bool gpu_focus(u32 id, u64 lane);
bool gpu_read(u32 id, enum debug_space space, u64 address, void *out, size_t size);
bool gpu_write(u32 id, enum debug_space space, u64 address, const void *bytes, size_t size);

#endif
