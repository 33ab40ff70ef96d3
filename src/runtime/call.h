/* How an entry layer reports the program's calls to tools. */
#ifndef FEMUR_RUNTIME_CALL_H
#define FEMUR_RUNTIME_CALL_H

#include "tool/tool.h"

FEMUR_API void femur_call_begin(struct femur_tool_call *call);
/* This is also when tools get the work that has ended meanwhile, so that a crash loses little. */
FEMUR_API void femur_call_end(const struct femur_tool_call *call);

#endif
