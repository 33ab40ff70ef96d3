/*
 * Finds barriers that cannot complete, or that complete only because the hardware counts waves and
 * not threads. A barrier does not wait for threads that have returned, which programs rely on.
 */
#include <pthread.h>

#include "shadow.h"

static const char kind[] = "barrier";

/* Guards the counts of grid barriers in every dispatch_shadow. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void report_other_barrier(const struct location *location, const char *problem, u64 other_pc)
{
	if (!report_begin(kind, location))
		return;
	report_text("%s", problem);
	report_location(location);
	report_text("\n  the other barrier is at ");
	report_pc(other_pc);
	report_end();
}

/*
 * The hardware has one barrier, whichever instruction waits at it, and assembly code makes use of
 * that. So different instructions are a fault only if some waves then pass fewer barriers.
 */
static void release_if_all_arrived(struct group_shadow *group_shadow)
{
	if (!group_shadow->waves_waiting ||
	    group_shadow->waves_waiting + group_shadow->waves_ended <
		    group_shadow->group->wave_count)
		return;
	if (group_shadow->mismatch.other_pc &&
	    group_shadow->waves_ended > group_shadow->mismatch.waves_ended)
		report_other_barrier(&group_shadow->mismatch.location,
				     "threads of one block wait at different barriers",
				     group_shadow->mismatch.other_pc);
	race_pass_barrier(group_shadow);
	group_shadow->waves_waiting = 0;
	group_shadow->barrier_pc = 0;
	lds_begin_phase(group_shadow);
}

void barrier_arrive(struct wave *wave, const struct inst *inst)
{
	struct shadow *shadow = wave->shadow;
	struct group_shadow *group_shadow = shadow->group_shadow;
	const u64 pc = wave->pc - inst->size, exec = wave_exec(wave);
	/*
	 * OpenMP regions are not checked, because their main thread and workers meet at different
	 * barriers.
	 */
	const bool checked = exec && !group_shadow->work->construct_begin;

	if (checked && shadow->barrier_pc && exec & ~shadow->barrier_lanes) {
		const struct location location =
			shadow_location(wave, inst, __builtin_ctzll(exec & ~shadow->barrier_lanes));

		report_other_barrier(&location,
				     "a thread comes to a barrier, and has missed the one before",
				     shadow->barrier_pc);
	} else if (checked && group_shadow->barrier_pc && group_shadow->barrier_pc != pc &&
		   !group_shadow->mismatch.other_pc) {
		group_shadow->mismatch.location =
			shadow_location(wave, inst, __builtin_ctzll(exec));
		group_shadow->mismatch.other_pc = group_shadow->barrier_pc;
		group_shadow->mismatch.waves_ended = group_shadow->waves_ended;
	}
	if (exec) {
		group_shadow->barrier_pc = shadow->barrier_pc = pc;
		shadow->barrier_lanes = exec;
	}
	group_shadow->waves_waiting++;
	group_shadow->active = true;
	release_if_all_arrived(group_shadow);
}

/*
 * Reports a workgroup that waits at a grid barrier for one that has ended. The caller holds the
 * lock.
 */
static void compare_groups(const struct dispatch_shadow *dispatch_shadow)
{
	if (dispatch_shadow->most_reached <= dispatch_shadow->fewest_passed ||
	    !report_begin(kind, &dispatch_shadow->waiting_at))
		return;
	report_text("a barrier of the whole grid waits for a block that has ended");
	report_location(&dispatch_shadow->waiting_at);
	report_text("\n  that block ended");
	report_location(&dispatch_shadow->ended_at);
	report_end_program();
}

void barrier_arrive_in_grid(struct wave *wave, const struct inst *inst)
{
	struct group_shadow *group_shadow = wave->shadow->group_shadow;
	struct dispatch_shadow *dispatch_shadow = group_shadow->dispatch_shadow;

	group_shadow->active = true;
	if (wave->awaits_gws || !wave_exec(wave))
		return;
	race_arrive_in_grid(group_shadow);
	pthread_mutex_lock(&lock);
	if (++group_shadow->grid_barriers > dispatch_shadow->most_reached) {
		dispatch_shadow->most_reached = group_shadow->grid_barriers;
		dispatch_shadow->waiting_at =
			shadow_location(wave, inst, __builtin_ctzll(wave_exec(wave)));
	}
	compare_groups(dispatch_shadow);
	pthread_mutex_unlock(&lock);
}

void barrier_end_wave(struct wave *wave, const struct inst *inst)
{
	struct group_shadow *group_shadow = wave->shadow->group_shadow;
	struct dispatch_shadow *dispatch_shadow = group_shadow->dispatch_shadow;

	group_shadow->waves_ended++;
	group_shadow->active = true;
	release_if_all_arrived(group_shadow);
	if (!wave->gws || group_shadow->waves_ended < group_shadow->group->wave_count)
		return;
	pthread_mutex_lock(&lock);
	if (group_shadow->grid_barriers < dispatch_shadow->fewest_passed) {
		dispatch_shadow->fewest_passed = group_shadow->grid_barriers;
		dispatch_shadow->ended_at = shadow_location(wave, inst, 0);
	}
	compare_groups(dispatch_shadow);
	pthread_mutex_unlock(&lock);
}

static u64 digest(u64 sum, const u32 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sum = (sum ^ sum >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
	return sum;
}

/* Returns a hash of the registers of the waves that are running. */
static u64 state_of(const struct group *group)
{
	u64 sum = 1;

	for (const struct wave *wave = group->waves; wave < group->waves + group->wave_count;
	     wave++) {
		if (wave->state == WAVE_AT_BARRIER || wave->state == WAVE_ENDED)
			continue;
		sum = digest(sum + wave->pc * 2 + wave->scc, wave->s, SCALAR_REGS);
		sum = digest(sum, (const u32 *)wave->v, VECTOR_REGS * LANES);
	}
	return sum;
}

static void report_deadlock(const struct group *group)
{
	const struct wave *waiter = group->waves, *spinner = group->waves;
	struct location waiting, spinning;

	while (waiter->state != WAVE_AT_BARRIER && !flag(group->barrier.signalled, waiter->index))
		waiter++;
	/* A wave that has only signalled the barrier still runs, and may be the one that loops. */
	while (spinner->state == WAVE_AT_BARRIER || spinner->state == WAVE_ENDED)
		spinner++;
	waiting = shadow_location(waiter, NULL, __builtin_ctzll(wave_exec(waiter) ?: 1));
	waiting.pc -= sizeof(u32);
	spinning = shadow_location(spinner, NULL, __builtin_ctzll(wave_exec(spinner) ?: 1));
	if (!report_begin("deadlock", &waiting))
		return;
	report_text("a barrier waits for a thread that loops for ever");
	report_location(&waiting);
	report_text("\n  that thread is");
	report_location(&spinning);
	report_end_program();
}

/*
 * If a workgroup only computes and reads LDS, and comes to the same state twice, it will loop for
 * ever. The state to compare with is saved after each power of two of time slices, as in Brent's
 * algorithm for finding cycles.
 */
void barrier_look_for_deadlock(struct group_shadow *group_shadow)
{
	u64 state;

	if (group_shadow->active || !group_shadow->waves_waiting) {
		group_shadow->active = false;
		group_shadow->idle_slices = 0;
		group_shadow->idle_state = 0;
		return;
	}
	state = state_of(group_shadow->group);
	if (state == group_shadow->idle_state)
		report_deadlock(group_shadow->group);
	group_shadow->idle_slices++;
	if (!(group_shadow->idle_slices & (group_shadow->idle_slices - 1)))
		group_shadow->idle_state = state;
}
