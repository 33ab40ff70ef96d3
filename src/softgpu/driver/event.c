/* The rules are those of kfd_events.c in Linux. */
#include "event.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "buffer.h"
#include "softgpu/host.h"

/* A signal event's id is its mailbox's index. Id 0 is reserved; other kinds of event come after. */
enum {
	SIGNAL_EVENTS = KFD_SIGNAL_EVENT_LIMIT,
	ALL_EVENTS = SIGNAL_EVENTS + 256
};

#define EMPTY_MAILBOX UINT64_MAX
#define WAIT_FOREVER UINT32_MAX
#define PAGE_MASK (~0xfffull)

/* One call of event_wait. */
struct waiter {
	pthread_cond_t wake;
	u32 missing;
	bool event_destroyed;
};

/* Ties a waiter to one event. It is on the event's list until the event fires. */
struct subscription {
	struct waiter *waiter;
	struct subscription *next;
	bool fired;
};

struct event {
	bool exists;
	bool auto_reset;
	bool is_set;
	u8 type;
	/* KFD's event age: one more than the number of times that the event was set. */
	u64 age;
	/* The last thread that event_wait woke for this event, and the event's age at that time. */
	pthread_t last_woken;
	u64 last_woken_age;
	struct subscription *subscriptions;
};

/* The start of a queue's context save area. */
struct save_area_header {
	u32 saved_state[6];
	u64 error_address;
	u32 error_event;
};

static atomic_bool exceptions_enabled;

/* Guards everything below, and all waiters and subscriptions. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct event events[ALL_EVENTS];
static u64 *mailboxes;
static struct kfd_hsa_memory_exception_data last_fault;

static struct event *find(u32 id)
{
	return id < ALL_EVENTS && events[id].exists ? &events[id] : NULL;
}

static void fire(struct event *event)
{
	event->is_set = !event->auto_reset || !event->subscriptions;
	event->age++;
	for (struct subscription *subscription = event->subscriptions; subscription;
	     subscription = subscription->next) {
		subscription->fired = true;
		subscription->waiter->event_destroyed |= !event->exists;
		if (subscription->waiter->missing)
			subscription->waiter->missing--;
		pthread_cond_signal(&subscription->waiter->wake);
	}
	event->subscriptions = NULL;
}

static void reset(struct event *event)
{
	event->is_set = false;
}

static void destroy(struct event *event)
{
	event->exists = false;
	fire(event);
}

static int apply(void (*change)(struct event *), u32 id)
{
	struct event *event;

	pthread_mutex_lock(&lock);
	event = find(id);
	if (event)
		change(event);
	pthread_mutex_unlock(&lock);
	return event ? 0 : EINVAL;
}

int event_destroy(const struct kfd_ioctl_destroy_event_args *args)
{
	return apply(destroy, args->event_id);
}

int event_set(const struct kfd_ioctl_set_event_args *args)
{
	return apply(fire, args->event_id);
}

int event_reset(const struct kfd_ioctl_reset_event_args *args)
{
	return apply(reset, args->event_id);
}

int event_create(struct kfd_ioctl_create_event_args *args)
{
	bool has_mailbox = args->event_type == KFD_IOC_EVENT_SIGNAL ||
			   args->event_type == KFD_IOC_EVENT_DEBUG_EVENT;
	u32 end = has_mailbox ? SIGNAL_EVENTS : ALL_EVENTS;
	u32 id = has_mailbox ? 1 : SIGNAL_EVENTS;

	pthread_mutex_lock(&lock);
	/* The first call brings the handle of the buffer that holds the mailboxes. */
	if (args->event_page_offset)
		mailboxes = (u64 *)buffer_view(buffer_from_handle(args->event_page_offset));
	while (id < end && events[id].exists)
		id++;
	if (has_mailbox && !mailboxes)
		id = end;
	if (id < end) {
		events[id] = (struct event){
			.exists = true,
			.auto_reset = args->auto_reset,
			.type = args->event_type,
			.age = 1,
		};
		if (has_mailbox)
			mailboxes[id] = EMPTY_MAILBOX;
	}
	pthread_mutex_unlock(&lock);
	if (id == end)
		return ENOMEM;

	args->event_id = id;
	args->event_trigger_data = id;
	args->event_slot_index = id;
	/* libhsakmt only compares this with 0, which means that the event has no mailbox. */
	args->event_page_offset = has_mailbox;
	return 0;
}

/* Older headers lack last_event_age, which lies at the start of the union. 0 means none. */
static u64 age_seen(const struct kfd_event_data *data)
{
	u64 age;

	memcpy(&age, data, sizeof(age));
	return age;
}

/*
 * Returns whether the event may have been set since the caller last looked at its signal. Linux
 * compares only the age that the caller passes. We also remember which thread was last woken at
 * which age, for two reasons. The handler thread of ROCr 6.4 and 7.2 passes stale ages, and would
 * spin on a core that waves need. ROCr 5.2 passes no ages, and on a busy host it would sleep for
 * ever when another thread consumes a shared event first.
 */
static bool was_missed(const struct kfd_event_data *data, const struct event *event)
{
	if (event->type != KFD_IOC_EVENT_SIGNAL || event->age == MAX(age_seen(data), 1))
		return false;
	return event->last_woken_age != event->age ||
	       !pthread_equal(event->last_woken, pthread_self());
}

