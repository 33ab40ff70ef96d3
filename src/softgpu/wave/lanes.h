/* The arithmetic of the vector ALU: a loop over all lanes for each VECTOR row in isa/. */
#ifndef SOFTGPU_WAVE_LANES_H
#define SOFTGPU_WAVE_LANES_H

#include "wave.h"

lanes_function *lanes_for(enum opcode_id id, bool clamp);

/* For a result in f16 only: slower, but it rounds and overflows as the wave's mode says. */
lanes_function *lanes_following_mode(enum opcode_id id);

#endif
