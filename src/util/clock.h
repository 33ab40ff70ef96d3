/* Time by CLOCK_MONOTONIC. */
#ifndef FEMUR_UTIL_CLOCK_H
#define FEMUR_UTIL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS 1000000L
#define NS_PER_SECOND 1000000000L

static inline uint64_t femur_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* The time that is `ns` from now. */
static inline struct timespec femur_deadline(long ns)
{
	const uint64_t end = femur_now_ns() + ns;

	return (struct timespec){ end / NS_PER_SECOND, end % NS_PER_SECOND };
}

#endif
