/* A graph as one list, with its children's nodes in line. The caller holds the graphs' lock. */
#ifndef FEMUR_GRAPH_ORDER_H
#define FEMUR_GRAPH_ORDER_H

#include "graph/graph.h"

#define FEMUR_NO_PARENT UINT32_MAX

/* A node comes after those that it depends on, and after the node whose child graph it is in. */
struct femur_ordered_node {
	struct femur_node *node;
	uint32_t parent;       /* The index of the node whose child graph has this one. */
	uint32_t rank;	       /* Its place among the nodes of its own graph. */
	uint64_t dependencies; /* A hash of the ranks of the nodes that it depends on. */
};

/* The sum of this over a set of numbers is a hash of the set. It is SplitMix64's finalizer. */
static inline uint64_t femur_hash_member(uint64_t number)
{
	number = (number + 1) * 0x9e3779b97f4a7c15;
	number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
	number = (number ^ number >> 27) * 0x94d049bb133111eb;
	return number ^ number >> 31;
}

typedef FEMUR_VECTOR(struct femur_ordered_node) femur_order;

/* Graphs that were built alike are ordered alike. FEMUR_BAD_VALUE if there is a cycle. */
enum femur_status femur_graph_order(struct femur_graph *graph, femur_order *order);

#endif
