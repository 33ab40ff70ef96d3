/*
 * The HIP host API with the ABI of HIP 7, for C11 and C++11. Femur's docs/reference/coverage.md
 * tells which functions are built; the others return hipErrorNotSupported. Results come back
 * through pointer arguments. Sizes, offsets, widths and pitches are in bytes unless a comment says
 * otherwise.
 */
#ifndef FEMUR_HIP_RUNTIME_API_H
#define FEMUR_HIP_RUNTIME_API_H

#include "api/per_thread.h"
#include "api/templates.h"
#include "hip_version.h"

#endif
