/* Global wave sync (GWS): counters through which all waves of a grid synchronise. */
#ifndef SOFTGPU_WAVE_GWS_H
#define SOFTGPU_WAVE_GWS_H

#include <stdatomic.h>

#include "inst.h"

enum {
	GWS_RESOURCES = 64
};

/*
 * A resource's low word counts the arrivals that are still missing. Its high word is the
 * generation: the number of times that the barrier has opened. For a semaphore, they are its value
 * and the number of times that all its waiters were released.
 */
struct gws {
	_Atomic u64 resources[GWS_RESOURCES];
};

inst_handler gws_init;
inst_handler gws_barrier;
inst_handler gws_post;
inst_handler gws_wait;

#endif
