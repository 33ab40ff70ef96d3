/* Marks the functions that take the place of libc's and libdrm's, and one counter. */
#ifndef SOFTGPU_DRIVER_INTERPOSE_H
#define SOFTGPU_DRIVER_INTERPOSE_H

#define EXPORT __attribute__((visibility("default")))

#endif
