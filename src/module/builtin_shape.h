/* What the built-in kernels and their launches agree on. */
#ifndef FEMUR_MODULE_BUILTIN_SHAPE_H
#define FEMUR_MODULE_BUILTIN_SHAPE_H

#define FEMUR_BUILTIN_BLOCK_THREADS 256
/* The most that a thread moves in one turn of its loop. */
#define FEMUR_BUILTIN_STEP_BYTES 16

#endif
