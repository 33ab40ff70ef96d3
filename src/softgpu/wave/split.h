/* Instructions that do two things at once, as steps that do one each. */
#ifndef SOFTGPU_WAVE_SPLIT_H
#define SOFTGPU_WAVE_SPLIT_H

#include "inst.h"

enum {
	MOST_STEPS = 3
};

/* Takes what inst_decode gave. Returns the number of steps, which are to run in order. */
u32 inst_split(struct inst steps[static MOST_STEPS], u32 count);

#endif
