#include "stream/ipc_event.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/shm.h>

#include "memory/pin.h"
#include "stream/condition.h"
#include "stream/host_function.h"
#include "util/clock.h"
#include "util/process.h"

/* With this many records outstanding, the next waits for the oldest. */
#define SLOTS 500

struct page {
	uint64_t secret, maker;
	_Atomic uint64_t records;
	_Atomic uint64_t reached[SLOTS]; /* Record n writes n at n % SLOTS. */
};

_Static_assert(sizeof(struct page) <= FEMUR_PAGE_BYTES, "it is one page");

struct femur_ipc_event {
	struct page *page;
	int segment;
	atomic_uint references;
	struct femur_device *device;
	_Atomic uint64_t own[SLOTS]; /* The records made through this attachment, by slot. */
};

struct waiter {
	struct femur_condition condition;
	struct femur_ipc_event *ipc;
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
static enum femur_status make_page(struct femur_ipc_event *ipc)
{
	ipc->segment = shmget(IPC_PRIVATE, FEMUR_PAGE_BYTES, 0600);
	ipc->page = ipc->segment < 0 ? NULL : attach(ipc->segment);

	bool made = ipc->page && !getentropy(&ipc->page->secret, sizeof(uint64_t));
	int error = errno;

	shmctl(ipc->segment, IPC_RMID, NULL);
	if (!made)
		return femur_fail(FEMUR_NO_MEMORY, "no shared memory for an event: %s",
				  strerror(error));
	ipc->page->maker = femur_process_number();
	return FEMUR_OK;
}

static enum femur_status open_page(struct femur_ipc_event *ipc,
				   const struct femur_ipc_event_name *name)
{
	ipc->segment = name->segment;
	ipc->page = attach(name->segment);
	if (!ipc->page || !name->secret || ipc->page->secret != name->secret)
		return femur_fail(FEMUR_BAD_VALUE,
				  "the handle names no live event of this user and IPC namespace");
	if (ipc->page->maker == femur_process_number())
		return femur_fail(FEMUR_BAD_HANDLE, "the event is this process's own");
	return FEMUR_OK;
}

enum femur_status femur_ipc_event_open(struct femur_device *device,
				       const struct femur_ipc_event_name *name,
				       struct femur_ipc_event **out_ipc)
{
	struct femur_ipc_event *ipc = malloc(sizeof(*ipc));

	if (!ipc)
		return FEMUR_NO_MEMORY;
	*ipc = (struct femur_ipc_event){ .references = 1, .device = device };

	enum femur_status status = name ? open_page(ipc, name) : make_page(ipc);

	if (!status)
		status =
			femur_memory_pin(device, ipc->page, FEMUR_PAGE_BYTES, FEMUR_MEMORY_HOST, 0);
	if (!status) {
		*out_ipc = ipc;
		return FEMUR_OK;
	}
	if (ipc->page)
		shmdt(ipc->page);
	free(ipc);
	return status;
}

static void release(void *data)
{
	struct femur_ipc_event *ipc = data;

	if (--ipc->references || femur_shutting_down())
		return;
	femur_memory_unpin(ipc->page, false);
	shmdt(ipc->page);
	free(ipc);
}

void femur_ipc_event_close(struct femur_ipc_event *ipc)
{
	release(ipc);
}

struct femur_ipc_event_name femur_ipc_event_name(const struct femur_ipc_event *ipc)
{
	return (struct femur_ipc_event_name){ ipc->page->secret, ipc->segment };
}

static bool is_own(const struct femur_ipc_event *ipc, uint64_t record)
{
	return ipc->own[record % SLOTS] == record;
}

bool femur_ipc_event_foreign(const struct femur_ipc_event *ipc)
{
	return !is_own(ipc, ipc->page->records);
}

static bool reached(const struct femur_ipc_event *ipc, uint64_t record)
{
	if (ipc->page->reached[record % SLOTS] < record)
		return false;
	/* As for any completion that the host sees. */
	femur_note_foreign_writes();
	return true;
}

/* A record that only a process that has ended could reach counts as reached. */
static bool abandoned(const struct femur_ipc_event *ipc, uint64_t record)
{
	struct shmid_ds facts;

	return !is_own(ipc, record) && !shmctl(ipc->segment, IPC_STAT, &facts) &&
	       facts.shm_nattch == 1;
}

/* Another process's GPU sends this one no interrupt, so the host has to poll. */
static enum femur_status finish(const struct femur_ipc_event *ipc, uint64_t record, bool block)
{
	for (struct femur_backoff backoff = { .longest_sleep_ns = NS_PER_MS };
	     !reached(ipc, record) && !abandoned(ipc, record); femur_backoff_pause(&backoff)) {
		if (femur_device_fault(ipc->device))
			return femur_device_fault(ipc->device);
		if (!block)
			return FEMUR_NOT_READY;
	}
	return FEMUR_OK;
}

enum femur_status femur_ipc_event_finish(struct femur_ipc_event *ipc, bool block)
{
	return finish(ipc, ipc->page->records, block);
}

static bool is_passed(struct femur_condition *condition)
{
	const struct waiter *waiter = (struct waiter *)condition;

	return finish(waiter->ipc, waiter->record, false) != FEMUR_NOT_READY;
}

static void end_wait(struct femur_condition *condition)
{
	release(((struct waiter *)condition)->ipc);
}

enum femur_status femur_ipc_event_await(struct femur_ipc_event *ipc, struct femur_stream *stream)
{
	uint64_t record = ipc->page->records;
	enum femur_status status = finish(ipc, record, false);

	if (status != FEMUR_NOT_READY)
		return status;

	struct waiter *waiter = malloc(sizeof(*waiter));

	if (!waiter)
		return FEMUR_NO_MEMORY;
	*waiter = (struct waiter){ { .is_met = is_passed, .cleanup = end_wait }, ipc, record };
	ipc->references++;
	return femur_stream_await_condition(stream, &waiter->condition);
}

enum femur_status femur_ipc_event_begin_record(struct femur_ipc_event *ipc, uint64_t *out_record,
					       void **out_word)
{
	const uint64_t record = *out_record = ++ipc->page->records;
	enum femur_status status = record > SLOTS ? finish(ipc, record - SLOTS, true) : FEMUR_OK;

	ipc->own[record % SLOTS] = record;
	*out_word = &ipc->page->reached[record % SLOTS];
	return status;
}

enum femur_status femur_ipc_event_end_record(struct femur_ipc_event *ipc, uint64_t record,
					     enum femur_status written, struct femur_stream *stream,
					     struct femur_fence **out_fence)
{
	if (written) {
		/* Nobody must wait in vain for a record that the stream will not reach. */
		ipc->page->reached[record % SLOTS] = record;
		return written;
	}

	/* If we cannot learn when the write is done, the page is never given back. */
	ipc->references++;

	enum femur_status status = femur_stream_fence(stream, out_fence);
	if ((status || femur_fence_add_host_function(
			       *out_fence, &(struct femur_host_function){ release, ipc })) &&
	    !femur_stream_finish(stream, true))
		release(ipc);
	return status;
}
