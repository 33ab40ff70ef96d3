/*
 * The shadow state that the checker keeps for each dispatch, workgroup and wave, and the checks
 * that use it.
 */
#ifndef SOFTGPU_CHECK_SHADOW_H
#define SOFTGPU_CHECK_SHADOW_H

#include "cell.h"
#include "notes.h"
#include "origin.h"
#include "softgpu/wave/group.h"
#include "softgpu/wave/transfer.h"

enum {
	LDS_DWORDS = MAX_LDS_SIZE / sizeof(u32),
	DEFERRED_READS = 2048,
	MOST_IN_FLIGHT = 64,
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
	/* race.c explains the rest. "Elsewhere" is memory that has no cells, and a grid's barrier.
	 */
	u64 first_record;
	atomic_bool has_atomics;
	_Atomic u32 time_elsewhere, times_of_atomics[256];
};

/* The operations of a wave that no wait has covered yet. */
struct scoreboard {
	/* For each register, the number of those that will write it. */
	u8 loads_into[ALL_REGISTERS + sizeof(u32)];
	/* How many have been counted since the oldest such store, itself included. */
	u32 since_store;
	struct in_flight {
		u32 issued, retired;
		struct load {
			u64 lanes;
			u32 pc;
			struct registers result;
		} loads[MOST_IN_FLIGHT];
	} queues[COUNTER_STORES];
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
	/* A cache of the numbers of the wave's records in race.c, by the instruction's address. */
	u64 records[32];
	/* The flag that the wave's last access to global memory read, and how often in a row. */
	const u64 *polled;
	u32 polls;
	struct scoreboard scoreboard;
	/* This is all zeros until wave->tainted is set. */
	struct undefined undefined;
};

/* The shadow state of a workgroup. */
struct group_shadow {
	struct group *group;
	struct dispatch_shadow *dispatch_shadow;
	struct work *work;
	/* race.c explains this. The last two are the numbers that its next record then had. */
	struct group_order {
		u32 time, seen;
		bool fenced;
		u32 first_record, first_of_phase;
	} order;
	/* What race_finish has to do once the running instruction has made its access. */
	atomic_bool *storing;
	bool read_flag_elsewhere;
	u32 flag_run_count;
	struct flag_run {
		const u64 *cells;
		u32 count;
		/* True if the host or another process may have set the flags. */
		bool from_outside;
	} flag_runs[LANES];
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
	/* When waves first waited at different barriers: where, and how many had ended by then. */
	struct {
		struct location location;
		u64 other_pc;
		u32 waves_ended;
	} mismatch;
	/* True if, in this time slice, the workgroup has done anything but compute and read LDS. */
	bool active;
	u32 idle_slices;
	u64 idle_state;
	struct shadow waves[ARRAY_SIZE(((struct group *)0)->waves)];
	/*
	 * Whether all of the LDS is known to be defined, and whether this phase has written to it.
	 */
	bool lds_defined, lds_written;
	/* The lanes of the running store that race with another wave's, and one such other store.
	 */
	u64 overwriting;
	u32 overwritten_pc;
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

/* The access that one instruction or one DMA copy makes to one region. */
struct checked_access {
	struct region *region;
	struct work *work;
	bool writes;
	const char *name;
	u64 bytes;
	/* These are NULL for a copy engine's access. `transfer` is NULL for a scalar load too. */
	struct wave *wave;
	const struct inst *inst;
	const struct transfer *transfer;
	/* The first of a run of lanes with consecutive addresses, and its address. */
	u32 lane;
	u64 address;
	const struct range *range;

