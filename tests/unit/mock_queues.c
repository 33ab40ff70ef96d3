/* The mock's signals and queues. It fails the test when a ring or a signal is reused too early. */
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

#define MAX_QUEUES 32

struct signal {
	_Atomic hsa_signal_value_t value;
	atomic_bool stored;
	uint64_t fired_at;
	int readers; /* Packets that have yet to look at it. */
	struct queue *doorbell_of;
};

static struct queue {
	amd_queue_t amd;
	struct signal doorbell;
	uint64_t read, written, rung;
	size_t *records; /* For each slot, its index in mock.packets. */
} queues[MAX_QUEUES];

/* At most one DMA copy waits at a time. */
static struct {
	struct signal *after, *done;
	void *to;
	const void *from;
	size_t size;
} dma;

static uint64_t clock_ticks;

/* The runtime's own threads come here too. This holds the lock until the function returns. */
#define LOCKED __attribute__((cleanup(unlock))) const int locked = pthread_mutex_lock(&lock)
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(const int *unused)
{
	pthread_mutex_unlock(&lock);
}

static struct signal *signal_of(hsa_signal_t signal)
{
	return (struct signal *)signal.handle;
}

static void fire(struct signal *signal)
{
	clock_ticks += 1000;
	if (signal) {
		signal->value--;
		signal->fired_at = clock_ticks;
	}
}

static bool step_dma(void)
{
	if (!dma.done || (dma.after && dma.after->value))
		return false;
	if (dma.after)
		dma.after->readers--;
	memcpy(dma.to, dma.from, dma.size);
	fire(dma.done);
	dma.done = NULL;
	return true;
}

static bool step_queue(struct queue *queue)
{
	if (queue->read == queue->rung)
		return false;

	size_t slot = queue->read % queue->amd.hsa_queue.size;
	union mock_packet *packet = (union mock_packet *)queue->amd.hsa_queue.base_address + slot;
	const struct mock_record *record = &mock.packets[queue->records[slot]];

	assert_memory_equal(packet, &record->packet, sizeof(*packet));
	if (type_of(record) == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
		assert_memory_equal(packet->dispatch.kernarg_address, record->arguments,
				    sizeof(record->arguments));
		if (packet->dispatch.kernel_object == MOCK_COPY_KERNEL)
			memmove((void *)record->arguments[1], (void *)record->arguments[0],
				record->arguments[2]);
	} else if (packet->barrier.dep_signal[0].handle) {
		if (signal_of(packet->barrier.dep_signal[0])->value)
			return false;
		signal_of(packet->barrier.dep_signal[0])->readers--;
	}
	fire(signal_of(packet->barrier.completion_signal));
	memset(packet, 0xee, sizeof(*packet));
	queue->read++;
	return true;
}

/* The newest queue goes first, so that work which does not wait overtakes. */
static bool step(void)
{
	for (int i = mock.queues - 1; i >= 0 && !mock.stalled; i--) {
		if (step_queue(&queues[i]))
			return true;
	}
	return !mock.stalled && step_dma();
}

static void advance(bool polling)
{
	static unsigned polls;

	if (!mock.polls_per_packet) {
		while (step())
			continue;
	} else if (polling && ++polls % mock.polls_per_packet == 0) {
		step();
	}
}

hsa_status_t mock_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *agents,
				hsa_signal_t *signal)
{
	LOCKED;
	static struct signal signals[4096];

	MOCK_ENTER();
	assert_true(mock.signals < (int)COUNT_OF(signals));
	signals[mock.signals].value = value;
	signal->handle = (uintptr_t)&signals[mock.signals++];
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_signal_destroy(hsa_signal_t signal)
{
	return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t mock_signal_load_scacquire(hsa_signal_t signal)
{
	LOCKED;
	advance(true);
	return signal_of(signal)->value;
}

hsa_signal_value_t mock_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
					      hsa_signal_value_t value, uint64_t timeout,
					      hsa_wait_state_t state)
{
	/* A tick is a microsecond. Only a store by the host ends a wait early. */
	if (mock.loses_interrupts) {
		for (; timeout >= 1000 && !atomic_exchange(&signal_of(signal)->stored, false);
		     timeout -= 1000)
			usleep(1000);
		return signal_of(signal)->value;
	}
	mock.sleeps += state == HSA_WAIT_STATE_BLOCKED;
	return mock_signal_load_scacquire(signal);
}

void mock_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
	LOCKED;
	assert_int_equal(signal_of(signal)->readers, 0);
	signal_of(signal)->value = value;
}

