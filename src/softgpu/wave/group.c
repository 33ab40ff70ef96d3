#include "group.h"

#include <stdatomic.h>

#include "softgpu/driver/interpose.h"

/* A wave runs this many instructions before the next one does, for which it may be waiting. */
enum {
	QUANTUM = 2048
};

/* A group seems to be waiting if it polls at least once in so many instructions. */
enum {
	POLL_DISTANCE = 256
};

/* Threads add to the total in steps of at least this size, so that they seldom contend for it. */
enum {
	COUNTING_STEP = 1 << 14
};

static _Atomic u64 instructions;

EXPORT u64 femur_softgpu_instructions(void)
{
	return instructions;
}

static void count(struct interpreter *interpreter, u64 spent)
{
	interpreter->uncounted += spent;
	if (interpreter->uncounted < COUNTING_STEP)
		return;
	atomic_fetch_add_explicit(&instructions, interpreter->uncounted, memory_order_relaxed);
	interpreter->uncounted = 0;
}

void group_assign(struct group *group, const struct launch *launch, u64 index, u32 slot)
{
	group->launch = launch;
	group->index = index;
	group->slot = slot;
	group->wave_count = 0;
	group->backwards = group->follows = false;
	group->head_start = 0;
}

void group_assign_next(struct group *group)
{
	group_assign(group, group->launch, group->index + 1, group->slot);
	group->follows = true;
}

/* Returns false if a wave has faulted. */
static bool start_waves(struct group *group, struct interpreter *interpreter)
{
	struct placement *placement = &group->placement;
	const bool is_alike =
		group->follows && launch_place_next(group->launch, placement, group->index);

	if (!group->follows)
		*placement = launch_place(group->launch, group->index, group->slot);
	group->wave_count = placement->wave_count;
	group->barrier = (struct barrier){ .members = placement->wave_count };
	for (u32 i = 0; i < group->wave_count; i++) {
		if (is_alike) {
			launch_wave_again(group->launch, placement, &group->waves[i],
					  &group->starts[i]);
			continue;
		}
		group->waves[i].barrier = &group->barrier;
		group->waves[i].lds = group->lds;
		group->waves[i].stop = &group->stop;
		group->waves[i].tlb = &interpreter->tlb;
		launch_wave(group->launch, placement, i, &group->waves[i], &group->starts[i]);
		if (group->waves[i].state == WAVE_STOPPED)
			return false;
	}
	return true;
}

/*
 * Opens the barrier if every wave has come to it, and returns whether it did. A barrier waits only
 * for the waves that have not ended (the ISA, S_BARRIER).
 */
static bool try_barrier(struct group *group, u32 states)
{
	const bool all_came = !(states & ~(1u << WAVE_AT_BARRIER | 1u << WAVE_ENDED));
	struct barrier *barrier = &group->barrier;

	for (u32 i = 0; i < group->wave_count && !all_came; i++) {
		const enum wave_state state = group->waves[i].state;

		if (state != WAVE_AT_BARRIER && state != WAVE_ENDED && !flag(barrier->signalled, i))
			return false;
	}
	barrier->passed |= barrier->signalled;
	barrier->signalled = 0;
	for (u32 i = 0; i < group->wave_count; i++) {
		if (group->waves[i].state == WAVE_AT_BARRIER) {
			group->waves[i].state = WAVE_RUNNING;
			barrier->passed &= ~(1u << i);
		}
	}
	group->backwards = !group->backwards;
	return true;
}

/* Runs each wave for one quantum, and returns the set of their states as a bit mask. */
static u32 run_round(struct group *group, struct interpreter *interpreter, u64 *spent)
{
	const ptrdiff_t step = group->backwards ? -1 : 1;
	struct wave *wave = &group->waves[group->backwards ? group->wave_count - 1 : 0];
	u32 states = 0, instructions_run = 0;

	for (u32 left = group->wave_count; left && !flag(states, WAVE_STOPPED);
	     left--, wave += step) {
		if (wave->state != WAVE_AT_BARRIER && wave->state != WAVE_ENDED) {
			wave->state = WAVE_RUNNING;
			wave->tlb = &interpreter->tlb;
			instructions_run += hooks.run_wave
						    ? hooks.run_wave(interpreter, wave)
						    : code_run(&interpreter->code, wave, QUANTUM);
		}
		states |= 1u << wave->state;
	}
	*spent += instructions_run;
	count(interpreter, instructions_run);
	return states;
}

static bool seems_to_wait(struct group *group, u64 spent)
{
	u64 polls = 0;

	for (u32 i = 0; i < group->wave_count; i++) {
		polls += group->waves[i].polls;
		group->waves[i].polls = 0;
	}
	return polls * POLL_DISTANCE >= spent;
}

enum group_state group_run(struct group *group, struct interpreter *interpreter, u64 budget,
			   u64 *spent)
{
	code_refresh(&interpreter->code, group->launch->gpu, launch_wave_size(group->launch));
	*spent = 0;
	if (!group->wave_count && !start_waves(group, interpreter))
		return GROUP_STOPPED;

	while (*spent < budget) {
		u32 states = run_round(group, interpreter, spent);

		if (flag(states, WAVE_STOPPED))
			return GROUP_STOPPED;
		if ((flag(states, WAVE_AT_BARRIER) && try_barrier(group, states)) ||
		    flag(states, WAVE_RUNNING))
			continue;
		if (flag(states, WAVE_ASLEEP))
			return GROUP_ASLEEP;
		return flag(states, WAVE_AT_GWS) ? GROUP_WAITING : GROUP_DONE;
	}
	return seems_to_wait(group, *spent) ? GROUP_WAITING : GROUP_PREEMPTED;
}
