/*
 * The host's accesses. Device memory faults by itself, behind a small BAR. Pinned and managed pages
 * are protected from when work has touched them until the host waits for that work.
 */
#ifndef SOFTGPU_CHECK_GUARD_H
#define SOFTGPU_CHECK_GUARD_H

#include "region.h"

void guard_start(void);

void guard_prepare(struct region *region);
void guard_forget(struct region *region);

/* Around whatever the GPU does, for it reaches the pages by the same addresses as the host. */
void guard_lift(void);
void guard_restore(struct work *work, bool part_ends);
/* Between the two. */
void guard_note(struct region *region, u64 address, u64 size, u32 id, bool writes);

/* Gives work that was just submitted time to end, so that the host's next access comes later. */
void guard_let_run(const struct work *work);
/* After the host has waited for something. */
void guard_review(void);

#endif
