/* One binary's code on one device, set up as GCC's device library expects. */
#ifndef FEMUR_OMP_GCC_IMAGE_H
#define FEMUR_OMP_GCC_IMAGE_H

#include "omp/gcc/kernel.h"

/* Runs the destructors of every image that is still loaded, the latest first. */
void gcc_images_run_destructors(struct gcc_device *device);

#endif
