/* The queue processors and the driver, seen through plain HSA. Run under the software GPU. */
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../harness.h"

#define CHECK(call) EQUAL(call, HSA_STATUS_SUCCESS)

static hsa_agent_t cpu, gpu;
static hsa_amd_memory_pool_t host_pool, device_pool;

static hsa_status_t take_first_pool(hsa_amd_memory_pool_t pool, void *out)
{
	*(hsa_amd_memory_pool_t *)out = pool;
	return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
	hsa_device_type_t type;

	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	*(type == HSA_DEVICE_TYPE_GPU ? &gpu : &cpu) = agent;
	hsa_amd_agent_iterate_memory_pools(agent, take_first_pool,
					   type == HSA_DEVICE_TYPE_GPU ? &device_pool : &host_pool);
	return HSA_STATUS_SUCCESS;
}

/* Each case starts HSA afresh, so all but the first show that it can be started again. */
static void start_hsa(void)
{
	CHECK(hsa_init());
	CHECK(hsa_iterate_agents(note_agent, NULL));
}

static void stop_hsa(void)
{
	CHECK(hsa_shut_down());
}

static void *allocate(hsa_amd_memory_pool_t pool, size_t size)
{
	void *memory;

	CHECK(hsa_amd_memory_pool_allocate(pool, size, 0, &memory));
	CHECK(hsa_amd_agents_allow_access(1, &gpu, NULL, memory));
	return memory;
}

static hsa_signal_t new_signal(void)
{
	hsa_signal_t signal;

	CHECK(hsa_signal_create(1, 0, NULL, &signal));
	return signal;
}

static void await_zero(hsa_signal_t signal)
{
	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED))
		continue;
}

struct error_report {
	hsa_status_t status;
	hsa_signal_t pending;
};

static void note_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	struct error_report *report = data;

	report->status = status;
	hsa_signal_store_screlease(report->pending, 0);
}

static hsa_queue_t *new_queue(struct error_report *report)
{
	hsa_queue_t *queue;

	CHECK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, report ? note_error : NULL, report, 0,
			       0, &queue));
	return queue;
}

static void submit(hsa_queue_t *queue, uint16_t type, const void *packet)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	uint16_t *slot = (uint16_t *)queue->base_address + index % queue->size * 32;

	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
		sched_yield();
	memcpy(slot + 1, (const uint16_t *)packet + 1, 62);
	__atomic_store_n(slot, type, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, index);
}

static hsa_signal_t submit_barrier(hsa_queue_t *queue, uint16_t type, hsa_signal_t a,
				   hsa_signal_t b)
{
	hsa_barrier_and_packet_t packet = { .dep_signal = { [0] = a, [4] = b },
					    .completion_signal = new_signal() };

	submit(queue, type, &packet);
	return packet.completion_signal;
}

/* Once a fresh queue has done two packets in turn, every older queue has been looked at. */
static void let_queues_run(void)
{
	hsa_queue_t *queue = new_queue(NULL);
	const hsa_signal_t none = { 0 };

	for (int i = 0; i < 2; i++)
		await_zero(submit_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, none, none));
	CHECK(hsa_queue_destroy(queue));
}

CASE(everywhere, a_blocked_barrier_holds_up_only_its_queue)
{
	hsa_queue_t *queues[] = { new_queue(NULL), new_queue(NULL) };
	hsa_signal_t a = new_signal(), b = new_signal();
	hsa_signal_t both = submit_barrier(queues[0], HSA_PACKET_TYPE_BARRIER_AND, a, b);
	hsa_signal_t either = submit_barrier(queues[1], HSA_PACKET_TYPE_BARRIER_OR, a, b);

	let_queues_run();
	EQUAL(hsa_signal_load_scacquire(either), 1);
	hsa_signal_store_screlease(b, 0);
	await_zero(either);
	let_queues_run();
	EQUAL(hsa_signal_load_scacquire(both), 1);
	hsa_signal_store_screlease(a, 0);
	await_zero(both);
	for (int i = 0; i < 2; i++)
		CHECK(hsa_queue_destroy(queues[i]));
}

CASE(everywhere, a_blocked_copy_holds_up_only_its_queue)
{
	uint32_t *host = allocate(host_pool, 4096), *device = allocate(device_pool, 4096);
	hsa_signal_t gate = new_signal(), up = new_signal(), down = new_signal();

	CHECK(hsa_amd_memory_fill(device, 0x11223344, 1024));
	CHECK(hsa_amd_memory_async_copy(device, gpu, host, cpu, 4, 1, &gate, up));
	CHECK(hsa_amd_memory_async_copy(host + 1, cpu, device + 1023, gpu, 4, 0, NULL, down));
	await_zero(down);
	EQUAL(host[1], 0x11223344);
	EQUAL(hsa_signal_load_scacquire(up), 1);

	host[0] = 99;
	hsa_signal_store_screlease(gate, 0);
	await_zero(up);
	CHECK(hsa_memory_copy(host + 2, device, 4));
	EQUAL(host[2], 99);
}

