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

/* The most packets that are published at once. */
#define FEMUR_BATCH_PACKETS 4096

/* The functions down to femur_queue_lock need no lock. */

/* Ends one use of a queue that was acquired. What was submitted to it still runs. */
void femur_queue_release(struct femur_queue *queue);

FEMUR_API const struct femur_queue_traits *femur_queue_traits(const struct femur_queue *queue);
struct femur_device *femur_queue_device(const struct femur_queue *queue);
struct femur_queue_attachments *femur_queue_attachments(struct femur_queue *queue);
bool femur_queue_is_deferred(const struct femur_queue *queue);
/* ROCr's handle for a hardware queue. */
const hsa_queue_t *femur_queue_hsa(const struct femur_queue *queue);
/* Whether the queue may be waiting for the host, by what the host has seen so far. */
bool femur_queue_may_be_blocked(const struct femur_queue *queue);

/* The header of a kernel within a batch on that device. */
uint16_t femur_queue_batch_header(const struct femur_device *device, bool barrier);

/* The end of all that has been submitted to the queue. */
struct femur_sync_point femur_queue_tail(struct femur_queue *queue);
/* Whether the host has seen the point passed. The second function reads the queue's fences first.
 */
bool femur_sync_point_passed(struct femur_sync_point point);
bool femur_sync_point_poll(struct femur_sync_point point);
/* As femur_queue_fence_at, but this takes the lock. */
enum femur_status femur_sync_point_fence(struct femur_sync_point point,
					 struct femur_fence **out_fence);
/* Waits or only polls until the point has passed. Even a poll appends a fence if there is none. */
enum femur_status femur_sync_point_finish(struct femur_sync_point point, bool block);

/* The rest needs the queue's lock. Nobody waits for the GPU while holding it. */

void femur_queue_lock(struct femur_queue *queue);
void femur_queue_unlock(struct femur_queue *queue);

/*
 * Makes room for one packet and its arguments. From a hardware queue, FEMUR_NOT_READY means that a
 * ring is full. From a deferred queue, it means that the caller must unlock, pause and start again.
 */
enum femur_status femur_queue_make_room(struct femur_queue *queue, size_t kernarg_bytes);

/* The hardware queue that runs the queue's packets now, which may be the queue itself. */
struct femur_queue *femur_queue_hardware(const struct femur_queue *queue);

/* The position of the next packet. */
uint64_t femur_queue_position(const struct femur_queue *queue);
/* How many packets are known to fit. */
size_t femur_queue_room(const struct femur_queue *queue);
/* `bytes` is a multiple of FEMUR_KERNARG_STEP, for which room has been made. */
char *femur_queue_take_kernarg(struct femur_queue *queue, size_t bytes);

/*
 * These submit kernels. The caller fills in all of each packet but its completion signal. It
 * chooses the barrier bit of the header, and the queue chooses the fence scopes.
 */

/* If the packet carries a fence, `out_fence` may get a reference to it. Otherwise it is NULL. */
enum femur_status femur_queue_dispatch(struct femur_queue *queue,
				       hsa_kernel_dispatch_packet_t *packet, bool carries_fence,
				       struct femur_fence **out_fence);
/*
 * Submits from 1 to femur_queue_room packets, with one doorbell. Their headers come from
 * femur_queue_batch_header, so that most can be copied as they are. `wants_fence` says that the
 * caller is about to ask for a fence behind them.
 */
void femur_queue_dispatch_batch(struct femur_queue *queue,
				const hsa_kernel_dispatch_packet_t *packets, size_t count,
				bool wants_fence);

/* Appends a packet that only signals a fence. `out_fence` may be NULL, or gets a reference. */
enum femur_status femur_queue_append_fence(struct femur_queue *queue,
					   struct femur_fence **out_fence);
/* Returns a reference to a fence behind all packets, whose time is not before this call's. */
enum femur_status femur_queue_timed_fence(struct femur_queue *queue,
					  struct femur_fence **out_fence);
/* Appends a packet that stops the queue until `fence` is signaled. It may carry a fence itself. */
enum femur_status femur_queue_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					  bool carries_fence);
/*
 * Returns a reference to a fence at or after `position`, and appends one if there is none. It
 * returns NULL if the host has seen that position passed. It needs no room to have been made.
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
 * Says that the next packet, which must carry a fence, is one. The work before it gets a fence of
 * its own, so that waiting for that work never means waiting for the host.
 */
enum femur_status femur_queue_block(struct femur_queue *queue);
/* Whether such a packet is still to be passed. */
bool femur_queue_blocked(struct femur_queue *queue);

/*
 * A queue has one owner at a time, and only that may submit work: see set.h. Each change of owner
 * starts a new generation. No two queues ever have the same one.
 */
uint64_t femur_queue_generation(const struct femur_queue *queue);

/* The rest is for the files of this folder. */

uint64_t femur_new_generation(void);
void femur_queue_init(struct femur_queue *queue, struct femur_device *device);
/* Drops the references to the fences that the GPU has passed. */
void femur_queue_retire(struct femur_queue *queue);

#endif
