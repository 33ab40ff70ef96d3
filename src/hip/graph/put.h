/* Each function checks the parameters of one kind of node, and places its work in the target. */
#ifndef FEMUR_HIP_GRAPH_PUT_H
#define FEMUR_HIP_GRAPH_PUT_H

#include "hip/graph/node.h"

hipError_t hip_put_kernel(const struct hip_target *target, const hipKernelNodeParams *params);
hipError_t hip_put_copy(const struct hip_target *target, const hipMemcpy3DParms *params);
hipError_t hip_put_fill(const struct hip_target *target, const hipMemsetParams *params);
hipError_t hip_put_child(const struct hip_target *target, hipGraph_t child);
hipError_t hip_put_allocation(const struct hip_target *target, hipMemAllocNodeParams *params);
hipError_t hip_put_free(const struct hip_target *target, void *pointer);

#endif
