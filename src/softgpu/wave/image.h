/* The texture unit: images, and buffers whose elements have a format. */
#ifndef SOFTGPU_WAVE_IMAGE_H
#define SOFTGPU_WAVE_IMAGE_H

#include "inst.h"

/* Both load or store, as the opcode's traits say. */
inst_handler image_access;
inst_handler image_atomic;
inst_handler formatted_access;

inst_handler image_sample;
inst_handler image_gather;
inst_handler image_describe;

#endif
