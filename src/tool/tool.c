#include "tool/tool.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tool/trace.h"
#include "util/lock.h"
#include "util/status.h"

struct femur_tools femur_tools;

/* Readers take no lock, so no tool ever moves in the list. This one fills the gaps. */
static const struct femur_tool gap;
static struct femur_mutex lock;
static atomic_bool too_many_blocks;

static size_t place_of(const struct femur_tool *tool)
{
	size_t place = 0;

	while (femur_tools.list[place] && femur_tools.list[place] != tool)
		place++;
	return place;
}

static void update_needs(void)
{
	bool times = false, separate_allocations = false, separate_branches = false;

	for (size_t i = 0; femur_tools.list[i]; i++) {
		times |= !!femur_tools.list[i]->complete;
		separate_allocations |= femur_tools.list[i]->needs_separate_allocations;
		separate_branches |= femur_tools.list[i]->needs_separate_branches;
	}
	femur_tools.need_times = times;
	femur_tools.need_separate_allocations = separate_allocations && !too_many_blocks;
	femur_tools.need_separate_branches = separate_branches;
}

void femur_tool_count_block(bool made)
{
	static atomic_int blocks;

	blocks += made ? 1 : -1;
	if (blocks <= FEMUR_TOOL_MOST_SEPARATE)
		return;
	FEMUR_NOTIFY(memory_packed);
	too_many_blocks = true;
	femur_tools.need_separate_allocations = false;
}

void femur_tool_refuse_code(const char *format, ...)
{
	char reason[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	FEMUR_NOTIFY(code_refused, reason);
}

void femur_tool_subscribe(const struct femur_tool *tool)
{
	if (!tool)
		return;
	femur_mutex_lock(&lock);

	const size_t place = place_of(femur_tools.list[place_of(tool)] ?: &gap);

	if (place < FEMUR_MAX_TOOLS)
		femur_tools.list[place] = tool;
	update_needs();
	femur_mutex_unlock(&lock);
	if (place == FEMUR_MAX_TOOLS)
		femur_warn("a tool is left out, because %d have subscribed already",
			   FEMUR_MAX_TOOLS);
}

void femur_tool_unsubscribe(const struct femur_tool *tool)
{
	femur_mutex_lock(&lock);
	if (femur_tools.list[place_of(tool)])
		femur_tools.list[place_of(tool)] = &gap;
	for (size_t end = place_of(NULL); end && femur_tools.list[end - 1] == &gap; end--)
		femur_tools.list[end - 1] = NULL;
	update_needs();
	femur_mutex_unlock(&lock);
}

/* The `femur` command asks for these tools through the environment. */
__attribute__((constructor)) static void subscribe_requested_tools(void)
{
	femur_tool_subscribe(femur_trace_open());
	if (secure_getenv(FEMUR_CHECK_VARIABLE))
		femur_tool_subscribe(dlsym(RTLD_DEFAULT, FEMUR_CHECK_SYMBOL));
}
