/*
 * The shadow state that the checker keeps for each dispatch, workgroup and wave, and the checks
 * that use it.
 */
#ifndef SOFTGPU_CHECK_SHADOW_H
#define SOFTGPU_CHECK_SHADOW_H

#include "origin.h"
#include "softgpu/wave/group.h"
#include "softgpu/wave/transfer.h"

enum {
	LDS_DWORDS = MAX_LDS_SIZE / sizeof(u32),
	DEFERRED_READS = 2048,
	SHADOW_VECTORS = ARRAY_SIZE(((struct wave *)0)->v),
	SHADOW_SCALARS = ARRAY_SIZE(((struct wave *)0)->s)
};

struct dispatch_shadow {
	struct work *work;
	/*
	 * The fewest grid barriers that a workgroup had passed when it ended, and the most that any
	 * has reached. The two locations are those of the workgroups that set these records.
	 */
	u32 fewest_passed, most_reached;
	struct location ended_at, waiting_at;
};

/*
 * Says which of a wave's values are undefined. A vector register has a bit for each lane, but only
 * one mark (see origin.h) for all of them.
 */
struct undefined {
	u64 lanes[SHADOW_VECTORS];
	/* Scalar registers may hold masks of lanes, so they are tracked bit by bit. */
	u32 bits[SHADOW_SCALARS];
	u16 vector_marks[SHADOW_VECTORS], scalar_marks[SHADOW_SCALARS];
	/* This is 0 if SCC is defined. */
	u16 scc_mark;
};

/* The shadow state of a wave. */
struct shadow {
	struct group_shadow *group_shadow;
	u32 index;
	/* The lanes that arrived at the wave's last barrier, and that barrier's address, or 0. */
	u64 barrier_lanes, barrier_pc;
	/*
	 * A mark for each dword of the wave's scratch memory, or 0 if the dword is defined. This is
	 * NULL until an undefined value is stored there.
	 */
	u16 *stack;
	/* This is all zeros until wave->tainted is set. */
	struct undefined undefined;
};

/* The shadow state of a workgroup. */
struct group_shadow {
	struct group *group;
	struct dispatch_shadow *dispatch_shadow;
	struct work *work;
	/*
	 * The id of the other work that was last compared with this one. It saves repeating the
	 * comparison.
	 */
	u32 last_compared;
	/*
	 * A phase lasts from one barrier to the next. The count goes on when the struct is reused
	 * for another workgroup, so that old stamps need not be cleared.
	 */
	u32 phase;
	/* A phase that is not checked for races, because its waves synchronize by other means. */
	u32 exempt_phase;
	/* The address of the barrier at which waves are waiting, or 0. */
	u64 barrier_pc;
	u32 grid_barriers, waves_waiting, waves_ended;
	/* True if, in this time slice, the workgroup has done anything but compute and read LDS. */
	bool active;
	u32 idle_slices;
	u64 idle_state;
	struct shadow waves[ARRAY_SIZE(((struct group *)0)->waves)];
	/*
	 * Whether all of the LDS is known to be defined, and whether this phase has written to it.
	 */
	bool lds_defined, lds_written;
	/*
	 * Most phases that read LDS do not write it. So reads are only logged here, and are stamped
	 * into `readers` if the phase does write.
	 */
	u32 deferred_count;
	struct deferred_read {
		u64 lanes;
		u32 stamp, pc, bytes;
		u32 address[LANES];
	} deferred[DEFERRED_READS];
	/* The last three arrays have an entry for each dword of LDS. lds.c explains the stamps. */
	u16 marks[LDS_DWORDS];
	struct lds_cell {
		u32 stamp;
		/* The lower 32 bits of the instruction's address. */
		u32 pc;
	} writers[LDS_DWORDS], readers[LDS_DWORDS];
};

/*
 * Returns the location of a lane at the instruction that it is running, or at its next if `inst` is
 * NULL.
 */
