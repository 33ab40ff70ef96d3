/* The layouts and numbers here are fixed by ROCm's device library (ockl, hostcall_impl.cl). */
#include "hostcall/hostcall.h"

#include <string.h>

#include "device/machine.h"
#include "hostcall/heap.h"
#include "hostcall/printf.h"
#include "queue/fault.h"
#include "util/clock.h"
#include "util/thread.h"

#define LANES 64
#define SLOT_WORDS 8
#define CONTROL_READY 1u
/*
 * While kernels may run, the server polls instead of relying on interrupts, as AMD's runtime does
 * (devhostcall.cpp).
 */
#define SHORTEST_SLEEP_NS (4 * NS_PER_MS)
#define LONGEST_SLEEP_NS (128 * NS_PER_MS)

enum service {
	SERVICE_FUNCTION_CALL = 1,
	SERVICE_PRINTF = 2,
	SERVICE_MEMORY = 3
};

struct request {
	uint64_t next;
	uint64_t active_lanes;
	uint32_t service;
	_Atomic uint32_t control;
};

/*
 * A link in either stack has a request's index under `index_mask` and an ABA tag above it. A link
 * of 0 ends the stack.
 */
struct buffer {
	struct request *requests;
	uint64_t (*slots)[LANES][SLOT_WORDS];
	hsa_signal_t doorbell;
	uint64_t free_stack;
	_Atomic uint64_t ready_stack;
	uint64_t index_mask;

	/* Device code does not know the remaining fields. */
	struct femur_queue *queue;
	struct femur_hostcall_link link;
	struct buffer *next;
};

static struct femur_mutex lock = FEMUR_LOCK(SETUP); /* The server thread never takes it. */
static struct buffer *_Atomic buffers;
static hsa_signal_t doorbell;
static atomic_bool asleep; /* True while the server sleeps with no timeout. */

/*
 * Frees the address in slot[0]. If that is 0, it allocates slot[1] bytes and puts their address
 * there.
 */
static void serve_memory(struct femur_device *device, uint64_t *slot)
{
	if (slot[0])
		femur_kernel_heap_give(device, (void *)slot[0]);
	else
		slot[0] = (uintptr_t)femur_kernel_heap_take(device, slot[1]);
}

static void serve_function_call(uint64_t *slot)
{
	uint64_t results[2] = { 0 };

	((void (*)(uint64_t *, const uint64_t *))slot[0])(results, slot + 1);
	memcpy(slot, results, sizeof(results));
}

static void serve_request(struct buffer *buffer, uint64_t index)
{
	struct request *request = &buffer->requests[index];
	bool asserted = false;

	for (uint64_t lanes = request->active_lanes; lanes; lanes &= lanes - 1) {
		uint64_t *slot = buffer->slots[index][__builtin_ctzll(lanes)];

		if (request->service == SERVICE_PRINTF) {
			asserted |= femur_printf_receive(slot);
		} else if (request->service == SERVICE_MEMORY) {
			serve_memory(femur_queue_device(buffer->queue), slot);
		} else if (request->service == SERVICE_FUNCTION_CALL) {
			serve_function_call(slot);
		} else {
			femur_warn("a kernel asked for host service %u, which Femur does not have",
				   request->service);
			break;
		}
	}
	if (asserted)
		femur_queue_device(buffer->queue)->asserted = true;
	/*
	 * If it were answered, the wave would trap, and ROCr aborts for a trap on the cooperative
	 * queue.
	 */
	if (asserted && femur_queue_traits(buffer->queue)->cooperative)
		femur_queue_fail(buffer->queue, FEMUR_FAULT_ASSERT, "an assertion failed");
	else
		request->control &= ~CONTROL_READY;
}

/*
 * The server sets `asleep` before it reads `hostcalls_until`, and a launch does the reverse. So
 * each launch is either seen here or wakes the server.
 */
static bool may_sleep(void)
{
	asleep = true;
	for (const struct buffer *buffer = buffers; buffer; buffer = buffer->next) {
		if (femur_device_expects_hostcalls(femur_queue_device(buffer->queue)))
			asleep = false;
	}
	return asleep;
}

