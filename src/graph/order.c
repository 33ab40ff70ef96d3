#include "graph/order.h"

/* This is Kahn's algorithm. The list is its own queue, which is why levels never fall. */

static bool append(femur_order *order, struct femur_node *node, uint32_t level)
{
	return FEMUR_PUSH(*order, (struct femur_ordered_node){ node, level, node->graph->entry });
}

static bool enter(femur_order *order, struct femur_graph *graph, uint32_t entry, uint32_t level)
{
	graph->entry = entry;
	graph->unfinished = 0;
	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct femur_node *node = graph->nodes.items[i];

		if (!node)
			continue;
		graph->unfinished++;
		node->waiting = node->in_count;
		if (!node->waiting && !append(order, node, level))
			return false;
	}
	return true;
}

/* The last node of a child graph to finish also finishes the node that holds the graph. */
static bool finish(femur_order *order, struct femur_node *node, uint32_t level)
{
	for (;; node = node->graph->parent) {
		for (struct femur_graph_edge *edge = TAILQ_FIRST(&node->out); edge;
		     edge = TAILQ_NEXT(edge, among_out)) {
			if (!--edge->to->waiting && !append(order, edge->to, level + 1))
				return false;
		}
		if (--node->graph->unfinished || node->graph->entry == FEMUR_NO_PARENT)
			return true;
	}
}

enum femur_status femur_graph_order(struct femur_graph *graph, femur_order *order)
{
	bool fine = enter(order, graph, FEMUR_NO_PARENT, 0);

	for (size_t i = 0; i < order->count && fine; i++) {
		struct femur_ordered_node place = order->items[i];
		struct femur_graph *child = place.node->child;

		if (child && child->nodes.count)
			fine = enter(order, child, i, place.level + 1);
		else
			fine = finish(order, place.node, place.level);
	}
	if (!fine)
		return FEMUR_NO_MEMORY;
	return graph->unfinished ? femur_fail(FEMUR_BAD_VALUE, "the graph has a cycle") : FEMUR_OK;
}
