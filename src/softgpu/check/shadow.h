/* What the checker keeps beside a dispatch, a group and a wave, and the hooks that use it. */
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

struct inspection {
	struct work *work;
	/* The fewest grid barriers that a group ended after, and the most that one came to. */
	u32 fewest_passed, most_reached;
	struct culprit quitter, waiter;
};

/* Which of a wave's values are undefined. A register has one mark for all its lanes. */
struct undefined {
	u64 lanes[SHADOW_VECTORS];
	/* Scalar registers hold masks of lanes, so these are exact to the bit. */
	u32 bits[SHADOW_SCALARS];
	u16 vector_marks[SHADOW_VECTORS], scalar_marks[SHADOW_SCALARS];
	u16 scc_mark; /* 0 if it is defined. */
};

struct shadow {
	struct crew *crew;
	u32 index;
	/* The threads that came to its last barrier, and where that is, or 0. */
	u64 barrier_lanes, barrier_pc;
	/* For each dword of its scratch memory, a mark or 0. NULL until one is stored there. */
	u16 *stack;
	/* Zero until the wave is tainted. */
	struct undefined undefined;
};

/* A group's. */
struct crew {
	struct group *group;
	struct inspection *inspection;
	struct work *work;
	/* Other work that is known to come before, beyond the horizon. */
	u32 calm;
	/* A phase lasts from one barrier to the next. They count on from group to group. */
	u32 phase;
	/* A phase in which waves order themselves by other means. */
	u32 exempt_phase;
	/* Where waves are waiting, or 0. */
	u64 barrier_pc;
	u32 grid_barriers, waves_waiting, waves_ended;
	/* Whether it has done anything in this slice that another wave or the host could see. */
	bool active;
	u32 idle_slices;
	u64 idle_state;
	struct shadow waves[ARRAY_SIZE(((struct group *)0)->waves)];
	/* Whether all of its LDS is known to be defined, and whether this phase has written any. */
	bool lds_defined, lds_written;
	/* Most phases that read do not write, so their reads are stamped only once one does. */
	u32 deferred_count;
	struct deferred_read {
		u64 lanes;
		u32 stamp, pc, bytes;
		u16 address[LANES];
	} deferred[DEFERRED_READS];
	u16 marks[LDS_DWORDS];
	struct lds_cell {
		u32 stamp;
		u32 pc; /* Its lower half. */
	} writers[LDS_DWORDS], readers[LDS_DWORDS];
};

/* A lane of a wave, at the instruction that it is running or, for NULL, at its next. */
struct culprit shadow_culprit(const struct wave *wave, const struct inst *inst, u32 lane);

INLINE const char *access_name(const struct inst *inst)
{
	return has(inst, STORES) ? "a write" : has(inst, LOADS) ? "a read" : "an atomic";
}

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

/* The lanes that store an undefined value. */
INLINE u64 shadow_stored(const struct transfer *transfer)
{
	const struct wave *wave = transfer->wave;
	u64 lanes = 0;

	for (u32 i = 0; wave->tainted && i * sizeof(u32) < transfer->inst->opcode->bytes; i++)
		lanes |= wave->shadow->undefined.lanes[transfer->data + i];
	return lanes;
}

/* Of some bytes from an offset, those that lie in a dword, a bit each. */
INLINE u32 bytes_in_dword(u64 dword, u64 offset, u64 size)
{
	u64 start = dword * sizeof(u32);

	return (STAMP_BYTES << (offset > start ? offset - start : 0) &
		STAMP_BYTES >> (start + 4 > offset + size ? start + 4 - offset - size : 0));
}

/*
 * Moves marks as the instruction moves data, for lanes within memory that has marks from the
 * address `start` on. The region is NULL for LDS.
 */
void marks_move(const struct transfer *transfer, u64 lanes, u16 *marks, u64 start,
		const struct region *region);
void marks_store(u16 *cell, u16 mark, bool whole);
/* The lanes load an undefined value, which has that origin. */
void marks_originate(const struct transfer *transfer, u64 lanes, struct origin origin);

/* Follows undefined values through an instruction that is about to run. */
void taint_step(struct wave *wave, const struct inst *inst);
void taint_step_scalar(struct wave *wave, const struct inst *inst);
/* Reports, and defines, any bit of EXEC that is undefined. */
void taint_check_exec(struct wave *wave, const struct inst *inst);
void taint_use(const struct wave *wave, const struct inst *inst, u32 lane, u16 mark,
	       const char *use);

/* See struct inspector. */
u64 global_screen(const struct transfer *transfer, u64 lanes);
bool global_screen_scalar(struct wave *wave, const struct inst *inst, u64 address, u32 bytes);
void lds_screen(const struct transfer *transfer, u64 lanes);
u64 stack_screen(const struct transfer *transfer, u64 lanes, u64 base);

inst_handler *lds_choose_step(const struct inst *inst);
void lds_begin_group(struct crew *crew);
void lds_begin_phase(struct crew *crew);
/* For a load that goes straight to LDS. */
void lds_define(const struct wave *wave, const struct inst *inst);

void barrier_arrive(struct wave *wave, const struct inst *inst);
void barrier_arrive_in_grid(struct wave *wave, const struct inst *inst);
void barrier_end_wave(struct wave *wave, const struct inst *inst);
/* Between two slices of a group. */
void barrier_look_for_deadlock(struct crew *crew);

/* The lanes that are left out of a load get 0. */
void transfer_skip(const struct transfer *transfer, u64 lanes);

#endif
