/* Helps ROCr find a GPU that it would miss, and tells the user why it has left one out. */
#ifndef FEMUR_RUNTIME_MISSING_GPU_H
#define FEMUR_RUNTIME_MISSING_GPU_H

#include <stdbool.h>

/* Call it before ROCr starts. */
void femur_point_rocr_to_wsl(void);

/*
 * Call it once ROCr has started or failed to. It prints the cause and the cure if there is a GPU
 * that should work and does not. It returns true if the process is then left without the GPU that
 * the launcher has promised it.
 */
bool femur_explain_missing_gpus(void);

#endif
