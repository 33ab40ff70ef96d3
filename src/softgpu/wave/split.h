/* Splits an instruction that does two operations into micro-operations that do one each. */
#ifndef SOFTGPU_WAVE_SPLIT_H
#define SOFTGPU_WAVE_SPLIT_H

#include "inst.h"

enum {
	MAX_MICRO_OPS = 3
};

/* Takes the output of inst_decode. Returns the number of micro-operations, which run in order. */
u32 inst_split(struct inst steps[static MAX_MICRO_OPS], u32 count);

#endif
