/* Launching an executable graph. The caller holds its lock. */
#ifndef FEMUR_GRAPH_LAUNCH_H
#define FEMUR_GRAPH_LAUNCH_H

#include "graph/exec.h"

/* Makes the packets that a launch on this stream would need. */
FEMUR_API enum femur_status femur_exec_upload(struct femur_exec *exec, struct femur_stream *stream);
FEMUR_API enum femur_status femur_exec_launch(struct femur_exec *exec, struct femur_stream *stream);

#endif
