/*
 * What a runtime can get wrong, in plain HSA. Each MISTAKE defines two cases: NAME makes the
 * mistake, and NAME_avoided does the same work without it. The body returns whether its result is
 * right.
 */
#include <hsa/amd_hsa_signal.h>
#include <pthread.h>
#include <unistd.h>

#include "../harness.h"
#include "plain_hsa.h"

#define MISTAKE(name) \
	static bool mistake_##name(bool wrong); \
	CASE(when_named, name) \
	{ \
		try_mistake(mistake_##name, true); \
	} \
	CASE(when_named, name##_avoided) \
	{ \
		try_mistake(mistake_##name, false); \
	} \
	static bool mistake_##name(bool wrong)

#define UNRELEASED (IN_ORDER | SCOPES(SYSTEM, AGENT))
#define UNACQUIRED (IN_ORDER | SCOPES(AGENT, SYSTEM))

static const hsa_signal_t no_signal;

static void try_mistake(bool (*mistake)(bool wrong), bool wrong)
{
	const bool result_is_right = mistake(wrong);

	EXPECT(result_is_right);
}

static void copy_by_engine(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent)
{
	hsa_signal_t done = new_signal();

	CHECK(hsa_amd_memory_async_copy(to, to_agent, from, from_agent, 4, 0, NULL, done));
	await(done);
}

static bool stores_one(packet_t packet)
{
	run(packet);
	return *(volatile uint32_t *)((struct arguments *)packet.kernarg_address)->to == 1;
}

MISTAKE(no_release_for_the_host)
{
	return stores_one(kernel("store", wrong ? UNRELEASED : SAFE, allocate(HOST_COARSE), 1));
}

MISTAKE(no_release_for_a_copy_engine)
{
	uint32_t *device = allocate(DEVICE), *host = host_word(0);

	run(kernel("store", wrong ? UNRELEASED : SAFE, device, 1));
	copy_by_engine(host, cpu, device, gpus[0]);
	return *host == 1;
}

MISTAKE(no_release_for_a_peer)
{
	uint32_t *device = allocate(DEVICE);

	CHECK(hsa_amd_agents_allow_access(2, gpus, NULL, device));
	run(kernel("store", wrong ? UNRELEASED : SAFE, device, 1));
	current = 1;
	return fetch(device) == 1;
}

MISTAKE(no_acquire_after_the_host)
{
	uint32_t *word = allocate(HOST_COARSE);

	*word = 2;
	fetch(word);
	*word = 1;
	return stores_one(kernel("copy", wrong ? UNACQUIRED : SAFE, host_word(0), (uint64_t)word));
}

MISTAKE(no_acquire_after_a_copy_engine)
{
	uint32_t *device = allocate(DEVICE);
	packet_t read = kernel("copy", wrong ? UNACQUIRED : SAFE, host_word(0), (uint64_t)device);

	copy_by_engine(device, gpus[0], host_word(1), cpu);
	return stores_one(read);
}

static bool passes_a_word_on(uint16_t writer, uint16_t reader)
{
	uint32_t *device = allocate(DEVICE), *result = host_word(0);
	hsa_queue_t *queue = new_queue();
	packet_t write = kernel("store", writer, device, 1);
	packet_t read = kernel("copy", reader, result, (uint64_t)device);

	publish(queue, write);
	await(submit(queue, read));
	await(write.completion_signal);
	return *result == 1;
}

MISTAKE(no_release_between_kernels)
{
	return passes_a_word_on(wrong ? SCOPES(AGENT, NONE) : SCOPES(AGENT, AGENT), UNACQUIRED);
}

MISTAKE(no_acquire_between_kernels)
{
	return passes_a_word_on(UNRELEASED, wrong ? IN_ORDER | SCOPES(NONE, SYSTEM) : UNACQUIRED);
}

MISTAKE(no_barrier_bit)
{
	return passes_a_word_on(SAFE, wrong ? SAFE & ~IN_ORDER : SAFE);
}

MISTAKE(no_wait_for_another_queue)
{
	hsa_queue_t *first = new_queue();
	hsa_queue_t *second = new_queue();

	for (uint32_t round = 1; round <= 30; round++) {
		uint32_t *word = host_word(0), *result = host_word(0);
		packet_t write = kernel("store", SAFE, word, round);
		packet_t read = kernel("copy", SAFE, result, (uint64_t)word);

		submit(first, write);
		if (!wrong)
			submit(second, barrier(write.completion_signal));
		await(submit(second, read));
		await(write.completion_signal);
		if (*result != round)
			return false;
	}
	return true;
}

MISTAKE(arguments_reused_early)
{
	hsa_queue_t *queue = new_queue();
	uint32_t *result = host_word(0);
	packet_t packet = kernel("store", SAFE, result, 1);
	hsa_signal_t gate = close_gate(queue);

	submit(queue, packet);
	let_gpu_look();
	if (wrong)
		((struct arguments *)packet.kernarg_address)->what = 2;
	hsa_signal_store_screlease(gate, 0);
	await(packet.completion_signal);
	return *result == 1;
}

/* Two launches have their arguments in coarse-grained memory, this many bytes apart. */
static bool launches_twice(size_t distance, uint16_t second_header)
{
	char *block = (char *)allocate(HOST_COARSE);
	uint32_t *result = host_word(0);

	for (uint32_t i = 0; i < 2; i++) {
		packet_t packet = kernel("store", i ? second_header : SAFE, result, i);

		packet.kernarg_address = memcpy(block + i * distance, packet.kernarg_address,
						sizeof(struct arguments));
		run(packet);
	}
	return *result == 1;
}

MISTAKE(arguments_share_a_line)
{
	return launches_twice(wrong ? 96 : 128, UNACQUIRED);
}

MISTAKE(arguments_wrap_without_acquire)
{
	return launches_twice(0, wrong ? UNACQUIRED : SAFE);
}

MISTAKE(read_index_taken_for_completion)
{
	hsa_queue_t *queue = new_queue();
	volatile uint32_t *result = host_word(0), *go = host_word(!wrong);
	hsa_signal_t done = submit(queue, kernel("store_when_told", SAFE, result, (uint64_t)go));

	if (!wrong)
		await(done);
	while (!hsa_queue_load_read_index_scacquire(queue))
		usleep(100);
	return *result == 1;
}

MISTAKE(header_before_body)
{
	hsa_queue_t *queue = new_queue();
	packet_t packet = barrier(no_signal);
	packet_t *slot = publish(queue, wrong ? (packet_t){ packet.header } : packet);

	let_gpu_look();
	slot->completion_signal = packet.completion_signal;
	ring(queue);
	await(packet.completion_signal);
	return true;
}

MISTAKE(ring_overrun)
{
	hsa_queue_t *queue = new_queue();
	hsa_signal_t gate = close_gate(queue), last = no_signal;

	let_gpu_look();
	for (int i = 1; i < RING_SIZE + wrong; i++)
		last = publish(queue, barrier(no_signal))->completion_signal;
	ring(queue);
	let_gpu_look();
	hsa_signal_store_screlease(gate, 0);
	await(last);
	return true;
}

/* Publishes two packets, and rings after the first, the second, or neither. */
static bool rings_after(int position)
{
	hsa_queue_t *queue = new_queue();
	hsa_signal_t last = no_signal;

	for (int i = 1; i <= 2; i++) {
		last = publish(queue, barrier(no_signal))->completion_signal;
		if (i == position)
			ring(queue);
		let_gpu_look();
	}
	await(last);
	return true;
}

MISTAKE(no_doorbell)
{
	return rings_after(wrong ? 0 : 2);
}

MISTAKE(doorbell_too_early)
{
	return rings_after(wrong ? 1 : 2);
}

MISTAKE(signal_reset_under_a_waiter)
{
	hsa_queue_t *queue = new_queue();
	packet_t giver = barrier(no_signal);
	hsa_signal_t gate = close_gate(queue);
	hsa_signal_t done = submit(queue, barrier(giver.completion_signal));

	let_gpu_look();
	run(giver);
	if (wrong)
		hsa_signal_store_screlease(giver.completion_signal, 1);
	hsa_signal_store_screlease(gate, 0);
	await(done);
	return true;
}

MISTAKE(queues_wait_for_each_other)
{
	hsa_queue_t *first = new_queue();
	hsa_queue_t *second = new_queue();
	packet_t ends[] = { barrier(no_signal), barrier(no_signal) };

	submit(first, barrier(ends[1].completion_signal));
	submit(second, barrier(wrong ? ends[0].completion_signal : no_signal));
	submit(second, ends[1]);
	await(submit(first, ends[0]));
	return true;
}

static void *sleep_on(void *signal)
{
	await(*(hsa_signal_t *)signal);
	return NULL;
}

/* A thread that is not yet asleep sees the value, so there are several tries. */
MISTAKE(no_interrupt)
{
	for (int i = 0; i < (wrong ? 20 : 1); i++) {
		static packet_t packet;
		static hsa_signal_t signal;
		pthread_t sleeper;

		signal = new_signal();
		packet = kernel("store", SAFE, &((amd_signal_t *)signal.handle)->value, 0);
		pthread_create(&sleeper, NULL, sleep_on, &signal);
		usleep(50000);
		if (!wrong) {
			packet = barrier(no_signal);
			packet.completion_signal = signal;
		}
		run(packet);
		usleep(200000);
		if (wrong ? pthread_tryjoin_np(sleeper, NULL) : pthread_join(sleeper, NULL))
			return false;
	}
	return true;
}

MISTAKE(pageable_memory)
{
	static uint32_t word;

	return stores_one(kernel("store", SAFE, wrong ? &word : host_word(0), 1));
}

MISTAKE(freed_memory)
{
	uint32_t *device = allocate(DEVICE);
	packet_t write = kernel("store", SAFE, device, 1);

	run(barrier(no_signal));
	if (wrong)
		CHECK(hsa_amd_memory_pool_free(device));
	run(write);
	return fetch(device) == 1;
}

MISTAKE(peer_memory_not_mapped)
{
	uint32_t *device = allocate(DEVICE);

	run(kernel("store", SAFE, device, 1));
	CHECK(hsa_amd_agents_allow_access(wrong ? 1 : 2, gpus, NULL, device));
	current = 1;
	return fetch(device) == 1;
}

MISTAKE(host_address_of_registered_memory)
{
	/* A GPU reads whole cache lines. */
	static _Alignas(128) uint32_t line[32];
	void *for_gpu;

	CHECK(hsa_amd_memory_lock(line, sizeof(line), gpus, 1, &for_gpu));
	run(kernel("store", SAFE, wrong ? line : for_gpu, 1));
	return line[0] == 1;
}

MISTAKE(host_touches_device_memory)
{
	uint32_t *device = allocate(DEVICE);

	run(kernel("store", SAFE, device, 1));
	return (wrong ? *device : fetch(device)) == 1;
}

MISTAKE(device_memory_taken_for_zero)
{
	uint32_t *device = allocate(DEVICE);

	if (!wrong)
		CHECK(hsa_amd_memory_fill(device, 0, 1));
	return fetch(device) == 0;
}

static bool stores_zero(const char *name, bool initialised)
{
	uint32_t *result = host_word(1);

	run(kernel(name, SAFE, result, initialised));
	return *result == 0;
}

MISTAKE(lds_taken_for_zero)
{
	return stores_zero("read_lds", !wrong);
}

MISTAKE(register_taken_for_zero)
{
	return stores_zero("read_register", !wrong);
}

MISTAKE(argument_left_unset)
{
	uint32_t *result = host_word(1);
	packet_t packet = kernel("store", SAFE, result, 0);

	packet.kernarg_address = memcpy(allocate(HOST_COARSE), packet.kernarg_address,
					wrong ? sizeof(void *) : sizeof(struct arguments));
	run(packet);
	return *result == 0;
}

static bool has_arguments_at(char *place)
{
	packet_t packet = kernel("store", SAFE, host_word(0), 1);

	packet.kernarg_address = memcpy(place, packet.kernarg_address, sizeof(struct arguments));
	return stores_one(packet);
}

MISTAKE(arguments_misaligned)
{
	return has_arguments_at((char *)allocate(HOST_FINE) + (wrong ? 8 : 16));
}

MISTAKE(arguments_not_mapped)
{
	static _Alignas(16) char pageable[sizeof(struct arguments)];

	return has_arguments_at(wrong ? pageable : (char *)allocate(HOST_FINE));
}

MISTAKE(static_lds_too_small)
{
	packet_t packet = kernel("write_lds", SAFE, host_word(0), 0);

	packet.group_segment_size -= wrong;
	return stores_one(packet);
}

MISTAKE(dynamic_lds_too_small)
{
	packet_t packet = kernel("write_lds", SAFE, host_word(0), 256);

	packet.group_segment_size = wrong ? 1024 : 1028;
	return stores_one(packet);
}

MISTAKE(scratch_taken_for_granted)
{
	packet_t packet = kernel("write_stack", SAFE, host_word(0), 0);

	packet.private_segment_size *= !wrong;
	return stores_one(packet);
}

/* ROCr takes back a stack of the second size after each kernel. */
MISTAKE(dynamic_stack_too_small)
{
	bool right = true;

	for (uint32_t size = 1024; size <= 32768; size *= 32) {
		for (int i = 0; i < 2; i++) {
			packet_t packet = kernel("write_stack", SAFE, host_word(0), size / 4 - 8);

			packet.private_segment_size = wrong ? size - 64 : size;
			right &= stores_one(packet);
		}
	}
	return right;
}

MISTAKE(code_changed_without_a_flush)
{
	const uint32_t s_endpgm = 0xbf810000, entry_offset_at = 4;
	uint32_t *result = host_word(0);
	packet_t first = kernel("add_integer", SAFE, result, 0);
	packet_t second = kernel("add_integer", SAFE, result, 0);
	char *descriptor = (char *)first.kernel_object;

	run(first);
	run(kernel("store", SAFE, descriptor + fetch((uint32_t *)descriptor + entry_offset_at),
		   s_endpgm));
	if (!wrong)
		load_code();
	run(second);
	return *result == 1;
}

MISTAKE(mailbox_in_coarse_memory)
{
	hsa_queue_t *queue = new_queue();
	uint32_t *go = allocate(wrong ? HOST_COARSE : HOST_FINE), *result = host_word(0);

	*go = !wrong;
	await(submit(queue, kernel("store_when_told", SAFE, result, (uint64_t)go)));
	return *result == 1;
}

static bool adds(const char *name, enum memory memory, uint32_t sum)
{
	uint32_t *word = allocate(memory);

	run(kernel("store", SAFE, word, 0));
	run(kernel(name, SAFE, word, 0));
	return fetch(word) == sum;
}

MISTAKE(atomic_without_a_link_for_it)
{
	return adds("add_integer", wrong ? HOST_FINE : DEVICE, 1);
}

MISTAKE(float_atomic_on_fine_memory)
{
	return adds("add_float", wrong ? HOST_FINE : DEVICE, 0x3f800000);
}

static bool is_about_now(uint64_t time)
{
	uint64_t now, second;

	CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
	CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &second));
	return llabs((long long)(now - time)) < 20 * (long long)second;
}

static hsa_signal_t timed_packet(bool profiling)
{
	hsa_queue_t *queue = new_queue();
	packet_t packet = barrier(no_signal);

	CHECK(hsa_amd_profiling_set_profiler_enabled(queue, profiling));
	await(submit(queue, packet));
	return packet.completion_signal;
}

MISTAKE(timestamps_without_profiling)
{
	return ((amd_signal_t *)timed_packet(!wrong).handle)->end_ts != 0;
}

/* The mistake is right for a clock of 100 MHz that starts with the host's. */
MISTAKE(clock_taken_for_granted)
{
	hsa_amd_profiling_dispatch_time_t time;
	hsa_signal_t signal = timed_packet(true);
	uint64_t second;

	CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &second));
	CHECK(hsa_amd_profiling_get_dispatch_time(gpus[0], signal, &time));
	return is_about_now(wrong ? ((amd_signal_t *)signal.handle)->end_ts * (second / 100000000)
				  : time.end);
}

