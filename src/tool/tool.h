/* The tools that have subscribed, and how the runtime reports an event to them. */
#ifndef FEMUR_TOOL_TOOL_H
#define FEMUR_TOOL_TOOL_H

#include <stdatomic.h>

#include "tool/events.h"
#include "util/compiler.h"

#define FEMUR_MAX_TOOLS 7

struct femur_tools {
	const struct femur_tool *_Atomic list[FEMUR_MAX_TOOLS + 1]; /* It ends with NULL. */
	/* The first is true if any tool has `complete`. The others stand for the tools' needs. */
	atomic_bool need_times, need_separate_allocations, need_separate_branches;
};

extern FEMUR_API struct femur_tools femur_tools;

/* Adds a tool, unless it is NULL or has subscribed already. */
FEMUR_API void femur_tool_subscribe(const struct femur_tool *tool);
/* The tool may still get events that other threads are reporting, so it must stay in memory. */
FEMUR_API void femur_tool_unsubscribe(const struct femur_tool *tool);

/* Counts a block of memory that is made or destroyed while allocations need to be separate. */
void femur_tool_count_block(bool made);
/* Tells the tools why some of the program's code cannot run on the GPU. */
FEMUR_API void femur_tool_refuse_code(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

static inline bool femur_any_tool(void)
{
	return unlikely(atomic_load_explicit(femur_tools.list, memory_order_relaxed));
}

/* Reports an event of struct femur_tool. The arguments are evaluated only for a subscriber. */
#define FEMUR_NOTIFY(event, ...) \
	for (const struct femur_tool *_Atomic *next_ = femur_tools.list, *tool_; \
	     unlikely(tool_ = *next_); next_++) \
	tool_->event ? tool_->event(__VA_ARGS__) : (void)0

#endif
