/* Fills new memory and registers with a pattern, so that code which counts on zeros fails. */
#ifndef SOFTGPU_STRICT_POISON_H
#define SOFTGPU_STRICT_POISON_H

#include "softgpu/wave/group.h"

struct buffer;

void strict_poison_buffer(struct buffer *buffer);
/* Fills the LDS and the registers of a workgroup that has not yet run. */
void poison_group(struct group *group);

#endif
