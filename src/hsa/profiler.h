/* The signs that a profiler is in the process, or is about to be loaded. */
#ifndef FEMUR_HSA_PROFILER_H
#define FEMUR_HSA_PROFILER_H

#include <stdbool.h>

#include "util/compiler.h"

/* Whether rocprofiler-register would find a profiler. */
FEMUR_API bool femur_has_rocprofiler(void);
/* Whether any tool may watch ROCr's calls, by a preload or through ROCr's API table. */
bool femur_hsa_may_be_watched(void);

#endif
