#include "graph/order.h"

/* This is Kahn's algorithm, with the list as its own queue. */

static bool append(femur_order *order, struct femur_node *node)
{
	struct femur_ordered_node item = { node, node->graph->entry, node->graph->listed++, 0 };

	for (const struct femur_graph_edge *edge = TAILQ_FIRST(&node->in); edge;
	     edge = TAILQ_NEXT(edge, among_in))
		item.dependencies += femur_hash_member(order->items[edge->from->index].rank);
	node->index = order->count;
	return FEMUR_PUSH(*order, item);
}

static bool enter(femur_order *order, struct femur_graph *graph, uint32_t entry)
{
	graph->entry = entry;
	graph->unfinished = graph->listed = 0;
	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct femur_node *node = graph->nodes.items[i];

		if (!node)
			continue;
		graph->unfinished++;
		node->waiting = node->in_count;
		if (!node->waiting && !append(order, node))
			return false;
	}
	return true;
}

/* The last node of a child graph to finish also finishes the node that holds the graph. */
static bool finish(femur_order *order, struct femur_node *node)
{
	for (;; node = node->graph->parent) {
		for (struct femur_graph_edge *edge = TAILQ_FIRST(&node->out); edge;
		     edge = TAILQ_NEXT(edge, among_out)) {
			if (!--edge->to->waiting && !append(order, edge->to))
				return false;
		}
		if (--node->graph->unfinished || node->graph->entry == FEMUR_NO_PARENT)
			return true;
	}
}

enum femur_status femur_graph_order(struct femur_graph *graph, femur_order *order)
{
	bool fine = enter(order, graph, FEMUR_NO_PARENT);

	for (size_t i = 0; i < order->count && fine; i++) {
		struct femur_node *node = order->items[i].node;

		fine = femur_node_has_children(node) ? enter(order, node->child, i)
						     : finish(order, node);
	}
	if (!fine)
		return FEMUR_NO_MEMORY;
	return graph->unfinished ? femur_fail(FEMUR_BAD_VALUE, "the graph has a cycle") : FEMUR_OK;
}
