/* What HIP calls each kind of node. */
#ifndef FEMUR_HIP_GRAPH_NODE_TYPE_H
#define FEMUR_HIP_GRAPH_NODE_TYPE_H

#include "hip/abi.h"

struct hip_node_type {
	hipGraphNodeType type;
	unsigned int dot_flag; /* The flag that asks hipGraphDebugDotPrint for its parameters. */
	char dot_name[16], phrase[16];
};

/* It is indexed by enum femur_node_kind. */
extern const struct hip_node_type hip_node_types[];

#endif
