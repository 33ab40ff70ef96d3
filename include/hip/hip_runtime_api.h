/*
 * The HIP host API with the ABI of HIP 7, for C11 and C++11. Femur's docs/reference/coverage.md
 * tells which functions are built; the others return hipErrorNotSupported. Results come back
 * through pointer arguments. Sizes, offsets, widths and pitches are in bytes unless a comment says
 * otherwise.
 */
#ifndef FEMUR_HIP_RUNTIME_API_H
#define FEMUR_HIP_RUNTIME_API_H

#include "api/array.h"
#include "api/context.h"
#include "api/copy.h"
#include "api/device.h"
#include "api/error.h"
#include "api/event.h"
#include "api/graph.h"
#include "api/graph_nodes.h"
#include "api/interop.h"
#include "api/launch.h"
#include "api/memory.h"
#include "api/module.h"
#include "api/per_thread.h"
#include "api/pool.h"
#include "api/stream.h"
#include "api/templates.h"
#include "api/texture.h"
#include "api/tools.h"
#include "api/virtual.h"
#include "hip_version.h"

#endif
