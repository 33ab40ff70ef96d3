/* OMPT's tracing of devices: records in the buffers of a tool (OpenMP 5.2, 19.6.2). */
#ifndef FEMUR_OMP_LLVM_OMPT_TRACE_H
#define FEMUR_OMP_LLVM_OMPT_TRACE_H

#include "omp/llvm/activity.h"

enum ompt_endpoint {
	OMPT_BEGIN = 1,
	OMPT_END,
};

/* Returns the entry point of that name, or NULL. Its ompt_device_t is a struct offload_device. */
void *offload_trace_function(const char *name);

void offload_trace_begin(struct offload_activity *activity);
/* This waits for a step that the GPU does, and gives the activity the GPU's times. */
void offload_trace_end(struct offload_activity *activity);
/* Hands the last buffer to the tool. Returns true, as ompt_stop_trace does. */
int offload_trace_stop(const struct offload_device *device);

#endif
