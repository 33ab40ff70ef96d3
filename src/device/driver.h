/*
 * What the kernel's files say about the machine's AMD GPUs. ROCr only leaves out a GPU that it
 * cannot open, and these files tell why. Nothing here calls ROCr, so the launcher uses it too.
 */
#ifndef FEMUR_DEVICE_DRIVER_H
#define FEMUR_DEVICE_DRIVER_H

#include <stdbool.h>

#include "util/compiler.h"

/*
 * The launcher's choice of a GPU, which the processes below it inherit. If it is set, a process
 * stops when the GPU that it should have cannot be used.
 */
#define FEMUR_GPU_VARIABLE "FEMUR_GPU"
#define FEMUR_GPU_AUTO "auto"
#define FEMUR_GPU_HARDWARE "hardware"
#define FEMUR_GPU_SOFT "soft"

/* Whether ROCr looks for a GPU behind WSL2's device. Before ROCm 7.13 it does not by default. */
#define FEMUR_WSL_SWITCH "HSA_ENABLE_DXG_DETECTION"

#define FEMUR_MAX_DRIVER_GPUS 128

struct femur_driver {
	/* The GPUs that the driver lists, and those of them that this process can open. */
	int gpu_count, usable_count;
	/* The architecture of each usable GPU, such as gfx90a, or "" if the driver does not say. */
	char architectures[FEMUR_MAX_DRIVER_GPUS][12];
	/* True on WSL2, where there is no such driver and only ROCr can tell whose the GPU is. */
	bool wsl;
	/* True if the cause is a file that exists but is forbidden. */
	bool forbidden;
	/* Why a GPU cannot be opened, and what to do about it. Both are empty if all can be. */
	char cause[160], cure[160];
};

/* Returns whether there is any sign of an AMD GPU, usable or not. It opens no device. */
FEMUR_API bool femur_driver_sees_gpu(void);
/* Returns how many GPUs the driver lists. It opens no device. */
int femur_driver_count_gpus(void);
/* Predicts whether ROCr will report shared virtual memory. It opens no device. */
bool femur_driver_has_svm(void);
bool femur_driver_is_wsl(void);
/* Tries to open each GPU as ROCr does. */
FEMUR_API void femur_driver_survey(struct femur_driver *out);

#endif
