/* A graph as one list, with its children's nodes in line. The caller holds the graphs' lock. */
#ifndef FEMUR_GRAPH_ORDER_H
#define FEMUR_GRAPH_ORDER_H

#include "graph/graph.h"

#define FEMUR_NO_PARENT UINT32_MAX

/* Levels rise along the list, and a node depends only on nodes of lower levels. */
struct femur_ordered_node {
	struct femur_node *node;
	uint32_t level;
	uint32_t parent; /* The place of the node whose child holds this one. */
};

typedef FEMUR_VECTOR(struct femur_ordered_node) femur_order;

/* Graphs that were built alike are ordered alike. FEMUR_BAD_VALUE if there is a cycle. */
enum femur_status femur_graph_order(struct femur_graph *graph, femur_order *order);

#endif