static hsa_signal_value_t wait_for_doorbell(hsa_signal_value_t doorbell_value)
{
	for (struct femur_backoff backoff = { LONGEST_SLEEP_NS, .sleep_ns = SHORTEST_SLEEP_NS };;) {
		uint64_t ticks = backoff.slept_ns >= LONGEST_SLEEP_NS && may_sleep()
					 ? UINT64_MAX
					 : femur_machine.ticks_per_second *
						   femur_backoff_next_sleep(&backoff) /
						   NS_PER_SECOND;
		hsa_signal_value_t now = femur_hsa.signal_wait_scacquire(
			doorbell, HSA_SIGNAL_CONDITION_NE, doorbell_value, ticks,
			HSA_WAIT_STATE_BLOCKED);

		asleep = false;
		if (now != doorbell_value)
			return now;
	}
}

static void *serve(void *unused)
{
	for (hsa_signal_value_t doorbell_value = 0;;) {
		doorbell_value = wait_for_doorbell(doorbell_value);
		for (struct buffer *buffer = buffers; buffer; buffer = buffer->next) {
			for (uint64_t top = atomic_exchange(&buffer->ready_stack, 0); top;) {
				uint64_t index = top & buffer->index_mask;

				/*
				 * The link is read first, because a served request belongs to the
				 * wave again.
				 */
				top = buffer->requests[index].next;
				serve_request(buffer, index);
			}
		}
	}
	return unused;
}

static enum femur_status start_server(void)
{
	enum femur_status status = FEMUR_HSA(signal_create, 0, 0, NULL, &doorbell);

	if (!status && (status = femur_thread_start("femur-hostcall", serve, NULL))) {
		femur_hsa.signal_destroy(doorbell);
		doorbell.handle = 0;
	}
	return status;
}

/* Device code assumes that a request is always free, so there is one for each possible wave. */
static enum femur_status create_buffer(struct femur_queue *queue)
{
	struct femur_device *device = femur_queue_device(queue);
	size_t count = MAX(device->info.compute_units * device->info.waves_per_cu, 2);
	enum femur_status status = doorbell.handle ? FEMUR_OK : start_server();
	struct buffer *buffer;

	if (!status)
		status = femur_pool_allocate(
			device->host->pools.fine,
			sizeof(*buffer) + count * (sizeof(struct request) + sizeof(*buffer->slots)),
			&device->agent, 1, (void **)&buffer);
	if (status)
		return status;

	struct request *requests = (struct request *)(buffer + 1);
	uint64_t tag = UINT64_C(2) << (63 - __builtin_clzll(count - 1));

	for (size_t i = 0; i < count; i++)
		requests[i] = (struct request){ .next = i ? tag | (i - 1) : 0 };
	*buffer = (struct buffer){
		.requests = requests,
		.slots = (void *)(requests + count),
		.doorbell = doorbell,
		.free_stack = tag | (count - 1),
		.index_mask = tag - 1,
		.queue = queue,
		.link = { buffer, doorbell, .asleep = &asleep },
		.next = buffers,
	};
	buffers = buffer;
	femur_queue_set_hostcall_link(queue, &buffer->link);
	return FEMUR_OK;
}

enum femur_status femur_hostcall_prepare(struct femur_queue *queue,
					 const struct femur_kernel *kernel)
{
	struct femur_device *device = femur_queue_device(queue);
	enum femur_status status = FEMUR_OK;

	if (femur_hostcall_ready(queue, kernel))
		return FEMUR_OK;
	if (kernel->needs_hostcall && !device->info.host_atomics)
		return femur_fail_and_warn(
			FEMUR_UNSUPPORTED,
			"%s can call the host (for printf, assert or malloc, or "
			"because it was built with -O0), which needs PCIe atomics; "
			"the link to device %d has none",
			kernel->name, device->ordinal);
	femur_mutex_lock(&lock);
	if (kernel->needs_hostcall && !femur_queue_hostcall_link(queue))
		status = create_buffer(queue);
	if (!status && kernel->needs_heap && !device->hostcall->heap)
		status = femur_kernel_heap_create(device);
	femur_mutex_unlock(&lock);
	return status;
}
