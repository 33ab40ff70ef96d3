/* The files through which a process reaches AMD GPUs. */
#ifndef FEMUR_CLI_DRIVER_H
#define FEMUR_CLI_DRIVER_H

#include <stdbool.h>

#define KFD_FILE "/dev/kfd"
#define RENDER_FILE_BYTES 32

/* Returns whether the file can be opened for reading and writing. If it cannot, errno says why. */
bool can_open(const char *path);

/* Finds the first GPU in the driver's topology from *node on, and moves *node past it. */
bool next_render_file(int *node, char out_path[RENDER_FILE_BYTES]);

#endif
