/* Marks the symbols that the library exports, most of which replace those of libc and libdrm. */
#ifndef SOFTGPU_DRIVER_INTERPOSE_H
#define SOFTGPU_DRIVER_INTERPOSE_H

#define EXPORT __attribute__((visibility("default")))

#endif
