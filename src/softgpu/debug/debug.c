/*
 * Decides which waves run, and when they stop. There is one worker, so while it is stopped, so is
 * every wave of the process.
 */
#include "debug.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "finding.h"
#include "softgpu/check/report.h"
#include "softgpu/host.h"
#include "stop.h"
#include "thread.h"

/* A wave yields after this many instructions, unless it runs alone. */
enum {
	QUANTUM = 2048
};

/* A wave that has run alone for this long may be spinning on another, or sleeping until it acts. */
#define MAX_ALONE_NS (2ull * NS_PER_S)

static struct debug_control *control;
static struct hooks checker;
static _Thread_local bool is_worker;

/* The rest belongs to the worker. This is the group that it is running. */
static struct {
	struct dispatch *dispatch;
	struct group *group;
	struct thread_group *threads;
	bool checker_knows;
} entered;

static u32 generation;
static struct thread *alone;
static u64 alone_until;
/* The thread whose instruction is running, and the one that the checker's report is about. */
static struct thread *running, *reported;

static void stop_at(struct thread *thread, enum debug_reason reason)
{
	thread->has_stopped = true;
	stop_and_serve(&(struct debug_stop){ .reason = reason, .wave = thread->id }, true);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void announce_code(struct thread_group *threads)
{
	static void *announced;
	struct debug_stop stop = { .reason = DEBUG_NEW_CODE, .wave = DEBUG_NO_WAVE };
	char *path = report_find_code(threads->launch.packet.kernel_object, &stop.delta);

	threads->code_is_known = true;
	if (!path || tfind(path, &announced, compare_paths)) {
		free(path);
		return;
	}
	snprintf(stop.path, sizeof(stop.path), "%s", path);
	tsearch(path, &announced, compare_paths);
	stop_and_serve(&stop, true);
}

static void read_control(void)
{
	if (generation != control->generation) {
		generation = control->generation;
		alone = thread_from(control->alone);
		alone_until = host_now_ns() + MAX_ALONE_NS;
	}
	if (alone && (alone->id != control->alone || !thread_is_live(alone)))
		alone = NULL;
}

static bool may_run(const struct thread *thread)
{
	return !alone || thread == alone || alone->wave->awaits_gws ||
	       host_now_ns() > alone_until ||
	       (alone->wave->state == WAVE_AT_BARRIER && thread->group == alone->group);
}

static bool has_stepped(const struct thread *thread)
{
	const u64 pc = thread->wave->pc;

	if (thread->id != control->stepping || thread->generation != generation)
		return false;
	return !control->range_end || ((pc < control->range_start || pc >= control->range_end) &&
				       flag(thread->active, thread->lane));
}

/* Stops if there is a reason to before the thread's next instruction. Returns whether it has. */
static bool stop_before(struct thread *thread)
{
	if (!thread->group->code_is_known)
		announce_code(thread->group);
	else if (has_stepped(thread))
		stop_at(thread, DEBUG_STEPPED);
	else if (control->interrupt)
		stop_at(alone ?: thread, DEBUG_INTERRUPTED);
	else if (*debug_mark(control, thread->wave->pc) && !thread->has_stopped &&
		 (!alone || thread == alone))
		stop_at(thread, DEBUG_MARK);
	else
		return false;
	return true;
}

static void stop_after(struct thread *thread)
{
	const struct wave *wave = thread->wave;
	const bool steps = thread->id == control->stepping;

	if (wave->state == WAVE_STOPPED) {
		stop_at(thread, wave->stop->cause == STOP_FAULT	 ? DEBUG_FAULT
				: wave->stop->cause == STOP_TRAP ? DEBUG_TRAP
								 : DEBUG_ILLEGAL);
	} else if (wave->state == WAVE_ENDED && steps && !control->range_end) {
		/* This is how gdb gets past a breakpoint, so the wave must seem to have moved. */
		thread->running_at = wave->pc;
		stop_at(thread, DEBUG_STEPPED);
	} else if (wave->state == WAVE_ENDED && (steps || thread == alone)) {
		stop_at(thread, DEBUG_ENDED);
	}
}

static void step(struct thread *thread, struct interpreter *interpreter)
{
	if (!entered.checker_knows)
		checker.enter_group(entered.dispatch, entered.group, interpreter);
	entered.checker_knows = true;
	running = thread;
	thread_step(thread, interpreter);
	running = NULL;
	/* A finding may have stopped the wave within the instruction. */
	read_control();
	thread->generation = generation;
	stop_after(thread);
	thread->running_at = 0;
}

static u32 run_wave(struct interpreter *interpreter, struct wave *wave)
{
	struct thread *thread = &entered.threads->threads[wave->index];
	u32 spent = 0;

	if (!entered.threads->dispatch)
		thread_group_start(entered.threads, entered.dispatch,
				   atomic_fetch_add(&control->last_id, entered.group->wave_count) +
					   1);
	while (wave->state == WAVE_RUNNING) {
		read_control();
		if (!may_run(thread)) {
			wave->state = WAVE_ASLEEP;
		} else if (spent >= QUANTUM && (thread != alone || host_now_ns() > alone_until)) {
			break;
		} else if (!stop_before(thread)) {
			step(thread, interpreter);
			spent++;
		}
	}
	return spent;
}

/*
 * The checker takes a group that gets nowhere between two turns for deadlocked. So once a group has
 * started, it learns of a turn only when an instruction is about to run.
 */
static void enter_group(struct dispatch *dispatch, struct group *group,
			struct interpreter *interpreter)
{
	is_worker = true;
	entered.dispatch = dispatch;
	entered.group = group;
	entered.threads = thread_group_of(group);
	entered.checker_knows = !group->wave_count;
	if (group->wave_count)
		return;
	entered.threads->dispatch = NULL;
	checker.enter_group(dispatch, group, interpreter);
}

static void end_dispatch(struct dispatch *dispatch)
{
	thread_end_dispatch(dispatch);
	checker.end_dispatch(dispatch);
}

/* A report may also name earlier accesses. The first thread that is at its place gets the focus. */
static void report_thread(u64 pc, const u32 block[3], const u32 item[3])
{
	if (!is_worker || !entered.threads->dispatch)
		return;
	for (u32 i = 0; i < entered.threads->placement.wave_count && !reported; i++) {
		struct thread *thread = &entered.threads->threads[i];
		const int lane = thread_lane_of(thread, block, item);

		if (lane >= 0 && thread_is_live(thread) &&
		    (!running || (thread == running && pc == thread->running_at))) {
			thread->lane = lane;
			reported = thread;
		}
	}
}

static void report_sent(void)
{
	struct thread *thread = is_worker ? reported ?: running : NULL;

	if (finding_is_shown()) {
		if (thread)
			stop_at(thread, DEBUG_FINDING);
		else
			stop_and_serve(&(struct debug_stop){ .reason = DEBUG_FINDING,
							     .wave = DEBUG_NO_WAVE },
				       is_worker);
	}
	if (is_worker)
		reported = NULL;
}

void debug_start(void)
{
	const char *folder = getenv(DEBUG_VARIABLE);

	if (getenv(DEBUG_TRAP_VARIABLE))
		hooks.report_sent = finding_raise_trap;
	if (!folder)
		return;
	control = stop_attach(folder);
	checker = hooks;
	hooks.enter_group = enter_group;
	hooks.end_dispatch = end_dispatch;
	hooks.run_wave = run_wave;
	hooks.report_thread = report_thread;
	hooks.report_sent = report_sent;
}
