#include "tool/tool.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "tool/trace.h"
#include "util/status.h"

struct femur_tools femur_tools;

void femur_tool_subscribe(const struct femur_tool *tool)
{
	if (!tool)
		return;
	for (size_t i = 0; i < FEMUR_MAX_TOOLS; i++) {
		const struct femur_tool *none = NULL;

		if (!atomic_compare_exchange_strong(&femur_tools.list[i], &none, tool))
			continue;
		if (tool->complete)
			femur_tools.need_times = true;
		if (tool->needs_separate_allocations)
			femur_tools.need_separate_allocations = true;
		return;
	}
	femur_warn("a tool is left out, because %d have subscribed already", FEMUR_MAX_TOOLS);
}

/* The `femur` command asks for these tools through the environment. */
__attribute__((constructor)) static void subscribe_requested_tools(void)
{
	femur_tool_subscribe(femur_trace_open());
	if (secure_getenv(FEMUR_CHECK_VARIABLE))
		femur_tool_subscribe(dlsym(RTLD_DEFAULT, FEMUR_CHECK_SYMBOL));
}
