/*
 * Finds accesses of the host to memory that GPU work has used, before the host has waited for that
 * work. Nothing here stops the host or changes what it sees. The evidence is collected afterwards:
 * a checksum shows a write, and the page tables show a read.
 */
#ifndef SOFTGPU_CHECK_HOST_ACCESS_H
#define SOFTGPU_CHECK_HOST_ACCESS_H

#include "region.h"

void host_access_start(void);

/* These start and end the watch on a region of the host's memory. */
void host_watch(struct region *region);
void host_unwatch(struct region *region);
bool host_watches_any(void);

/*
 * These two come before and after whatever the GPU does. `part_ends` says that one of the work's
 * dispatches or DMA copies has ended.
 */
void host_begin_gpu_work(void);
void host_end_gpu_work(struct work *work, bool part_ends);
/* The work is about to touch those bytes of a watched region. */
void host_note_access(struct region *region, u64 address, u64 size, const struct work *work);
/* The GPU is about to touch memory without saying where. */
void host_forget_accesses(void);

/*
 * Gives work that was just submitted some time to end. The host's next access then leaves evidence,
 * instead of winning the race unnoticed.
 */
void host_let_work_end(const struct work *work);
/* These two surround a change of the host's clock, and report what the host did before it. */
void host_begin_wait(void);
void host_end_wait(void);
/* Reports what the host has done since work that it has never waited for. */
void host_finish(void);

#endif
