/*
 * AQL packets, and the steps of processing one that the normal and the strict packet processor
 * share.
 */
#ifndef SOFTGPU_QUEUE_PACKET_H
#define SOFTGPU_QUEUE_PACKET_H

#include <hsa/amd_hsa_queue.h>
#include <hsa/hsa.h>

#include "queue.h"

enum {
	VENDOR_PM4 = 1,
	VENDOR_BARRIER_VALUE = 2
};

union packet {
	struct {
		u16 header;
		u8 vendor_format;
		u8 body[53];
		hsa_signal_t completion_signal;
	};
	hsa_kernel_dispatch_packet_t dispatch;
	/* The OR barrier has the same layout. */
	hsa_barrier_and_packet_t barrier;
	struct {
		u64 header;
		hsa_signal_t signal;
		i64 value;
		i64 mask;
		u32 condition;
	} barrier_value;
	struct {
		u32 header;
		u32 jump;
		u32 address_low;
		u32 address_high;
	} pm4;
};
_Static_assert(sizeof(union packet) == 64, "an AQL packet has 64 bytes");

/* What the packet processor needs while it works on a queue. It is valid until vm_leave. */
struct aql_context {
	struct queue *queue;
	struct aql_state *aql;
	struct tlb *tlb;
	amd_queue_t *shared;
	union packet *ring;
	u64 slots;
};

INLINE hsa_packet_type_t packet_type(u16 header)
{
	return field(header, 7, 0);
}

INLINE bool packet_has_barrier_bit(u16 header)
{
	return flag(header, HSA_PACKET_HEADER_BARRIER);
}

INLINE hsa_fence_scope_t packet_acquires(u16 header)
{
	return header >> HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE & 3;
}

INLINE hsa_fence_scope_t packet_releases(u16 header)
{
	return header >> HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE & 3;
}

INLINE union packet *packet_slot(const struct aql_context *context, u64 id)
{
	return &context->ring[id & (context->slots - 1)];
}

INLINE void packet_publish_read_index(const struct aql_context *context)
{
	__atomic_store_n(&context->shared->read_dispatch_id, context->queue->read,
			 __ATOMIC_RELEASE);
}

/* These two functions return false if an access has faulted, which halts the queue. */
bool packet_open_queue(struct queue *queue, struct tlb *tlb, struct aql_context *out);
bool packet_load_signal(const struct aql_context *context, hsa_signal_t handle, i64 *value);

/* Returns the start timestamp for a packet, or 0 if the queue is not being profiled. */
u64 packet_start_ticks(const struct aql_context *context, const union packet *packet);

enum dispatch_plan {
	DISPATCH_RUNS,
	/* The dispatch counts as complete without running: see SOFTGPU_ENV_NO_EXEC. */
	DISPATCH_SKIPPED,
	DISPATCH_NEEDS_SCRATCH,
	/* The queue has halted. */
	DISPATCH_REFUSED,
};

/* Checks the dispatch at the read index, and describes it in `out` if it runs. */
enum dispatch_plan packet_plan_dispatch(const struct aql_context *context,
					const union packet *packet, struct launch *out);
/* Takes a dispatch that is over. If it has failed, halts the queue and notifies the program. */
bool packet_dispatch_succeeded(const struct aql_context *context, const struct dispatch *dispatch);

/* Asks ROCr for more scratch memory. The queue must stall while packet_awaits_runtime is true. */
void packet_ask_for_scratch(const struct aql_context *context, const struct launch *launch);
/* Scratch memory that is for one use must be returned after the dispatch, with the same stall. */
bool packet_must_return_scratch(const struct aql_context *context, const struct launch *launch);
void packet_return_scratch(const struct aql_context *context);
bool packet_awaits_runtime(const struct aql_context *context);

/* Tries to process a packet that is not a dispatch, and returns whether it is complete. */
bool packet_pass(const struct aql_context *context, const union packet *packet);

void packet_signal(const struct aql_context *context, hsa_signal_t completion, u64 start_ticks);

/* Logs a completed packet. This must happen before its signal, while its arguments are valid. */
void packet_record(const struct aql_context *context, const union packet *packet, u64 id);

#endif
