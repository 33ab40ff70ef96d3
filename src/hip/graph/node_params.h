/* Each function checks the parameters of one kind of node, and gives the target its work. */
#ifndef FEMUR_HIP_GRAPH_NODE_PARAMS_H
#define FEMUR_HIP_GRAPH_NODE_PARAMS_H

#include "hip/graph/node.h"

hipError_t hip_set_kernel_node(const struct hip_node_target *target,
			       const hipKernelNodeParams *params);
hipError_t hip_set_copy_node(const struct hip_node_target *target, const hipMemcpy3DParms *params);
hipError_t hip_set_fill_node(const struct hip_node_target *target, const hipMemsetParams *params);
hipError_t hip_set_child_node(const struct hip_node_target *target, hipGraph_t child);
hipError_t hip_add_allocation_node(const struct hip_node_target *target,
				   hipMemAllocNodeParams *params);
hipError_t hip_add_free_node(const struct hip_node_target *target, void *pointer);

#endif
