/*
 * What the debugger knows of each wave, which gdb shows as a thread. Only the one worker calls
 * these functions, except for thread_end_dispatch.
 */
#ifndef SOFTGPU_DEBUG_THREAD_H
#define SOFTGPU_DEBUG_THREAD_H

#include "softgpu/queue/dispatch.h"
#include "wire.h"

struct thread {
	u32 id;
	struct wave *wave;
	struct thread_group *group;
	/* The lane in focus. */
	u32 lane;
	/* EXEC, apart from the times when the compiler enables all lanes to spill registers. */
	u64 active;
	bool spills;
	/* While an instruction runs, its address, and otherwise 0. */
	u64 running_at;
	/* True if it has stopped before its next instruction already. */
	bool has_stopped;
	/* The generation of the control block in which it last ran an instruction. */
	u32 generation;
	struct debug_call *calls;
	u32 call_depth, call_room;
};

/* Like a struct group, to which it belongs, it is reused and never freed. */
struct thread_group {
	const struct group *group;
	/* NULL unless the group's waves have started, and its dispatch is not over. */
	const struct dispatch *_Atomic dispatch;
	struct launch launch;
	struct placement placement;
	bool code_is_known;
	struct thread threads[MAX_GROUP_SIZE / 32];
	struct thread_group *next;
};

struct thread_group *thread_group_of(const struct group *group);
/* Makes a thread for each wave of a group that has just started. */
void thread_group_start(struct thread_group *threads, struct dispatch *dispatch, u32 first_id);
void thread_end_dispatch(const struct dispatch *dispatch);

bool thread_is_live(const struct thread *thread);
/* Returns the live thread with the least id that is at least this one, or NULL. */
struct thread *thread_from(u32 id);
/* Returns the lane in which a thread of the grid runs, or -1 if it is in another wave. */
int thread_lane_of(const struct thread *thread, const u32 block[3], const u32 item[3]);

/* Runs one instruction, and keeps track of calls and active lanes. It leaves running_at set. */
void thread_step(struct thread *thread, struct interpreter *interpreter);

void thread_describe(const struct thread *thread, struct debug_wave *out);
/* Reads or writes a byte of one of the wave's spaces. Returns false if there is no such byte. */
bool thread_access(const struct thread *thread, struct tlb *tlb, enum debug_space space,
		   u64 address, u8 *byte, enum access access);

#endif
