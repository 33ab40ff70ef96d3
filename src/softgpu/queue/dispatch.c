/*
 * Dispatches are scheduled round-robin. A group that seems to be waiting, or that has run for long,
 * is parked and another is admitted, up to the occupancy that the GPU advertises. So groups that
 * wait for each other finish even on one core. The others run to their end, while their data is in
 * cache.
 */
#include "dispatch.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "softgpu/host.h"
#include "worker.h"

/*
 * The length of a time slice, and the least work that justifies waking a worker. Both count wave
 * instructions.
 */
enum {
	SLICE = 16384,
	WORTH_SHARING = 8192,
	MAX_HEAD_START = 64 * SLICE,
	/* A batch is at most 1/64 of the groups left, so that workers finish together. */
	BATCH_SHARE = 64,
	SLEEPS_PER_YIELD = 16
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
/* The run queue of dispatches. Idle workers test whether it is empty without the lock. */
static struct dispatch *_Atomic running;
static struct group *spare_groups;

static void add_to_run_queue(struct dispatch *dispatch)
{
	struct dispatch *last = running;

	dispatch->next = NULL;
	while (last && last->next)
		last = last->next;
	if (last)
		last->next = dispatch;
	else
		running = dispatch;
}

static void remove_from_run_queue(struct dispatch *dispatch)
{
	struct dispatch *before = running;

	if (before == dispatch) {
		running = dispatch->next;
		return;
	}
	while (before->next != dispatch)
		before = before->next;
	before->next = dispatch->next;
}

static bool can_admit(const struct dispatch *dispatch)
{
	return dispatch->groups_started < dispatch->group_count &&
	       dispatch->resident < dispatch->resident_limit;
}

static bool has_work(const struct dispatch *dispatch)
{
	return dispatch->parked || can_admit(dispatch);
}

static struct group *make_resident(struct dispatch *dispatch, u64 index, u32 successors)
{
	struct group *group = spare_groups;
	unsigned int slot = 0;

	if (group)
		spare_groups = group->next;
	else
		group = host_allocate(sizeof(*group));
	while (flag(dispatch->slots_taken[slot / 64], slot % 64))
		slot++;
	dispatch->slots_taken[slot / 64] ^= 1ull << slot % 64;
	dispatch->resident++;
	group_assign(group, &dispatch->launch, index, slot);
	group->successors = successors;
	group->has_waited = false;
	return group;
}

/*
 * Short groups are handed out in batches, so that workers seldom contend for the lock or write to
 * the same page.
 */
static struct group *admit(struct dispatch *dispatch)
{
	const u64 first = dispatch->groups_started, left = dispatch->group_count - first;
	const u32 successors =
		dispatch->task ? 0 : MIN(WORTH_SHARING / dispatch->group_cost, left / BATCH_SHARE);

	dispatch->groups_started += 1 + successors;
	return make_resident(dispatch, first, successors);
}

static void evict(struct dispatch *dispatch, struct group *group)
{
	dispatch->slots_taken[group->slot / 64] ^= 1ull << group->slot % 64;
	dispatch->resident--;
	group->next = spare_groups;
	spare_groups = group;
}

static void park(struct dispatch *dispatch, struct group *group)
{
	group->next = NULL;
	if (dispatch->parked)
		dispatch->last_parked->next = group;
	else
		dispatch->parked = group;
	dispatch->last_parked = group;
}

static void park_in_front(struct dispatch *dispatch, struct group *group)
{
	if (!dispatch->parked)
		dispatch->last_parked = group;
	group->next = dispatch->parked;
	dispatch->parked = group;
}

static struct group *unpark(struct dispatch *dispatch)
{
	struct group *group = dispatch->parked;

