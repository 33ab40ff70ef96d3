/* All of HIP's functions. The build generates their prototypes from src/hip/api.txt. */
#ifndef FEMUR_HIP_API_FUNCTIONS_H
#define FEMUR_HIP_API_FUNCTIONS_H

#include "array.h"
#include "copy.h"
#include "device.h"
#include "error.h"
#include "event.h"
#include "execution_context.h"
#include "graph.h"
#include "graph_nodes.h"
#include "interop.h"
#include "launch.h"
#include "memory.h"
#include "module.h"
#include "pool.h"
#include "profiler.h"
#include "stream.h"
#include "texture.h"
#include "virtual.h"

FEMUR_HIP_BEGIN
#include <hip/api/prototypes.h>
FEMUR_HIP_END

#endif