MISTAKE(device_memory_taken_for_unlimited)
{
	size_t size;
	void *block;

	CHECK(hsa_amd_memory_pool_get_info(pools[DEVICE], HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
	CHECK(hsa_amd_memory_pool_allocate(pools[DEVICE], size / 2, 0, &block));
	return !hsa_amd_memory_pool_allocate(pools[DEVICE], size / (wrong ? 4 : 8) * 3, 0, &block);
}

/* Each group takes all of a compute unit's LDS. */
static bool all_groups_meet(hsa_queue_type32_t type, uint32_t extra_groups)
{
	uint32_t *counts = memset(allocate(HOST_FINE), 0, 8), groups;
	packet_t packet;

	CHECK(hsa_agent_get_info(gpus[0], (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
				 &groups));
	groups += extra_groups;
	packet = kernel("meet", SAFE, counts, groups);
	packet.grid_size_x = groups;
	packet.group_segment_size = 64 << 10;
	await(submit(queue_of(type), packet));
	return counts[1] == groups;
}

MISTAKE(grid_taken_for_resident)
{
	return all_groups_meet(HSA_QUEUE_TYPE_SINGLE, wrong);
}

MISTAKE(cooperative_grid_too_large)
{
	return all_groups_meet(HSA_QUEUE_TYPE_COOPERATIVE, wrong);
}

MISTAKE(value_barrier_on_rdna)
{
	packet_t packet = barrier(no_signal);

	if (wrong) {
		packet.header = SAFE | HSA_PACKET_TYPE_VENDOR_SPECIFIC;
		packet.setup = 2;
	}
	run(packet);
	return true;
}

MISTAKE(no_release_for_another_xcc)
{
	uint32_t *flags = memset(allocate(HOST_FINE), 0, 12);
	packet_t packet = kernel("hand_on", SAFE, allocate(DEVICE), (uint64_t)flags);

	flags[1] = !wrong;
	packet.grid_size_x = 2;
	run(packet);
	return flags[2] == 1;
}

MISTAKE(no_acquire_for_arguments_on_rdna4)
{
	return stores_one(kernel("store", wrong ? UNACQUIRED : SAFE, host_word(0), 1));
}

static void start(void)
{
	start_hsa(getenv("CODE_OBJECT"));
}

int main(int argc, char **argv)
{
	before_first_case = start;

	const int status = run_cases(argc, argv);

	/* This skips the exit handlers, since a case may leave work on its queues. */
	fflush(stdout);
	_Exit(status);
}
