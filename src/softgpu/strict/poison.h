/* Memory and registers that nothing has written hold a pattern, and not zeros. */
#ifndef SOFTGPU_STRICT_POISON_H
#define SOFTGPU_STRICT_POISON_H

#include "softgpu/wave/group.h"

/* For a group that has not yet run. */
void poison_group(struct group *group);

#endif
