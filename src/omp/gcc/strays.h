/*
 * ROCr leaves the source of each upload of GCC's own plugin accessible to the GPU. A kernel there
 * may follow a host pointer that was copied in a struct and never attached, and programs come to
 * rely on that. Such pages make the driver stop the queues whenever Linux touches them, so we open
 * only those that an uploaded word points to.
 */
#ifndef FEMUR_OMP_GCC_STRAYS_H
#define FEMUR_OMP_GCC_STRAYS_H

#include "omp/gcc/device.h"

/* Remembers the source of an upload, and looks in it for pointers to earlier sources. */
void gcc_note_upload(struct gcc_device *device, const void *from, size_t size);

#endif
