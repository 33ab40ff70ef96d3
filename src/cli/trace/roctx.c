/*
 * Under `femur trace`, this library stands in for libroctx64 and librocprofiler-sdk-roctx, and
 * reports the program's marks and ranges to Femur's tools.
 */
#include <unistd.h>

#include "tool/tool.h"

#define EXPORT(declaration) \
	FEMUR_API declaration; \
	declaration

/* This is what rocprofiler-sdk's functions return if no profiler acts on them. */
#define NOT_HANDLED 1

static _Thread_local int depth;

static void annotate(enum femur_tool_annotation kind, uint64_t id, const char *text)
{
	FEMUR_NOTIFY(annotate, kind, id, text ?: "");
}

EXPORT(void roctxMarkA(const char *text))
{
	annotate(FEMUR_TOOL_MARK, 0, text);
}

EXPORT(int roctxRangePushA(const char *text))
{
	annotate(FEMUR_TOOL_RANGE_PUSH, 0, text);
	return depth++;
}

EXPORT(int roctxRangePop(void))
{
	if (!depth)
		return -1;
	annotate(FEMUR_TOOL_RANGE_POP, 0, NULL);
	return --depth;
}

EXPORT(uint64_t roctxRangeStartA(const char *text))
{
	static _Atomic uint64_t last_id;
	const uint64_t id = ++last_id;

	annotate(FEMUR_TOOL_RANGE_START, id, text);
	return id;
}

EXPORT(void roctxRangeStop(uint64_t id))
{
	annotate(FEMUR_TOOL_RANGE_STOP, id, NULL);
}

EXPORT(int roctxNameOsThread(const char *name))
{
	annotate(FEMUR_TOOL_THREAD_NAME, 0, name);
	return 0;
}

EXPORT(int roctxGetThreadId(uint64_t *id))
{
	*id = gettid();
	return 0;
}

EXPORT(uint32_t roctx_version_major(void))
{
	return 4;
}

EXPORT(uint32_t roctx_version_minor(void))
{
	return 1;
}

/* The trace never pauses, names its own tracks, and passes nothing on to roctracer. */
static int not_handled(void)
{
	return NOT_HANDLED;
}

FEMUR_API __attribute__((alias("not_handled"))) int roctxProfilerPause(void),
	roctxProfilerResume(void), roctxNameHsaAgent(void), roctxNameHipDevice(void),
	roctxNameHipStream(void), roctxRegisterTracerCallback(void);
