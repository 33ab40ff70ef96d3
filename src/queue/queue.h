/*
 * A queue is a ring of AQL packets that run in order, a ring of kernel arguments, and what the host
 * knows of its progress. A hardware queue is read by the GPU. A deferred queue keeps its packets on
 * the host for a while: see deferred.h.
 *
 * A position is a count of packets. Ordinary kernels signal nothing, so the host learns of progress
 * only from fences. Every fence has the barrier bit, and so stands for all packets before it.
 */
#ifndef FEMUR_QUEUE_QUEUE_H
#define FEMUR_QUEUE_QUEUE_H

#include "queue/fence.h"
#include "queue/kernarg.h"
#include "queue/traits.h"

#define FEMUR_QUEUE_PACKETS 4096

/* The functions down to femur_queue_lock need no lock. */

/* Ends one use of a queue that was acquired. What was submitted to it still runs. */
void femur_queue_release(struct femur_queue *queue);

FEMUR_API const struct femur_queue_traits *femur_queue_traits(const struct femur_queue *queue);
struct femur_device *femur_queue_device(const struct femur_queue *queue);
struct femur_sync_list_entry *femur_queue_list_entry(struct femur_queue *queue);
/* The hardware queue that runs the queue's packets, which may be the queue itself. */
struct femur_queue *femur_queue_hardware(const struct femur_queue *queue);
/* That hardware queue's index, which is below FEMUR_MAX_QUEUES, and ROCr's handle for it. */
unsigned femur_queue_index(const struct femur_queue *queue);
const hsa_queue_t *femur_queue_hsa(const struct femur_queue *queue);
/* Whether the queue may be waiting for the host, by what the host has seen so far. */
bool femur_queue_may_be_blocked(const struct femur_queue *queue);

/* Between these two, no deferred queue puts packets between the caller's in the hardware queue. */
void femur_queue_begin_sequence(struct femur_queue *queue);
void femur_queue_end_sequence(struct femur_queue *queue);

/* The end of all that has been submitted to the queue. */
struct femur_sync_point femur_queue_tail(struct femur_queue *queue);
/* Whether the host has seen the point passed. The second function reads the queue's fences first.
 */
bool femur_sync_point_passed(struct femur_sync_point point);
bool femur_sync_point_poll(struct femur_sync_point point);
/*
 * As femur_queue_fence_at, but this takes the lock. If a new fence has no room in the ring, it
 * waits for that or returns FEMUR_NOT_READY, as `block` says.
 */
enum femur_status femur_sync_point_fence(struct femur_sync_point point, bool block,
					 struct femur_fence **out_fence);
/* Waits or only polls until the point has passed. Even a poll appends a fence if there is none. */
enum femur_status femur_sync_point_finish(struct femur_sync_point point, bool block);

/* The rest needs the queue's lock. Nobody waits for the GPU while holding it. */

void femur_queue_lock(struct femur_queue *queue);
void femur_queue_unlock(struct femur_queue *queue);

/*
 * Makes room for one packet and its arguments. FEMUR_NOT_READY means that the caller must unlock,
 * pause and start again; in that case the lock may have been dropped for a while.
 */
enum femur_status femur_queue_make_room(struct femur_queue *queue, size_t kernarg_bytes);
/* Takes the lock and makes room for one packet. On failure, the lock is not held. */
enum femur_status femur_queue_try_begin(struct femur_queue *queue);

/* The position of the next packet. */
uint64_t femur_queue_position(const struct femur_queue *queue);
/* How many packets are known to fit. */
size_t femur_queue_room(const struct femur_queue *queue);
/* `bytes` is a multiple of FEMUR_KERNARG_STEP, for which room has been made. */
char *femur_queue_take_kernarg(struct femur_queue *queue, size_t bytes);

/*
 * These submit kernels. The caller fills in all of each packet but its completion signal and its
 * header, which has only the barrier bit, set or clear. The queue chooses the fence scopes.
 */

/* Unless `out_fence` is NULL, the packet carries a fence, which is valid until the queue is
 * unlocked. */
enum femur_status femur_queue_dispatch(struct femur_queue *queue,
				       hsa_kernel_dispatch_packet_t *packet,
				       struct femur_fence **out_fence);
/* Submits from 1 to femur_queue_room packets, with one doorbell. */
void femur_queue_dispatch_batch(struct femur_queue *queue,
				const hsa_kernel_dispatch_packet_t *packets, size_t count);

/* Appends a packet that only signals a fence. `out_fence` may be NULL, or gets a reference. */
enum femur_status femur_queue_append_fence(struct femur_queue *queue,
					   struct femur_fence **out_fence);
/* Appends a packet that stops the queue until `fence` is signaled. It may carry a fence itself. */
enum femur_status femur_queue_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					  bool carries_fence);
/*
 * Returns a reference to a fence at or after `position`, and appends one if there is none. It
 * returns NULL if the host has seen that position passed.
 */
enum femur_status femur_queue_fence_at(struct femur_queue *queue, uint64_t position,
				       struct femur_fence **out_fence);

/* Makes the next kernel acquire at system scope, because the host rewrote something that it reads.
 */
void femur_queue_acquire_system(struct femur_queue *queue);
/* The same for a queue that has waited for foreign writes. Its next fence acquires them too. */
void femur_queue_expect_foreign_writes(struct femur_queue *queue);

/* Whether work at `position` comes after the point, by this queue's order or by one of its waits.
 */
bool femur_queue_follows(const struct femur_queue *queue, uint64_t position,
			 struct femur_sync_point point);

/* Whether the next packet, a barrier or else a kernel, may be one that waits for the host. */
bool femur_queue_may_block(struct femur_queue *queue, bool by_kernel);
/*
 * Says that the next packet, which must carry a fence, waits for the host. The work before it gets
 * a fence of its own, for which there is always room, so that waiting for that work never means
 * waiting for the host.
 */
enum femur_status femur_queue_block(struct femur_queue *queue);
/* Whether such a packet is still to be passed. */
bool femur_queue_blocked(struct femur_queue *queue);

/*
 * A queue gets a new generation whenever the streams that are bound to it should consider leaving.
 * No two queues ever have the same one.
 */
uint64_t femur_queue_generation(const struct femur_queue *queue);
uint64_t femur_new_generation(void);
/* Whether a stream whose work ends at `tail` would be better off on another queue. */
bool femur_queue_should_leave(struct femur_queue *queue, uint64_t tail);

/* These two are for the implementations of queues. */
void femur_queue_init(struct femur_queue *queue, struct femur_device *device);
/* Drops the references to the fences that the GPU has passed. */
void femur_queue_retire(struct femur_queue *queue);

#endif
