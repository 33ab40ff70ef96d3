/*
 * The checker of `femur check`, as the rest of the software GPU sees it. None of this may be called
 * unless machine.check is set. docs/reference/check.md explains what it finds.
 */
#ifndef SOFTGPU_CHECK_CHECK_H
#define SOFTGPU_CHECK_CHECK_H

#include "softgpu/queue/dispatch.h"

void check_start(void);
/*
 * munmap calls this. It returns true if the pages belong to a freed allocation, which the checker
 * has then unmapped itself while keeping their addresses reserved.
 */
bool check_keeps_addresses(u64 start, u64 size);

/* The GPU's workers call the rest. */

void check_begin_dispatch(struct dispatch *dispatch);
void check_enter_group(struct dispatch *dispatch, struct group *group,
		       struct interpreter *interpreter);
void check_end_dispatch(struct dispatch *dispatch);

/* These come before and after each copy by a copy engine. The first returns whether to make it. */
bool check_begin_copy(struct tlb *tlb, u64 to, u64 from, u64 size);
void check_end_copy(void);

#endif
