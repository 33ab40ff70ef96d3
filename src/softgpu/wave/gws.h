/* Global wave sync: counters on which the waves of a whole grid meet. */
#ifndef SOFTGPU_WAVE_GWS_H
#define SOFTGPU_WAVE_GWS_H

#include <stdatomic.h>

#include "inst.h"

enum {
	GWS_RESOURCES = 64
};

/* Each resource holds the arrivals that it still awaits, and above them how often it has opened. */
struct gws {
	_Atomic u64 resources[GWS_RESOURCES];
};

inst_handler gws_init;
inst_handler gws_barrier;

#endif
