#include "tool/correlation.h"

#include <stdatomic.h>

/* A thread takes this many ids at a time, so that threads seldom touch the common counter. */
#define IDS_AT_A_TIME 4096

static _Thread_local uint64_t current, next;

uint64_t femur_correlation(void)
{
	return current;
}

void femur_correlation_set(uint64_t id)
{
	current = id;
}

void femur_correlation_make_up(void)
{
	static _Atomic uint64_t taken = FEMUR_OWN_CORRELATION;

	if (next % IDS_AT_A_TIME == 0)
		next = atomic_fetch_add(&taken, IDS_AT_A_TIME);
	current = next++;
}