struct location shadow_location(const struct wave *wave, const struct inst *inst, u32 lane);

INLINE const char *access_name(const struct inst *inst)
{
	return has(inst, STORES) ? "a write" : has(inst, LOADS) ? "a read" : "an atomic";
}

/* Marks some lanes of a vector register as undefined. */
INLINE void shadow_taint(struct wave *wave, u32 reg, u64 lanes, u16 mark)
{
	if (!lanes || mark == MARK_DEFINED)
		return;
	wave->tainted = true;
	wave->shadow->undefined.lanes[reg] |= lanes;
	wave->shadow->undefined.vector_marks[reg] = mark;
}

INLINE u16 shadow_mark(const struct shadow *shadow, u32 reg, u32 lane)
{
	return flag(shadow->undefined.lanes[reg], lane) ? shadow->undefined.vector_marks[reg]
							: MARK_DEFINED;
}

/* Returns the lanes that store an undefined value. */
INLINE u64 shadow_stored(const struct transfer *transfer)
{
	const struct wave *wave = transfer->wave;
	u64 lanes = 0;

	for (u32 i = 0; wave->tainted && i * sizeof(u32) < transfer->inst->opcode->bytes; i++)
		lanes |= wave->shadow->undefined.lanes[transfer->data + i];
	return lanes;
}

/* Returns a bit for each byte of the dword that lies within `size` bytes from `offset`. */
INLINE u32 bytes_in_dword(u64 dword, u64 offset, u64 size)
{
	u64 start = dword * sizeof(u32);

	return (STAMP_BYTES << (offset > start ? offset - start : 0) &
		STAMP_BYTES >> (start + 4 > offset + size ? start + 4 - offset - size : 0));
}

/*
 * Moves marks between registers and memory, as the instruction moves data. `marks` covers the
 * memory from the address `start` on. The region is NULL for LDS.
 */
void marks_move(const struct transfer *transfer, u64 lanes, u16 *marks, u64 start,
		const struct region *region);
/* Stores a mark for one dword. `whole` says that all four of its bytes are written. */
void marks_store(u16 *cell, u16 mark, bool whole);
/* Marks what these lanes load as undefined, with that origin. */
void marks_load_undefined(const struct transfer *transfer, u64 lanes, struct origin origin);

/* Follows undefined values through an instruction that is about to run. */
void taint_step(struct wave *wave, const struct inst *inst);
void taint_step_scalar(struct wave *wave, const struct inst *inst);
/* Reports an undefined bit in EXEC, and from then on treats EXEC as defined. */
void taint_check_exec(struct wave *wave, const struct inst *inst);
/* Reports that a lane uses an undefined value in a way that matters. */
void taint_use(const struct wave *wave, const struct inst *inst, u32 lane, u16 mark,
	       const char *use);

/* struct checker_hooks describes these four. */
u64 global_check(const struct transfer *transfer, u64 lanes);
bool global_check_scalar(struct wave *wave, const struct inst *inst, u64 address, u32 bytes);
void lds_check(const struct transfer *transfer, u64 lanes);
u64 stack_check(const struct transfer *transfer, u64 lanes, u64 base);

inst_handler *lds_choose_handler(const struct inst *inst);
void lds_begin_group(struct group_shadow *group_shadow);
void lds_begin_phase(struct group_shadow *group_shadow);
/* Marks as defined the dwords that a load writes straight into LDS. */
void lds_define(const struct wave *wave, const struct inst *inst);

void barrier_arrive(struct wave *wave, const struct inst *inst);
void barrier_arrive_in_grid(struct wave *wave, const struct inst *inst);
void barrier_end_wave(struct wave *wave, const struct inst *inst);
/* This is called between two time slices of a workgroup. */
void barrier_look_for_deadlock(struct group_shadow *group_shadow);

/* Gives 0 to the lanes whose load is not made. */
void transfer_skip(const struct transfer *transfer, u64 lanes);

#endif
