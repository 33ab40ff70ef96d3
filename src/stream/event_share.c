#include "stream/event_share.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <time.h>

#include "memory/pin.h"
#include "stream/callback.h"
#include "stream/condition.h"
#include "stream/value.h"
#include "util/process.h"

/* With this many records outstanding, the next waits for the oldest. */
#define SLOTS 500
#define LONGEST_NAP_NS 1000000

struct page {
	uint64_t secret, maker;
	_Atomic uint64_t records;
	_Atomic uint64_t reached[SLOTS]; /* Record n writes n at n % SLOTS. */
};

_Static_assert(sizeof(struct page) <= FEMUR_PAGE_BYTES, "it is one page");

struct femur_event_share {
	struct page *page;
	int segment;
	atomic_uint references;
	struct femur_device *device;
	_Atomic uint64_t own[SLOTS]; /* The records made through this attachment, by slot. */
};

struct waiter {
	struct femur_condition condition;
	struct femur_event_share *share;
	uint64_t record;
};

static struct page *attach(int segment)
{
	struct shmid_ds facts;
	void *page = shmctl(segment, IPC_STAT, &facts) || facts.shm_segsz != FEMUR_PAGE_BYTES
			     ? (void *)-1
			     : shmat(segment, NULL, 0);

	return page == (void *)-1 ? NULL : page;
}

/*
 * A System V segment that is marked as removed can still be attached by its number, and goes with
 * its last user, however that ends.
 */
static enum femur_status make_page(struct femur_event_share *share)
{
	share->segment = shmget(IPC_PRIVATE, FEMUR_PAGE_BYTES, 0600);
	share->page = share->segment < 0 ? NULL : attach(share->segment);

	bool made = share->page && !getentropy(&share->page->secret, sizeof(uint64_t));
	int error = errno;

	shmctl(share->segment, IPC_RMID, NULL);
	if (!made)
		return femur_fail(FEMUR_NO_MEMORY, "no shared memory for an event: %s",
				  strerror(error));
	share->page->maker = femur_process_number();
	return FEMUR_OK;
}

static enum femur_status open_page(struct femur_event_share *share,
				   const struct femur_event_share_name *name)
{
	share->segment = name->segment;
	share->page = attach(name->segment);
	if (!share->page || !name->secret || share->page->secret != name->secret)
		return femur_fail(FEMUR_BAD_VALUE,
				  "the handle names no live event of this user and IPC namespace");
	if (share->page->maker == femur_process_number())
		return femur_fail(FEMUR_BAD_HANDLE, "the event is this process's own");
	return FEMUR_OK;
}

enum femur_status femur_event_share_open(struct femur_device *device,
					 const struct femur_event_share_name *name,
					 struct femur_event_share **out_share)
{
	struct femur_event_share *share = malloc(sizeof(*share));

	if (!share)
		return FEMUR_NO_MEMORY;
	*share = (struct femur_event_share){ .references = 1, .device = device };

	enum femur_status status = name ? open_page(share, name) : make_page(share);

	if (!status)
		status = femur_memory_pin(device, share->page, FEMUR_PAGE_BYTES, FEMUR_MEMORY_HOST,
					  0);
	if (!status) {
		*out_share = share;
		return FEMUR_OK;
	}
	if (share->page)
		shmdt(share->page);
	free(share);
	return status;
}

static void release(void *data)
{
	struct femur_event_share *share = data;

	if (--share->references || femur_ending())
		return;
	femur_memory_unpin(share->page, false);
	shmdt(share->page);
	free(share);
}

void femur_event_share_close(struct femur_event_share *share)
{
	release(share);
}

struct femur_event_share_name femur_event_share_name(const struct femur_event_share *share)
{
	return (struct femur_event_share_name){ share->page->secret, share->segment };
}

static bool is_own(const struct femur_event_share *share, uint64_t record)
{
	return share->own[record % SLOTS] == record;
}

bool femur_event_share_foreign(const struct femur_event_share *share)
{
	return !is_own(share, share->page->records);
}

static bool reached(const struct femur_event_share *share, uint64_t record)
{
	if (share->page->reached[record % SLOTS] < record)
		return false;
	/* As for any completion that the host sees. */
	femur_fence_epoch++;
	return true;
}

/* A record that only a process that has ended could reach counts as reached. */
static bool abandoned(const struct femur_event_share *share, uint64_t record)
{
	struct shmid_ds facts;

	return !is_own(share, record) && !shmctl(share->segment, IPC_STAT, &facts) &&
	       facts.shm_nattch == 1;
}

/* Another process's GPU sends this one no interrupt, so waiting is by ever longer naps. */
static enum femur_status finish(const struct femur_event_share *share, uint64_t record, bool block)
{
	for (long nap = 1000; !reached(share, record) && !abandoned(share, record);
	     nap = MIN(nap + nap / 4, LONGEST_NAP_NS)) {
		if (femur_device_fault(share->device))
			return femur_device_fault(share->device);
		if (!block)
			return FEMUR_NOT_READY;
		nanosleep(&(struct timespec){ .tv_nsec = nap }, NULL);
	}
	return FEMUR_OK;
}

enum femur_status femur_event_share_finish(struct femur_event_share *share, bool block)
{
	return finish(share, share->page->records, block);
}

static bool is_passed(struct femur_condition *condition)
{
	const struct waiter *waiter = (struct waiter *)condition;

	return finish(waiter->share, waiter->record, false) != FEMUR_NOT_READY;
}

static void end_wait(struct femur_condition *condition)
{
	release(((struct waiter *)condition)->share);
}

enum femur_status femur_event_share_await(struct femur_event_share *share,
					  struct femur_stream *stream)
{
	uint64_t record = share->page->records;
	enum femur_status status = finish(share, record, false);

	if (status != FEMUR_NOT_READY)
		return status;

	struct waiter *waiter = malloc(sizeof(*waiter));

	if (!waiter)
		return FEMUR_NO_MEMORY;
	*waiter = (struct waiter){ { .met = is_passed, .end = end_wait }, share, record };
	share->references++;
	return femur_stream_await_condition(stream, &waiter->condition);
}

enum femur_status femur_event_share_record(struct femur_event_share *share,
					   struct femur_stream *stream,
					   struct femur_fence **out_fence)
{
	uint64_t record = ++share->page->records;
	_Atomic uint64_t *slot = &share->page->reached[record % SLOTS];
	const struct femur_value write = { FEMUR_VALUE_WRITE, true, slot, record, 0 };
	enum femur_status status = record > SLOTS ? finish(share, record - SLOTS, true) : FEMUR_OK;

	share->own[record % SLOTS] = record;
	if (!status)
		status = femur_stream_values(stream, &(struct femur_values){ &write, 1 });
	if (status) {
		/* Nobody must wait for it in vain. */
		*slot = record;
		return status;
	}
	/* If it cannot be learnt when the write is done, the page is never given back. */
	share->references++;
	status = femur_stream_fence(stream, false, out_fence);
	if ((status ||
	     femur_fence_call(*out_fence, &(struct femur_call){ release, share, true })) &&
	    !femur_stream_finish(stream, true))
		release(share);
	return status;
}
