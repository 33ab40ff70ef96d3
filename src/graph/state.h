/* What each device keeps for graphs. */
#ifndef FEMUR_GRAPH_STATE_H
#define FEMUR_GRAPH_STATE_H

#include <stddef.h>

#define FEMUR_CACHED_ARGUMENT_BLOCKS 4

/* Memory for the kernel arguments of ready-made packets. */
struct femur_arguments {
	char *base;
	size_t capacity;
};

struct femur_graph_state {
	/* The graphs' lock guards these. The latest comes first. */
	struct femur_arguments cached_arguments[FEMUR_CACHED_ARGUMENT_BLOCKS];
};

#endif
