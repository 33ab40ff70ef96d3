/* Memory for the kernel arguments of ready-made packets. */
#ifndef FEMUR_GRAPH_ARGUMENTS_H
#define FEMUR_GRAPH_ARGUMENTS_H

#include "device/queue.h"

struct femur_arguments {
	char *base;
	size_t capacity;
};

/*
 * Makes it hold at least that much, and may lose its contents. The device may have old contents in
 * its caches. For both functions, no packet that reads it may be left to run.
 */
enum femur_status femur_arguments_reserve(struct femur_arguments *arguments,
					  const struct femur_queue *queue, size_t bytes);
void femur_arguments_release(struct femur_arguments *arguments, const struct femur_queue *queue);

#endif