static void subscribe(struct subscription *subscription, struct waiter *waiter,
		      const struct kfd_event_data *data)
{
	struct event *event = &events[data->event_id];

	*subscription = (struct subscription){ waiter, event->subscriptions,
					       event->is_set || was_missed(data, event) };
	if (event->auto_reset)
		event->is_set = false;
	if (!subscription->fired)
		event->subscriptions = subscription;
	else if (waiter->missing)
		waiter->missing--;
}

static void unsubscribe(struct subscription *subscription, struct kfd_event_data *data)
{
	struct event *event = &events[data->event_id];

	if (!subscription->fired) {
		struct subscription **link = &event->subscriptions;

		while (*link != subscription)
			link = &(*link)->next;
		*link = subscription->next;
	} else if (event->type == KFD_IOC_EVENT_MEMORY) {
		data->memory_exception_data = last_fault;
	} else if (event->type == KFD_IOC_EVENT_SIGNAL) {
		if (age_seen(data))
			memcpy(data, &event->age, sizeof(event->age));
		event->last_woken = pthread_self();
		event->last_woken_age = event->age;
	}
}

static void sleep_until_woken(struct waiter *waiter, u32 timeout_ms)
{
	struct timespec deadline = host_deadline((u64)timeout_ms * NS_PER_MS);
	int error = timeout_ms ? 0 : ETIMEDOUT;

	while (waiter->missing && !waiter->event_destroyed && !error) {
		error = timeout_ms == WAIT_FOREVER
				? pthread_cond_wait(&waiter->wake, &lock)
				: pthread_cond_clockwait(&waiter->wake, &lock, CLOCK_MONOTONIC,
							 &deadline);
	}
}

static int wait_locked(struct kfd_ioctl_wait_events_args *args, struct subscription *subscriptions)
{
	struct kfd_event_data *data = (struct kfd_event_data *)args->events_ptr;
	const u32 count = args->num_events;
	struct waiter waiter = {
		.wake = PTHREAD_COND_INITIALIZER,
		.missing = args->wait_for_all ? count : MIN(count, 1),
	};

	for (u32 i = 0; i < count; i++) {
		if (!find(data[i].event_id))
			return EINVAL;
	}
	for (u32 i = 0; i < count; i++)
		subscribe(&subscriptions[i], &waiter, &data[i]);
	sleep_until_woken(&waiter, args->timeout);
	for (u32 i = 0; i < count; i++)
		unsubscribe(&subscriptions[i], &data[i]);
	pthread_cond_destroy(&waiter.wake);

	if (waiter.event_destroyed)
		return EIO;
	args->wait_result =
		waiter.missing ? KFD_IOC_WAIT_RESULT_TIMEOUT : KFD_IOC_WAIT_RESULT_COMPLETE;
	return 0;
}

int event_wait(struct kfd_ioctl_wait_events_args *args)
{
	struct subscription *subscriptions = calloc(args->num_events, sizeof(*subscriptions));
	int error, cancel_state;

	args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	if (!subscriptions)
		return ENOMEM;
	/* A condition wait is a cancellation point, and ioctl is not. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&lock);
	error = wait_locked(args, subscriptions);
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(cancel_state, NULL);
	free(subscriptions);
	return error;
}

void event_interrupt(u32 id)
{
	pthread_mutex_lock(&lock);
	/* Device code may send only the low 8 bits of the id. */
	for (id %= 256; id < SIGNAL_EVENTS; id += 256) {
		if (events[id].exists && __atomic_exchange_n(&mailboxes[id], EMPTY_MAILBOX,
							     __ATOMIC_ACQ_REL) != EMPTY_MAILBOX)
			fire(&events[id]);
	}
	pthread_mutex_unlock(&lock);
}

void event_report_fault(const struct gpu *gpu, const struct fault *fault)
{
	pthread_mutex_lock(&lock);
	last_fault = (struct kfd_hsa_memory_exception_data){
		.failure.NotPresent = !fault->present,
		.failure.ReadOnly = fault->present && fault->access == ACCESS_WRITE,
		.failure.NoExecute = fault->present && fault->access == ACCESS_EXECUTE,
		.va = fault->address & PAGE_MASK,
		.gpu_id = gpu->id,
	};
	for (u32 id = SIGNAL_EVENTS; id < ALL_EVENTS; id++) {
		if (events[id].exists && events[id].type == KFD_IOC_EVENT_MEMORY)
			fire(&events[id]);
	}
	pthread_mutex_unlock(&lock);
}

void event_enable_exceptions(bool enable)
{
	exceptions_enabled = enable;
}

bool event_exceptions_enabled(void)
{
	return exceptions_enabled;
}

/* This follows kfd_send_exception_to_runtime in Linux's kfd_process.c. */
bool event_report_exception(struct tlb *tlb, u64 save_area, unsigned int code)
{
	struct save_area_header header;
	u64 *errors;

	if (!vm_read(tlb, save_area, &header, sizeof(header)))
		return false;
	errors = vm_translate(tlb, header.error_address, sizeof(*errors), ACCESS_WRITE);
	if (!errors)
		return false;
	__atomic_fetch_or(errors, 1ull << (code - 1), __ATOMIC_RELEASE);
	apply(fire, header.error_event);
	return true;
}
