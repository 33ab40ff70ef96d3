/*
 * Strict mode, as the rest of the software GPU sees it. None of this may be called unless
 * machine.strict is set. docs/reference/strict.md explains the rules.
 */
#ifndef SOFTGPU_STRICT_STRICT_H
#define SOFTGPU_STRICT_STRICT_H

#include "access.h"
#include "poison.h"
#include "softgpu/queue/queue.h"

/* The driver calls these four on the program's threads. */

void strict_start(void);
/* poison.h has strict_poison_buffer. */
/* The pages at this host address are about to be unmapped. No TLB refers to them any more. */
void strict_forget_pages(const struct gpu *gpu, u64 start, u64 size);
void strict_destroy_queue(struct queue *queue);

/*
 * The GPU's worker calls the rest. Strict mode has only one worker, and the last four functions are
 * called from within strict_advance.
 */

/* Polls every queue, and runs workgroups for one time slice. Returns whether it made progress. */
bool strict_advance(struct interpreter *interpreter);
bool strict_poll_queue(struct queue *queue, struct tlb *tlb);
/* access.h has strict_enter_group. */
void strict_maintain_caches(const struct gpu *gpu, bool writes_back, bool invalidates);
/* A copy engine is about to do an atomic addition to a word that now holds `value`. */
void strict_note_atomic(const struct queue *queue, u64 address, i64 value);

#endif