	/* The rest belongs to race.c: the cell to leave, and the last two that were in order. */
	u64 cell, harmless[2];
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

/*
 * Returns whether the instruction may be a compiler's way to update one or two bytes atomically,
 * which is to update the whole aligned dword and leave its other bytes as they are.
 */
INLINE bool may_be_widened(const struct inst *inst)
{
	return inst->opcode->bytes == sizeof(u32) &&
	       (inst->notes.traits & (NOTE_GUESSES | NOTE_FLAG)
			? has(inst, LOADS)
			: inst->opcode->kind == KIND_ATOMIC &&
				  (has(inst, TWO_DATA) || strstr(inst->name, "or") ||
				   strstr(inst->name, "_and") || strstr(inst->name, "_pk_")));
}

INLINE u8 stored_byte(const struct transfer *transfer, u32 lane, u32 index)
{
	return transfer->wave->v[transfer->data + index / 4][lane] >>
	       (8 * (index % 4) + (has(transfer->inst, HIGH_HALF) ? 16 : 0));
}

/* Returns a bit for each byte of the dword that lies within `size` bytes from `offset`. */
INLINE u32 bytes_in_dword(u64 dword, u64 offset, u64 size)
{
	u64 start = dword * sizeof(u32);

	return (ALL_BYTES << (offset > start ? offset - start : 0) &
		ALL_BYTES >> (start + 4 > offset + size ? start + 4 - offset - size : 0));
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

/* Such a shift may only be packing the members of a struct, some of which are padding. */
INLINE bool shifts_whole_bytes(const struct operand *distance)
{
	return distance->kind == OPERAND_CONSTANT && distance->constant % 8 == 0;
}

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

/* Reports a fault of an access. `conflicting` is NULL, or other work that has `verb` the memory. */
void global_report(const struct checked_access *checked, const char *kind, u64 address,
		   const struct work *conflicting, const char *verb);
/* Checks lanes that lie within a region of the kernels' heap. */
void slab_check(const struct transfer *transfer, u64 lanes, struct region *region, u64 to_host);

/* Prepares for the next two functions, once the region and the range are known. */
void race_begin(struct checked_access *checked);
/* Checks and records an access to a run of bytes. */
void race_check(struct checked_access *checked, u64 size);
/* Looks for lanes of a store that overwrite each other. It comes before race_check. */
void race_compare_lanes(struct checked_access *checked, u64 lanes);
/* Stands for all of those where the memory has no cells. */
void race_check_unknown(struct checked_access *checked);

void race_begin_dispatch(struct dispatch_shadow *dispatch_shadow);
void race_begin_group(struct group_shadow *group_shadow);
/* Comes after each memory instruction. */
void race_finish(struct group_shadow *group_shadow);
/* Says that stores of the workgroup are complete. The four functions after it do so too. */
void race_advance_time(struct group_shadow *group_shadow);
void race_pass_barrier(struct group_shadow *group_shadow);
void race_fence(struct group_shadow *group_shadow);
void race_arrive_in_grid(struct group_shadow *group_shadow);
/* The waves synchronize in a way that is not followed, so none of them races until the barrier. */
void race_exempt_phase(struct group_shadow *group_shadow);
void race_leave_grid_barrier(struct group_shadow *group_shadow);

/* The lanes of a store that have the address of an earlier lane, and those with another value. */
struct collisions {
	u64 repeating, differing;
};

/* Returns whether any lane repeats an address. */
bool lanes_collide(const struct transfer *transfer, u64 lanes, struct collisions *out);
/* Here and below, adding `to_host` to an address gives a pointer. */
bool lane_changes_nothing(const struct transfer *transfer, u32 lane, u64 to_host);
/*
 * Reports a repeating lane whose value comes from the wave's read of the same address, and returns
 * whether it is one. `read_pc` is 0 if the wave has made no such read. The region is NULL for LDS.
 */
bool lanes_report_lost_update(const struct transfer *transfer, u32 lane, u64 read_pc, u64 to_host,
			      const struct region *region);

void waits_begin_wave(struct scoreboard *board);
/* Enters an instruction that takes a place in a counter. */
void waits_issue(const struct wave *wave, const struct inst *inst);
inst_handler waits_wait;
void waits_report(const struct wave *wave, const struct inst *inst);

/* Reports an operand of the instruction that a load has yet to fill. */
INLINE void waits_check(const struct wave *wave, const struct inst *inst)
{
	u32 early = 0;

#pragma GCC unroll 5
	for (size_t i = 0; i < ARRAY_SIZE(inst->notes.registers); i++) {
		u32 loads;

		memcpy(&loads, &wave->shadow->scoreboard.loads_into[inst->notes.registers[i]],
		       sizeof(loads));
		early |= loads & inst->notes.masks[i];
	}
	if (__builtin_expect(early, false))
		waits_report(wave, inst);
}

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
