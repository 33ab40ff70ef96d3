/* The readers of code tell tools why they refuse it. A fuzz target has none. */
#include "tool/tool.h"

void femur_tool_refuse_code(const char *format, ...)
{
}
