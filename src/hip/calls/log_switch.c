/* The calls with which a program turns the log on and off as it runs. */
#include "hip/calls/dispatch.h"
#include "hip/calls/log.h"
#include "hip/entry.h"

/* Until the program sets them, the log has only the calls that fail. */
static atomic_size_t wanted_level = 1, wanted_mask;

/* The log has no limit on its size. */
hipError_t hipExtSetLoggingParams(size_t level, size_t size, size_t mask)
{
	(void)size;
	wanted_level = level;
	wanted_mask = mask;
	return REPORT(hipSuccess);
}

static hipError_t switch_log(size_t level)
{
	femur_log_set(level, wanted_mask);
	hip_log_subscribe();
	hip_dispatch_refresh();
	return hipSuccess;
}

hipError_t hipExtEnableLogging(void)
{
	return REPORT(switch_log(wanted_level));
}

hipError_t hipExtDisableLogging(void)
{
	return REPORT(switch_log(0));
}
