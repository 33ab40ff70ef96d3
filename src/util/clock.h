/* Time by CLOCK_MONOTONIC. */
#ifndef FEMUR_UTIL_CLOCK_H
#define FEMUR_UTIL_CLOCK_H

#include <time.h>

#define NS_PER_SECOND 1000000000

static inline struct timespec femur_deadline(long ns)
{
	struct timespec end;

	clock_gettime(CLOCK_MONOTONIC, &end);
	end.tv_sec += (end.tv_nsec + ns) / NS_PER_SECOND;
	end.tv_nsec = (end.tv_nsec + ns) % NS_PER_SECOND;
	return end;
}

#endif