struct handler {
	hsa_signal_t signal;
	hsa_amd_signal_handler function;
	void *data;
};

static void *run_handler(void *data)
{
	const struct handler *handler = data;

	while (mock_signal_load_scacquire(handler->signal) > 0)
		usleep(100);
	assert_false(handler->function(0, handler->data));
	return NULL;
}

hsa_status_t mock_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
					   hsa_signal_value_t value,
					   hsa_amd_signal_handler function, void *data)
{
	static struct handler handlers[256];
	static atomic_uint count;
	struct handler *handler = &handlers[count++ % COUNT_OF(handlers)];
	pthread_t thread;

	MOCK_ENTER();
	*handler = (struct handler){ signal, function, data };
	assert_int_equal(pthread_create(&thread, NULL, run_handler, handler), 0);
	pthread_detach(thread);
	return HSA_STATUS_SUCCESS;
}

static void take_packet(struct queue *queue)
{
	size_t slot = queue->rung++ % queue->amd.hsa_queue.size;
	struct mock_record *record = &mock.packets[mock.packet_count];

	assert_true(queue->rung - queue->read <= queue->amd.hsa_queue.size);
	assert_true(mock.packet_count < COUNT_OF(mock.packets));
	queue->records[slot] = mock.packet_count++;
	record->queue = queue - queues;
	record->packet = ((union mock_packet *)queue->amd.hsa_queue.base_address)[slot];
	if (type_of(record) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
		memcpy(record->arguments, record->packet.dispatch.kernarg_address,
		       sizeof(record->arguments));
	else if (record->packet.barrier.dep_signal[0].handle)
		signal_of(record->packet.barrier.dep_signal[0])->readers++;
}

void mock_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
	LOCKED;
	struct queue *queue = signal_of(signal)->doorbell_of;

	if (!queue) {
		signal_of(signal)->value = value;
		signal_of(signal)->stored = true;
		return;
	}
	/* New packets are rung by the index of the last, once the write index has passed it. */
	assert_true((uint64_t)value >= queue->rung);
	assert_int_equal(queue->written, value + 1);
	mock.doorbells++;
	while (queue->rung < queue->written)
		take_packet(queue);
	advance(false);
}

/* Not from malloc, which a test makes fail. */
static void *room(size_t bytes)
{
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

hsa_status_t mock_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
			       void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
			       uint32_t private_bytes, uint32_t group_bytes,
			       hsa_queue_t **out_queue)
{
	LOCKED;
	struct queue *queue = &queues[mock.queues];

	MOCK_ENTER();
	assert_true(mock.queues < MAX_QUEUES);
	queue->doorbell.doorbell_of = queue;
	/* A real signal starts with its kind. */
	queue->doorbell.value = AMD_SIGNAL_KIND_LEGACY_DOORBELL;
	queue->records = room(size * sizeof(*queue->records));
	queue->amd.hsa_queue = (hsa_queue_t){
		.base_address = memset(room(size * 64), 0xee, size * 64),
		.doorbell_signal = { (uintptr_t)&queue->doorbell },
		.size = size,
	};
	*out_queue = &queue->amd.hsa_queue;
	mock.queues++;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_queue_destroy(hsa_queue_t *queue)
{
	assert_ptr_equal(queue, &queues[--mock.queues]);
	munmap(queue->base_address, queue->size * 64);
	munmap(queues[mock.queues].records, queue->size * sizeof(*queues->records));
	return HSA_STATUS_SUCCESS;
}

uint64_t mock_queue_load_read_index_scacquire(const hsa_queue_t *queue)
{
	LOCKED;
	advance(true);
	return ((const struct queue *)queue)->read;
}

void mock_queue_store_write_index_relaxed(const hsa_queue_t *queue, uint64_t value)
{
	LOCKED;
	((struct queue *)queue)->written = value;
}

hsa_status_t mock_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
					hsa_agent_t from_agent, size_t size, uint32_t count,
					const hsa_signal_t *after, hsa_signal_t done)
{
	LOCKED;
	MOCK_ENTER();
	while (dma.done)
		assert_true(step());
	dma.after = count ? signal_of(*after) : NULL;
	dma.done = signal_of(done);
	dma.to = to;
	dma.from = from;
	dma.size = size;
	if (dma.after)
		dma.after->readers++;
	mock.dma_copies++;
	advance(false);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t mock_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
						  hsa_amd_profiling_dispatch_time_t *time)
{
	MOCK_ENTER();
	time->start = time->end = signal_of(signal)->fired_at;
	return HSA_STATUS_SUCCESS;
}
