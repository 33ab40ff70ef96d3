#include "hip/graph/node_type.h"

#include "graph/node_work.h"

#define OLD(type) (hipGraphNodeType##type + ABI_FIRST_NODE_TYPE)
#define DOT(kind) hipGraphDebugDotFlags##kind##NodeParams

const struct hip_node_type hip_node_types[] = {
	[FEMUR_NODE_LAUNCH] = { OLD(Kernel), DOT(Kernel), "KERNEL", "a kernel" },
	[FEMUR_NODE_COPY] = { OLD(Memcpy), DOT(Memcpy), "MEMCPY", "a copy" },
	[FEMUR_NODE_FILL] = { OLD(Memset), DOT(Memset), "MEMSET", "a fill" },
	[FEMUR_NODE_HOST_FUNCTION] = { OLD(Host), DOT(Host), "HOST", "a host" },
	[FEMUR_NODE_VALUES] = { hipGraphNodeTypeBatchMemOp, 0, "BATCH_MEM_OP", "a batch" },
	[FEMUR_NODE_EMPTY] = { OLD(Empty), 0, "EMPTY", "an empty" },
	[FEMUR_NODE_CHILD] = { OLD(Graph), 0, "GRAPH", "a child graph" },
	[FEMUR_NODE_RECORD] = { OLD(EventRecord), DOT(Event), "EVENT_RECORD", "an event record" },
	[FEMUR_NODE_AWAIT] = { OLD(WaitEvent), DOT(Event), "EVENT_WAIT", "an event wait" },
	[FEMUR_NODE_ALLOCATE] = { hipGraphNodeTypeMemAlloc, 0, "MEM_ALLOC", "an allocation" },
	[FEMUR_NODE_FREE] = { hipGraphNodeTypeMemFree, 0, "MEM_FREE", "a free" },
};

_Static_assert(COUNT_OF(hip_node_types) == FEMUR_NODE_KINDS, "each kind of node has a row");
