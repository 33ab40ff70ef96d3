/* What stands between a thread of the GPU and memory, in a mode that checks its accesses. */
#ifndef SOFTGPU_WATCHER_H
#define SOFTGPU_WATCHER_H

#include "types.h"

struct inst;
struct range;
struct tlb;
struct transfer;
struct wave;

enum access {
	ACCESS_READ = 1,
	ACCESS_WRITE = 2,
	ACCESS_EXECUTE = 4
};

/* What an instruction asks of the caches. The near ones are those before the GPU's L2. */
enum cache_request {
	INVALIDATE_NEAR_CACHES,
	INVALIDATE_L2,
	WRITE_BACK_L2,
};

struct watcher {
	/* Where to make an access that lies within the range. */
	void *(*reach)(struct tlb *tlb, const struct range *range, u64 address, u64 size,
		       enum access access);
	/*
	 * Stands in for transfer_run, for lanes that lie within the range. Returns those that it
	 * has served, with the first among them, or 0 to have the first served byte by byte.
	 */
	u64 (*run_lanes)(const struct transfer *transfer, u64 lanes, const struct range *range);
	/* These lanes are about to reach beyond their group's LDS. */
	void (*leave_lds)(const struct transfer *transfer, u64 lanes);
	void (*maintain_caches)(struct wave *wave, enum cache_request request);
};

/* The checker's hooks. They come before an access, and before the watcher's. */
struct inspector {
	/*
	 * What runs in place of a decoded instruction's handler, which is inst->unchecked. If that
	 * is a short cut, it calls none of these hooks.
	 */
	void (*(*choose_step)(const struct inst *inst))(struct wave *wave, const struct inst *inst);
	/* Comes before each instruction of a wave that is tainted. */
	void (*follow)(struct wave *wave, const struct inst *inst);
	/* Returns the lanes that go on. */
	u64 (*screen_global)(const struct transfer *transfer, u64 lanes);
	/* Says whether the load is made. */
	bool (*screen_scalar)(struct wave *wave, const struct inst *inst, u64 address, u32 bytes);
	void (*screen_lds)(const struct transfer *transfer, u64 lanes);
	/* Addresses are offsets from the base, not yet swizzled. Returns the lanes that go on. */
	u64 (*screen_stack)(const struct transfer *transfer, u64 lanes, u64 base);
};

#endif
