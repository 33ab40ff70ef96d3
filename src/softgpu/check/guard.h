/*
 * Checks the host's own accesses, by catching page faults. An access to device memory faults by
 * itself, because the GPU has a small BAR. A pinned or managed page is protected from when GPU work
 * has touched it until the host has waited for that work.
 */
#ifndef SOFTGPU_CHECK_GUARD_H
#define SOFTGPU_CHECK_GUARD_H

#include "region.h"

void guard_start(void);

/* These start and end the guarding of a pinned or managed allocation. */
void guard_prepare(struct region *region);
void guard_forget(struct region *region);

/*
 * The GPU reaches the pages by the same addresses as the host, so these two come before and after
 * whatever it does. `part_ends` says that one of the work's dispatches or DMA copies has ended.
 */
void guard_unprotect(void);
void guard_reprotect(struct work *work, bool part_ends);
/*
 * Records that the work with this id touches the bytes. It is called while the pages are
 * unprotected.
 */
void guard_note_access(struct region *region, u64 address, u64 size, u32 id, bool writes);

/*
 * Gives work that was just submitted some time to end. The host's next access then finds the pages
 * protected, instead of winning the race unnoticed.
 */
void guard_wait_for_work(const struct work *work);
/* Unprotects the pages of the work that the host has now waited for. */
void guard_after_host_wait(void);

#endif
