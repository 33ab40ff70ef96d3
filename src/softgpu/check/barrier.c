/*
 * Barriers that cannot complete, or do so only because the hardware counts waves and not threads.
 * Threads that have returned are not waited for, which programs rely on.
 */
#include <pthread.h>

#include "shadow.h"

static const char kind[] = "barrier";

/* Guards the grid barriers' part of every inspection. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void report_other_barrier(const struct wave *wave, const struct inst *inst, u32 lane,
				 const char *problem, u64 other_pc)
{
	const struct culprit culprit = shadow_culprit(wave, inst, lane);

	if (!report_begin(kind, &culprit))
		return;
	report_text("%s", problem);
	report_culprit(&culprit);
	report_text("\n  the other barrier is at ");
	report_pc(other_pc);
	report_end();
}

static void open_if_full(struct crew *crew)
{
	if (!crew->waves_waiting ||
	    crew->waves_waiting + crew->waves_ended < crew->group->wave_count)
		return;
	crew->waves_waiting = 0;
	crew->barrier_pc = 0;
	lds_begin_phase(crew);
}

void barrier_arrive(struct wave *wave, const struct inst *inst)
{
	struct shadow *shadow = wave->shadow;
	struct crew *crew = shadow->crew;
	const u64 pc = wave->pc - inst->size, exec = wave_exec(wave);
	/* OpenMP's runtime has its main thread meet the workers at different barriers. */
	const bool judged = exec && !crew->work->on_private_stream;

	if (judged && shadow->barrier_pc && exec & ~shadow->barrier_lanes)
		report_other_barrier(wave, inst, __builtin_ctzll(exec & ~shadow->barrier_lanes),
				     "a thread comes to a barrier, and has missed the one before",
				     shadow->barrier_pc);
	else if (judged && crew->barrier_pc && crew->barrier_pc != pc)
		report_other_barrier(wave, inst, __builtin_ctzll(exec),
				     "threads of one block wait at different barriers",
				     crew->barrier_pc);
	if (exec) {
		crew->barrier_pc = shadow->barrier_pc = pc;
		shadow->barrier_lanes = exec;
	}
	crew->waves_waiting++;
	crew->active = true;
	open_if_full(crew);
}

/* Under the lock. */
static void compare_groups(const struct inspection *inspection)
{
	if (inspection->most_reached <= inspection->fewest_passed ||
	    !report_begin(kind, &inspection->waiter))
		return;
	report_text("a barrier of the whole grid waits for a block that has ended");
	report_culprit(&inspection->waiter);
	report_text("\n  that block ended");
	report_culprit(&inspection->quitter);
	report_end_program();
}

void barrier_arrive_in_grid(struct wave *wave, const struct inst *inst)
{
	struct crew *crew = wave->shadow->crew;
	struct inspection *inspection = crew->inspection;

	crew->active = true;
	if (wave->awaits_gws || !wave_exec(wave))
		return;
	pthread_mutex_lock(&lock);
	if (++crew->grid_barriers > inspection->most_reached) {
		inspection->most_reached = crew->grid_barriers;
		inspection->waiter = shadow_culprit(wave, inst, __builtin_ctzll(wave_exec(wave)));
	}
	compare_groups(inspection);
	pthread_mutex_unlock(&lock);
}

void barrier_end_wave(struct wave *wave, const struct inst *inst)
{
	struct crew *crew = wave->shadow->crew;
	struct inspection *inspection = crew->inspection;

	crew->waves_ended++;
	crew->active = true;
	open_if_full(crew);
	if (!wave->gws || crew->waves_ended < crew->group->wave_count)
		return;
	pthread_mutex_lock(&lock);
	if (crew->grid_barriers < inspection->fewest_passed) {
		inspection->fewest_passed = crew->grid_barriers;
		inspection->quitter = shadow_culprit(wave, inst, 0);
	}
	compare_groups(inspection);
	pthread_mutex_unlock(&lock);
}

static u64 digest(u64 sum, const u32 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sum = (sum ^ sum >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
	return sum;
}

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
	struct culprit waiting, spinning;

	while (waiter->state != WAVE_AT_BARRIER)
		waiter++;
	while (spinner->state == WAVE_AT_BARRIER || spinner->state == WAVE_ENDED)
		spinner++;
	waiting = shadow_culprit(waiter, NULL, __builtin_ctzll(wave_exec(waiter) ?: 1));
	waiting.pc -= sizeof(u32);
	spinning = shadow_culprit(spinner, NULL, __builtin_ctzll(wave_exec(spinner) ?: 1));
	if (!report_begin("deadlock", &waiting))
		return;
	report_text("a barrier waits for a thread that loops for ever");
	report_culprit(&waiting);
	report_text("\n  that thread is");
	report_culprit(&spinning);
	report_end_program();
}

/*
 * A group that only computes and reads LDS, and comes to a state a second time, will do so for
 * ever. The state to compare with is taken at every power of two (Brent's way to find a cycle).
 */
void barrier_look_for_deadlock(struct crew *crew)
{
	u64 state;

	if (crew->active || !crew->waves_waiting) {
		crew->active = false;
		crew->idle_slices = 0;
		crew->idle_state = 0;
		return;
	}
	state = state_of(crew->group);
	if (state == crew->idle_state)
		report_deadlock(crew->group);
	crew->idle_slices++;
	if (!(crew->idle_slices & (crew->idle_slices - 1)))
		crew->idle_state = state;
}
