/* The callbacks of OMPT, OpenMP's interface for tools, that concern devices (OpenMP 5.2, 19.5.2).
 */
#ifndef FEMUR_OMP_LLVM_OMPT_H
#define FEMUR_OMP_LLVM_OMPT_H

#include "omp/llvm/activity.h"

/* Gets the callbacks that a tool has set in libomp. Returns false if there is no tool. */
bool offload_ompt_connect(void);

/* The first of these for a device is preceded by the callback that initializes it. */
void offload_ompt_begin(struct offload_activity *activity);
void offload_ompt_end(struct offload_activity *activity);
void offload_ompt_load(struct offload_device *device, const void *code, size_t size, uint64_t id);
void offload_ompt_unload(struct offload_device *device, uint64_t id);

void offload_ompt_finalize_devices(void);

#endif
