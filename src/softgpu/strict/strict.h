/*
 * Strict mode, as the rest of the software GPU sees it. None of this may be called unless
 * machine.strict is set. docs/reference/strict.md explains the rules.
 */
#ifndef SOFTGPU_STRICT_STRICT_H
#define SOFTGPU_STRICT_STRICT_H

#include "softgpu/queue/queue.h"

struct buffer;

/* For the driver, on the program's threads. */

void strict_start(void);
void strict_poison_buffer(struct buffer *buffer);
/* The pages at this host address are about to go, and no TLB holds them. */
void strict_forget_pages(const struct gpu *gpu, u64 start, u64 size);
void strict_destroy_queue(struct queue *queue);

/* For the engine, of which there is only one. The last four are called from within the first. */

/* Gives every queue a turn and runs a slice of workgroups. Says whether any got anywhere. */
bool strict_advance(struct interpreter *core);
bool strict_take_turn(struct queue *queue, struct tlb *tlb);
void strict_enter_group(struct task *task, struct group *group);
void strict_maintain_caches(const struct gpu *gpu, bool writes_back, bool invalidates);
/* A copy engine is about to add to the word that is `value` now. */
void strict_note_atomic(const struct queue *queue, u64 address, i64 value);

#endif
