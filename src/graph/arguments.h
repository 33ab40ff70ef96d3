/*
 * Allocating the kernel arguments of ready-made packets. A few blocks are cached, so that a program
 * that instantiates a graph for each launch makes no call to the driver.
 */
#ifndef FEMUR_GRAPH_ARGUMENTS_H
#define FEMUR_GRAPH_ARGUMENTS_H

#include "device/device.h"
#include "graph/state.h"

/*
 * Makes the block hold at least that much, and may lose its contents. The device may have older
 * contents in its caches. For both functions, no packet that reads the block may be left to run.
 */
enum femur_status femur_arguments_reserve(struct femur_arguments *arguments,
					  const struct femur_device *device, size_t bytes);
void femur_arguments_release(struct femur_arguments *arguments, const struct femur_device *device);

#endif
