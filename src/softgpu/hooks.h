/*
 * The points at which strict mode and the checker watch the rest of the software GPU. They are
 * built on top of it, so it calls them only through these tables.
 */
#ifndef SOFTGPU_HOOKS_H
#define SOFTGPU_HOOKS_H

#include "types.h"

struct buffer;
struct dispatch;
struct gpu;
struct group;
struct inst;
struct interpreter;
struct queue;
struct range;
struct task;
struct tlb;
struct transfer;
struct wave;

enum access {
	ACCESS_READ = 1,
	ACCESS_WRITE = 2,
	ACCESS_EXECUTE = 4
};

/* What an instruction asks of the caches. L1 stands for every cache between a wave and L2. */
enum cache_request {
	INVALIDATE_L1,
	INVALIDATE_L2,
	WRITE_BACK_L2,
	/* The other XCCs of the GPU are to see what this one has stored. The host need not. */
	WRITE_BACK_XCC,
};

/* Strict mode's hooks on memory accesses. A TLB points to them. */
struct strict_hooks {
	/* Returns the host pointer for an access that lies within the range. */
	void *(*translate)(struct tlb *tlb, const struct range *range, u64 address, u64 size,
			   enum access access);
	/*
	 * Replaces transfer_run, for lanes that lie within the range. Returns the lanes that it has
	 * handled, which include the first, or 0 to have the first lane handled byte by byte.
	 */
	u64 (*run_lanes)(const struct transfer *transfer, u64 lanes, const struct range *range);
	/* These lanes are about to access LDS beyond their group's allocation. */
	void (*lds_out_of_range)(const struct transfer *transfer, u64 lanes);
	void (*maintain_caches)(struct wave *wave, enum cache_request request);
};

/* The checker's hooks on instructions. A TLB points to them, and they run before strict mode's. */
struct checker_hooks {
	/*
	 * Returns the handler to run in place of inst->unchecked. If it returns a fast path, that
	 * calls none of the hooks below. The wave is the first to reach the instruction, at `pc`.
	 */
	void (*(*choose_handler)(struct inst *inst, const struct wave *wave,
				 u64 pc))(struct wave *wave, const struct inst *inst);
	/* Runs before each instruction of a wave that holds undefined values. */
	void (*track_undefined)(struct wave *wave, const struct inst *inst);
	/* Returns the lanes whose access is to be made. */
	u64 (*check_global)(const struct transfer *transfer, u64 lanes);
	/* Returns whether the scalar load is to be made. */
	bool (*check_scalar)(struct wave *wave, const struct inst *inst, u64 address, u32 bytes);
	void (*check_lds)(const struct transfer *transfer, u64 lanes);
	/* Like check_global. The addresses are offsets from the base, and are not yet swizzled. */
	u64 (*check_scratch)(const struct transfer *transfer, u64 lanes, u64 base);
};

/* The hooks on the driver and the queues. Each is NULL unless its mode is on. */
struct hooks {
	/* strict/strict.h describes these. */
	void (*poison_buffer)(struct buffer *buffer);
	void (*forget_pages)(const struct gpu *gpu, u64 start, u64 size);
	void (*destroy_queue)(struct queue *queue);
	bool (*advance)(struct interpreter *interpreter);
	bool (*poll_queue)(struct queue *queue, struct tlb *tlb);
	void (*enter_task)(struct task *task, struct group *group);
	void (*sdma_maintain_caches)(const struct gpu *gpu, bool writes_back, bool invalidates);
	void (*sdma_atomic)(const struct queue *queue, u64 address, i64 value);

	/* check/check.h describes these. */
	void (*begin_dispatch)(struct dispatch *dispatch);
	void (*enter_group)(struct dispatch *dispatch, struct group *group,
			    struct interpreter *interpreter);
	void (*end_dispatch)(struct dispatch *dispatch);
	bool (*begin_copy)(struct tlb *tlb, u64 to, u64 from, u64 size);
	void (*end_copy)(void);

	/* For debug/. The first replaces code_run, which then runs one instruction at a time. */
	u32 (*run_wave)(struct interpreter *interpreter, struct wave *wave);
	/* The checker calls these when a report names a thread, and once it has sent the report. */
	void (*report_thread)(u64 pc, const u32 block[3], const u32 thread[3]);
	void (*report_sent)(void);
};

/* It does not change once the driver is open. */
extern struct hooks hooks;

#endif