	dispatch->parked = group->next;
	return group;
}

/* Ends a dispatch early. The groups that workers are running are evicted when they return. */
static void abandon(struct dispatch *dispatch, const struct stop *stop)
{
	if (dispatch->stop.cause == STOP_NONE)
		dispatch->stop = *stop;
	dispatch->group_count = dispatch->groups_started;
	while (dispatch->parked)
		evict(dispatch, unpark(dispatch));
}

/* If this returns true, the submitter owns the dispatch again, and we must not touch it. */
static bool end_if_drained(struct dispatch *dispatch)
{
	if (dispatch->resident || dispatch->groups_started < dispatch->group_count)
		return false;
	remove_from_run_queue(dispatch);
	if (hooks.end_dispatch)
		hooks.end_dispatch(dispatch);
	atomic_store_explicit(&dispatch->over, true, memory_order_release);
	return true;
}

void dispatch_submit(struct dispatch *dispatch)
{
	dispatch->stop.cause = STOP_NONE;
	dispatch->group_count = launch_group_count(&dispatch->launch);
	dispatch->groups_started = dispatch->vain_turns = 0;
	dispatch->group_cost = SLICE;
	dispatch->resident_limit = MIN(launch_occupancy(&dispatch->launch), MAX_RESIDENT_GROUPS);
	if (dispatch->resident_cap)
		dispatch->resident_limit = MIN(dispatch->resident_limit, dispatch->resident_cap);
	atomic_store_explicit(&dispatch->over, false, memory_order_relaxed);
	if (hooks.begin_dispatch)
		hooks.begin_dispatch(dispatch);

	pthread_mutex_lock(&lock);
	add_to_run_queue(dispatch);
	end_if_drained(dispatch);
	pthread_mutex_unlock(&lock);
}

bool dispatch_is_over(const struct dispatch *dispatch)
{
	return atomic_load_explicit(&dispatch->over, memory_order_acquire);
}

void dispatch_cancel(struct dispatch *dispatch)
{
	pthread_mutex_lock(&lock);
	if (!dispatch_is_over(dispatch)) {
		abandon(dispatch, &(struct stop){ .cause = STOP_CANCELLED });
		end_if_drained(dispatch);
	}
	pthread_mutex_unlock(&lock);
	while (!dispatch_is_over(dispatch))
		sched_yield();
}

/* A group that runs for long may be waiting for later groups of its batch, so admit those too. */
static void park_batch(struct dispatch *dispatch, struct group *group)
{
	park(dispatch, group);
	while (group->successors && dispatch->resident < dispatch->resident_limit) {
		struct group *next =
			make_resident(dispatch, group->index + 1, group->successors - 1);

		group->successors = 0;
		park(dispatch, group = next);
	}
}

/* Strict mode is there to mix the groups up, so it gives none a head start. */
static void take_back(struct dispatch *dispatch, struct group *group, enum group_state state)
{
	const bool goes_on = state == GROUP_PREEMPTED && !dispatch->task;

	if (state == GROUP_STOPPED)
		abandon(dispatch, &group->stop);
	group->head_start = goes_on ? (group->head_start + SLICE) % MAX_HEAD_START : 0;
	if (state == GROUP_DONE || dispatch->stop.cause != STOP_NONE) {
		dispatch->vain_turns = group->has_waited ? 0 : dispatch->vain_turns;
		evict(dispatch, group);
	} else if (group->head_start) {
		park_in_front(dispatch, group);
	} else {
		dispatch->vain_turns++;
		group->has_waited = true;
		park_batch(dispatch, group);
	}
}

/*
 * While the groups that have waited come to their end, they go first. In a scan, each new group
 * would only wait for them in its turn.
 */
static bool prefers_new_group(const struct dispatch *dispatch)
{
	return can_admit(dispatch) && !dispatch->parked->head_start &&
	       (dispatch->task || dispatch->vain_turns > 2ull * dispatch->resident);
}

/* Returns whether there is enough work left to justify waking another worker. */
static bool needs_more_workers(const struct dispatch *dispatch)
{
	u64 waiting = dispatch->group_count - dispatch->groups_started;

	if (dispatch->parked)
		waiting += dispatch->parked == dispatch->last_parked ? 1 : 2;
	waiting += dispatch->next != NULL || running != dispatch;
	return waiting > 1 && MIN(waiting, WORTH_SHARING) * dispatch->group_cost >= WORTH_SHARING;
}

/* Runs a batch of groups. Returns the state of the last one that ran, and the cost of them all. */
static enum group_state run_batch(struct dispatch *dispatch, struct group *group,
				  struct interpreter *interpreter, u64 *out_cost)
{
	for (*out_cost = 0; *out_cost < SLICE; group->successors--) {
		enum group_state state;
		u64 cost;

		if (dispatch->task)
			hooks.enter_task(dispatch->task, group);
		if (hooks.enter_group)
			hooks.enter_group(dispatch, group, interpreter);
		state = group_run(group, interpreter, SLICE, &cost);
		*out_cost += cost;
		if (state != GROUP_DONE || !group->successors)
			return state;
		group_assign_next(group);
	}
	return GROUP_PREEMPTED;
}

/* Caller holds the lock, which is dropped while groups run. Returns the last group's state. */
static enum group_state run_groups(struct dispatch *dispatch, struct interpreter *interpreter)
{
	bool woke_worker = false, wakes_worker = false;
	enum group_state state;
	u64 spent = 0;

	do {
		struct group *group = dispatch->parked && !prefers_new_group(dispatch)
					      ? unpark(dispatch)
					      : admit(dispatch);
		const u64 first = group->index;
		u64 cost;

		pthread_mutex_unlock(&lock);
		if (wakes_worker)
			worker_wake();
		woke_worker |= wakes_worker;
		state = run_batch(dispatch, group, interpreter, &cost);
		spent += cost;
		pthread_mutex_lock(&lock);
		dispatch->group_cost = MAX(cost / (group->index - first + 1), 1);
		take_back(dispatch, group, state);
		if (end_if_drained(dispatch))
			return state;
		wakes_worker =
			!woke_worker && state != GROUP_ASLEEP && needs_more_workers(dispatch);
	} while (has_work(dispatch) && spent < SLICE && state != GROUP_ASLEEP);

	if (wakes_worker) {
		pthread_mutex_unlock(&lock);
		worker_wake();
		pthread_mutex_lock(&lock);
	}
	return state;
}

bool dispatch_run_slice(struct interpreter *interpreter)
{
	static _Thread_local unsigned sleeps __attribute__((tls_model("initial-exec")));
	enum group_state state = GROUP_DONE;
	struct dispatch *dispatch;

	if (!running)
		return false;
	pthread_mutex_lock(&lock);
	for (dispatch = running; dispatch && !has_work(dispatch);)
		dispatch = dispatch->next;
	if (dispatch) {
		remove_from_run_queue(dispatch);
		add_to_run_queue(dispatch);
		vm_enter(&interpreter->tlb, dispatch->launch.gpu);
		state = run_groups(dispatch, interpreter);
		vm_leave(&interpreter->tlb);
	}
	pthread_mutex_unlock(&lock);

	/*
	 * The group may be waiting for a host thread that needs this core. But on a busy machine,
	 * each yield gives another process a time slice, a thousand times as long as a sleep.
	 */
	if (state == GROUP_ASLEEP && ++sleeps % SLEEPS_PER_YIELD == 0)
		sched_yield();
	return dispatch != NULL;
}
