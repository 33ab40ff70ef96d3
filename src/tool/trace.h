/* The tool behind `femur trace`, which turns events into records. */
#ifndef FEMUR_TOOL_TRACE_H
#define FEMUR_TOOL_TRACE_H

#include "tool/events.h"

/* Opens the file of records and returns the tool, or NULL if this process is not traced. */
const struct femur_tool *femur_trace_open(void);

#endif
