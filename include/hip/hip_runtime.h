/* For programs that include this name. Without device code it is the host API and no more. */
#ifndef FEMUR_HIP_RUNTIME_H
#define FEMUR_HIP_RUNTIME_H

#include "hip_runtime_api.h"

#endif
