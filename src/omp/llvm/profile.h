/* The file of LIBOMPTARGET_PROFILE: the host's time in constructs, in Chrome's trace format. */
#ifndef FEMUR_OMP_LLVM_PROFILE_H
#define FEMUR_OMP_LLVM_PROFILE_H

#include "omp/llvm/activity.h"

/* Returns whether a profile is being written. */
bool offload_profile_open(void);
void offload_profile_add(const struct offload_activity *activity);
void offload_profile_close(void);

#endif