enum {
	PRODUCERS = 3,
	PACKETS_EACH = 2000
};

struct production {
	hsa_queue_t *queue;
	hsa_barrier_and_packet_t packet;
};

static void *produce(void *data)
{
	struct production *production = data;

	for (int i = 0; i < PACKETS_EACH; i++)
		submit(production->queue, HSA_PACKET_TYPE_BARRIER_AND, &production->packet);
	return NULL;
}

CASE(everywhere, racing_producers_lose_no_packet)
{
	struct production production = { new_queue(NULL), { .completion_signal = new_signal() } };
	pthread_t threads[PRODUCERS];

	hsa_signal_store_relaxed(production.packet.completion_signal, PRODUCERS * PACKETS_EACH);
	for (int i = 0; i < PRODUCERS; i++)
		EQUAL(pthread_create(&threads[i], NULL, produce, &production), 0);
	for (int i = 0; i < PRODUCERS; i++)
		pthread_join(threads[i], NULL);
	await_zero(production.packet.completion_signal);
	EQUAL(hsa_queue_load_read_index_scacquire(production.queue), PRODUCERS * PACKETS_EACH);
	CHECK(hsa_queue_destroy(production.queue));
}

static hsa_status_t error_for(uint16_t type, hsa_kernel_dispatch_packet_t packet)
{
	struct error_report report = { .pending = new_signal() };
	hsa_queue_t *queue = new_queue(&report);

	submit(queue, type, &packet);
	/* The queue is left: destroying it would race with the end of ROCr's error handler. */
	await_zero(report.pending);
	return report.status;
}

CASE(everywhere, bad_packets_reach_the_error_callback)
{
	const uint16_t dispatch = HSA_PACKET_TYPE_KERNEL_DISPATCH;
	hsa_kernel_dispatch_packet_t packet = { .setup = 1, 1, 1, 1, 0, 1, 1, 1 };

	EQUAL(error_for(77, packet), HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
	EQUAL(error_for(dispatch, packet), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	packet.group_segment_size = 65537;
	EQUAL(error_for(dispatch, packet), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	packet.workgroup_size_y = 1025;
	EQUAL(error_for(dispatch, packet), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	packet.workgroup_size_y = 0;
	EQUAL(error_for(dispatch, packet), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
}

static uint64_t now(void)
{
	uint64_t ticks;

	CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks));
	return ticks;
}

CASE(everywhere, timestamps_are_on_the_system_clock)
{
	hsa_queue_t *queue = new_queue(NULL);
	hsa_amd_profiling_dispatch_time_t time;
	const hsa_signal_t none = { 0 };
	uint64_t second, before = now();
	hsa_signal_t done;

	CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &second));
	CHECK(hsa_amd_profiling_set_profiler_enabled(queue, 1));
	done = submit_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, none, none);
	await_zero(done);
	CHECK(hsa_amd_profiling_get_dispatch_time(gpu, done, &time));
	/* ROCr fits one clock to the other, which is not exact. */
	EXPECT(before - second / 100 <= time.start && time.start <= time.end);
	EXPECT(time.end <= now() + second / 100);
	CHECK(hsa_queue_destroy(queue));
}

CASE(everywhere, device_memory_runs_out_and_comes_back)
{
	void *first, *second;
	size_t size;

	CHECK(hsa_amd_memory_pool_get_info(device_pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
	first = allocate(device_pool, size / 4 * 3);
	EQUAL(hsa_amd_memory_pool_allocate(device_pool, size / 2, 0, &second),
	      HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	CHECK(hsa_amd_memory_pool_free(first));
	CHECK(hsa_amd_memory_pool_free(allocate(device_pool, size / 2)));
}

CASE(everywhere, a_forked_child_cannot_free_its_parents_memory)
{
	uint32_t *device = allocate(device_pool, 4 << 20), value = 0;

	CHECK(hsa_amd_memory_fill(device, 1234, 1));
	if (fork() == 0) {
		/* The driver refuses, which some builds of ROCr answer with an assertion. */
		signal(SIGABRT, SIG_DFL);
		hsa_amd_memory_pool_free(device);
		_exit(0);
	}
	EXPECT(wait(NULL) > 0);
	CHECK(hsa_memory_copy(&value, device, sizeof(value)));
	EQUAL(value, 1234);
}

int main(int argc, char **argv)
{
	before_each_case = start_hsa;
	after_each_case = stop_hsa;
	return run_cases(argc, argv);
}
