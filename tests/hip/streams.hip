/* The order of work, as HIP's documentation gives it. Expects two GPUs. */
#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include <semaphore.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.h"

using namespace std::chrono_literals;

/* Holds its stream until the host opens the gate, then sets a flag. */
__global__ void gated(int *gate, int *passed)
{
	while (!__hip_atomic_load(gate, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
		__builtin_amdgcn_s_sleep(10);
	*passed = 1;
}

__global__ void copy_value(const int *from, int *to)
{
	*to = *from;
}

/* The result depends on the order of the steps. */
__host__ __device__ static unsigned int mix(unsigned int state, unsigned int step)
{
	return state * 31 + step;
}

__global__ void mix_into(unsigned int *state, unsigned int step)
{
	*state = mix(*state, step);
}

__global__ void mix_through_heap(unsigned int *state, unsigned int step)
{
	volatile unsigned int *copy = new unsigned int(step);

	*state = mix(*state, *copy);
	delete copy;
}

static hipStream_t new_stream(unsigned int flags = hipStreamDefault, int priority = 0)
{
	hipStream_t stream;

	OK(hipStreamCreateWithPriority(&stream, flags, priority));
	return stream;
}

static hipEvent_t new_event(unsigned int flags = hipEventDisableTiming)
{
	hipEvent_t event;

	OK(hipEventCreateWithFlags(&event, flags));
	return event;
}

struct gate {
	int *open = shared<int>(3), *passed = open + 1, *seen = open + 2;

	explicit gate(hipStream_t stream)
	{
		gated<<<1, 1, 0, stream>>>(open, passed);
	}

	/* Work that wrongly does not wait has time to run first. */
	void release() const
	{
		std::this_thread::sleep_for(20ms);
		__atomic_store_n(open, 1, __ATOMIC_RELEASE);
	}

	void expect_to_hold(hipStream_t later) const
	{
		copy_value<<<1, 1, 0, later>>>(passed, seen);
		GIVES(hipErrorNotReady, hipStreamQuery(later));
		release();
		OK(hipStreamSynchronize(later));
		EXPECT(*seen == 1);
	}
};

CASE(everywhere, a_non_blocking_stream_passes_the_null_stream)
{
	hipStream_t stream = new_stream(hipStreamNonBlocking);
	unsigned int *state = shared<unsigned int>();
	gate held(nullptr);

	mix_into<<<1, 1, 0, stream>>>(state, 5);
	OK(hipStreamSynchronize(stream));
	EXPECT(*state == 5 && !*held.passed);
	held.release();
	OK(hipDeviceSynchronize());
	EXPECT(*held.passed);
	OK(hipStreamDestroy(stream));
}

CASE(everywhere, the_null_stream_and_blocking_streams_wait_for_each_other)
{
	hipStream_t stream = new_stream();

	gate(nullptr).expect_to_hold(stream);
	gate(stream).expect_to_hold(nullptr);
	OK(hipStreamDestroy(stream));
}

CASE(on_femur, asking_the_null_stream_covers_blocking_streams_even_destroyed_ones)
{
	hipStream_t stream = new_stream();
	gate held(stream);

	GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
	OK(hipStreamDestroy(stream));
	GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
	OK(hipGetLastError());
	held.expect_to_hold(nullptr);
}

CASE(everywhere, a_wait_is_for_the_record_before_it_on_any_device)
{
	for (int device : { 0, 1 }) {
		hipStream_t first = new_stream(hipStreamNonBlocking);
		hipEvent_t event = new_event();
		gate held(first);

		OK(hipEventRecord(event, first));
		GIVES(hipErrorNotReady, hipEventQuery(event));
		OK(hipSetDevice(device));

		hipStream_t second = new_stream(hipStreamNonBlocking);

		OK(hipStreamWaitEvent(second, event, 0));
		OK(hipEventDestroy(event));
		held.expect_to_hold(second);
		OK(hipStreamDestroy(second));
		OK(hipSetDevice(0));
		OK(hipStreamDestroy(first));
	}
}

CASE(everywhere, an_event_does_not_wait_for_later_work_and_outlives_its_stream)
{
	hipStream_t stream = new_stream(hipStreamNonBlocking);
	hipEvent_t event = new_event();
	unsigned int *state = shared<unsigned int>();

	mix_into<<<1, 1, 0, stream>>>(state, 5);
	OK(hipEventRecord(event, stream));

	gate held(stream);

	OK(hipEventSynchronize(event));
	EXPECT(*state == 5);
	OK(hipEventRecord(event, stream));
	held.release();
	OK(hipStreamDestroy(stream));
	OK(hipEventSynchronize(event));
	EXPECT(*held.passed);
}

CASE(everywhere, elapsed_time_lies_between_the_bounds_that_the_host_knows)
{
	hipEvent_t start = new_event(hipEventDefault), stop = new_event(hipEventDefault);
	const auto before = std::chrono::steady_clock::now();
	float milliseconds;

	OK(hipEventRecord(start, nullptr));
	OK(hipEventSynchronize(start));

	gate held(nullptr);

	OK(hipEventRecord(stop, nullptr));
	GIVES(hipErrorNotReady, hipEventElapsedTime(&milliseconds, start, stop));
	held.release();
	OK(hipEventSynchronize(stop));
	OK(hipEventElapsedTime(&milliseconds, start, stop));
	EXPECT(milliseconds > 19 &&
	       milliseconds * 1ms < (std::chrono::steady_clock::now() - before) * 1.05);
}

CASE(everywhere, freeing_waits_for_the_device)
{
	void *memory;

	OK(hipMalloc(&memory, 1));

	gate held(new_stream(hipStreamNonBlocking));
	std::thread opener([&] { held.release(); });

	OK(hipFree(memory));
	EXPECT(*held.passed);
	opener.join();
}

static long times_asleep()
{
	rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

CASE(on_femur, a_blocking_event_sleeps)
{
	hipEvent_t event = new_event(hipEventBlockingSync);
	gate held(nullptr);

	OK(hipEventRecord(event, nullptr));

	const long before = times_asleep();
	const pid_t waiter = gettid();
	/* The gate opens only once the waiter is seen asleep. */
	std::thread opener([&] {
		for (char state = 0; state != 'S'; std::this_thread::sleep_for(1ms)) {
			FILE *file =
				fopen(("/proc/" + std::to_string(waiter) + "/stat").c_str(), "r");

			EXPECT(file && fscanf(file, "%*d %*s %c", &state) == 1 && !fclose(file));
		}
		held.release();
	});

	OK(hipEventSynchronize(event));
	EXPECT(*held.passed && times_asleep() > before);
	opener.join();
}

/* A step goes to a random stream, and follows the last by an event or the null stream's rule. */
CASE(everywhere, a_chain_across_many_streams_keeps_its_order)
{
	std::vector<hipStream_t> streams = { nullptr };
	unsigned int *state, expected = 0, found;
	hipEvent_t event = new_event();
	std::mt19937 generator(3);
	size_t last = 0;

	for (int i = 1; i < 12; i++)
		streams.push_back(new_stream(i % 2 ? hipStreamNonBlocking : 0, i % 3 - 1));
	OK(hipMalloc(&state, sizeof(*state)));
	OK(hipMemset(state, 0, sizeof(*state)));
	for (unsigned int step = 1; step <= 1500; step++) {
		const size_t next = generator() % 3 ? generator() % streams.size() : 0;

		if (last % 2 || next % 2 || (last && next)) {
			OK(hipEventRecord(event, streams[last]));
			OK(hipStreamWaitEvent(streams[next], event, 0));
		}
		mix_into<<<1, 1, 0, streams[next]>>>(state, step);
		expected = mix(expected, step);
		last = next;
	}
	OK(hipDeviceSynchronize());
	OK(hipMemcpy(&found, state, sizeof(found), hipMemcpyDeviceToHost));
	EXPECT(found == expected);
}

/* Enough launches for both rings to wrap, from more threads than there are queues. */
CASE(on_femur, threads_keep_their_own_order_while_the_rings_wrap)
{
	std::thread threads[6];

	for (int i = 0; i < 6; i++) {
		threads[i] = std::thread([i] {
			hipStream_t stream = i == 0   ? nullptr
					     : i == 1 ? hipStreamPerThread
						      : new_stream();
			unsigned int *state = shared<unsigned int>(), expected = 0;

			for (unsigned int step = i; step < 10000; step++) {
				mix_into<<<1, 1, 0, stream>>>(state, step);
				expected = mix(expected, step);
			}
			OK(hipStreamSynchronize(stream));
			EXPECT(*state == expected);
		});
	}
	for (std::thread &thread : threads)
		thread.join();
}

/* Holds its stream in a host function, as `gate` does in a kernel. */
static void host_gate(void *flags)
{
	while (!__atomic_load_n(static_cast<int *>(flags), __ATOMIC_ACQUIRE))
		std::this_thread::sleep_for(1ms);
	static_cast<int *>(flags)[1] = 1;
}

static void gate_in_callback(hipStream_t, hipError_t status, void *flags)
{
	OK(status);
	host_gate(flags);
}

CASE(everywhere, a_callback_runs_between_the_work_around_it)
{
	static hipStream_t stream = new_stream();
	unsigned int *state = shared<unsigned int>(), expected = 0;
	const hipStreamCallback_t step = [](hipStream_t given, hipError_t status, void *state) {
		EXPECT(given == stream && status == hipSuccess);
		*static_cast<unsigned int *>(state) = mix(*static_cast<unsigned int *>(state), 7);
	};

	for (unsigned int i = 0; i < 50; i++) {
		mix_into<<<1, 1, 0, stream>>>(state, i);
		OK(hipStreamAddCallback(stream, step, state, 0));
		expected = mix(mix(expected, i), 7);
	}
	OK(hipStreamSynchronize(stream));
	EXPECT(*state == expected);
	GIVES(hipErrorInvalidValue, hipStreamAddCallback(stream, nullptr, state, 0));
	GIVES(hipErrorInvalidValue, hipStreamAddCallback(stream, step, state, 1));
}

/* More of each kind than there can be queues. Waiting is catching, through events. */
CASE(on_femur, streams_that_wait_for_the_host_stall_no_others)
{
	const size_t bytes = 1 << 20;
	std::vector<hipStream_t> free, waiting;
	unsigned int *states = shared<unsigned int>(10), expected = 0;
	int *flags = shared<int>(2), *seen = shared<int>(90);
	char *host = shared<char>(bytes), *device;
	hipEvent_t event = new_event();

	OK(hipMalloc(&device, 90 * bytes));
	for (int i = 0; i < 10; i++)
		free.push_back(new_stream(hipStreamNonBlocking));
	for (int i = 0; i < 90; i++) {
		hipStream_t stream = new_stream(hipStreamNonBlocking);

		for (int j = 0; j < 10; j++)
			mix_into<<<1, 1, 0, free[j]>>>(&states[j], i);
		expected = mix(expected, i);
		if (i % 3 == 0)
			OK(hipStreamAddCallback(stream, gate_in_callback, flags, 0));
		else if (i % 3 == 1)
			OK(hipStreamWaitValue32(stream, &flags[1], 1, hipStreamWaitValueEq));
		else
			OK(hipStreamWaitEvent(stream, event, 0));
		OK(hipEventRecord(event, stream));
		OK(hipMemcpyAsync(device + i * bytes, host, bytes, hipMemcpyHostToDevice, stream));
		copy_value<<<1, 1, 0, stream>>>(&flags[1], &seen[i]);
		waiting.push_back(stream);
	}
	for (int j = 0; j < 10; j++) {
		OK(hipStreamSynchronize(free[j]));
		EXPECT(states[j] == expected);
		OK(hipMemcpyAsync(host, device, bytes, hipMemcpyDeviceToHost, free[j]));
		OK(hipStreamSynchronize(free[j]));
	}
	for (hipStream_t stream : waiting)
		GIVES(hipErrorNotReady, hipStreamQuery(stream));
	__atomic_store_n(flags, 1, __ATOMIC_RELEASE);
	OK(hipDeviceSynchronize());
	EXPECT(std::count(seen, seen + 90, 1) == 90);
	for (hipStream_t stream : waiting)
		OK(hipStreamDestroy(stream));
}

/* Where the host can sleep until it is released. */
struct turnstile {
	sem_t open;

	turnstile()
	{
		sem_init(&open, 0, 0);
	}

	static void pass(hipStream_t, hipError_t, void *self)
	{
		while (sem_wait(&static_cast<turnstile *>(self)->open))
			continue;
	}
};

/* Each waits in its own way, and a random few at a time are released and must finish alone. */
CASE(on_femur, ten_thousand_waiting_streams_finish_in_the_order_of_their_release)
{
	/* A strict software GPU takes its time over each packet. */
	const char *seed = getenv("FEMUR_SOFT_STRICT");
	const unsigned int count = seed && *seed ? 1000 : 10000, batch = 500;
	std::vector<hipStream_t> streams(count);
	std::vector<turnstile> turnstiles(count);
	std::vector<unsigned int> order(count);
	unsigned int *states = shared<unsigned int>(count), *words = shared<unsigned int>(count);
	hipStream_t free = new_stream(hipStreamNonBlocking);
	hipEvent_t event = new_event();
	unsigned int *device_words;

	OK(hipMalloc(&device_words, count * sizeof(*device_words)));
	OK(hipMemset(device_words, 0, count * sizeof(*device_words)));
	OK(hipDeviceSynchronize());

	/* Kernels that wait would slow the software GPU, so the hardware queues go to calls. */
	const auto calls = [](unsigned int i) { return i < 20 || i % 20 == 0; };
	const auto word = [&](unsigned int i) {
		return (i % 499 == 23 ? device_words : words) + i;
	};

	for (unsigned int i = 0; i < count; i++) {
		hipStream_t stream = streams[i] = new_stream(i % 2, i % 3 - 1);
		hipStream_t waiter = i % 7 ? stream : new_stream(hipStreamNonBlocking);

		mix_into<<<1, 1, 0, stream>>>(&states[i], 1);
		if (calls(i))
			OK(hipStreamAddCallback(waiter, turnstile::pass, &turnstiles[i], 0));
		else
			OK(hipStreamWaitValue32(waiter, word(i), 1, hipStreamWaitValueEq));
		if (waiter != stream) {
			OK(hipEventRecord(event, waiter));
			OK(hipStreamWaitEvent(stream, event, 0));
			OK(hipStreamDestroy(waiter));
		}
		mix_into<<<1, 1, 0, stream>>>(&states[i], 2);
		order[i] = i;
	}
	std::shuffle(order.begin(), order.end(), std::mt19937(5));
	for (unsigned int done = 0; done < count; done += batch) {
		for (unsigned int at = done; at < done + batch; at++) {
			const unsigned int i = order[at];

			GIVES(hipErrorNotReady, hipStreamQuery(streams[i]));
			EXPECT(states[i] <= 1);
			if (calls(i))
				sem_post(&turnstiles[i].open);
			else
				OK(hipStreamWriteValue32(free, word(i), 1, 0));
			mix_into<<<1, 1, 0, streams[i]>>>(&states[i], 3);
		}
		for (unsigned int at = done; at < done + batch; at++) {
			OK(hipStreamSynchronize(streams[order[at]]));
			EXPECT(states[order[at]] == mix(mix(1, 2), 3));
			mix_into<<<1, 1, 0, streams[order[at]]>>>(&states[order[at]], 4);
		}
	}
	OK(hipDeviceSynchronize());
	EXPECT(std::count(states, states + count, mix(mix(mix(1, 2), 3), 4)) == count);
	for (hipStream_t stream : streams)
		OK(hipStreamDestroy(stream));
}

/* Holds more hardware queues than may be held, until it ends. */
struct crowd {
	int *open = shared<int>(2);

	crowd()
	{
		for (int i = 0; i < 20; i++) {
			hipStream_t stream = new_stream(hipStreamNonBlocking);

			OK(hipStreamAddCallback(stream, gate_in_callback, open, 0));
			OK(hipStreamDestroy(stream));
		}
	}

	~crowd()
	{
		__atomic_store_n(open, 1, __ATOMIC_RELEASE);
		OK(hipDeviceSynchronize());
	}
};

CASE(on_femur, work_that_is_kept_on_the_host_keeps_its_order_times_and_services)
{
	hipStream_t stream = new_stream();
	hipEvent_t start = new_event(hipEventDefault), stop = new_event(hipEventDefault);
	unsigned int *state = shared<unsigned int>(), expected = 0;
	int *flags = shared<int>(2);
	float milliseconds;
	crowd others;

	OK(hipEventRecord(start, stream));
	OK(hipEventSynchronize(start));
	OK(hipStreamAddCallback(stream, gate_in_callback, flags, 0));
	/* More than a ring holds, from both sides of the null stream's rule. */
	for (unsigned int step = 0; step < 9000; step++) {
		(step % 1000 ? mix_into
			     : mix_through_heap)<<<1, 1, 0, step % 100 ? stream : nullptr>>>(state,
											     step);
		expected = mix(expected, step);
	}
	OK(hipEventRecord(stop, stream));
	std::this_thread::sleep_for(20ms);
	GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
	EXPECT(!*state);
	__atomic_store_n(flags, 1, __ATOMIC_RELEASE);
	OK(hipStreamSynchronize(nullptr));
	EXPECT(*state == expected);
	OK(hipEventElapsedTime(&milliseconds, start, stop));
	EXPECT(milliseconds > 19);
}

CASE(on_femur, a_cooperative_launch_that_waits_for_the_host_stalls_no_other)
{
	hipStream_t streams[] = { new_stream(hipStreamNonBlocking),
				  new_stream(hipStreamNonBlocking) };
	unsigned int *state = shared<unsigned int>();
	int *flags = shared<int>(2);

	OK(hipStreamAddCallback(streams[0], gate_in_callback, flags, 0));
	for (unsigned int step : { 0, 1 }) {
		void *arguments[] = { &state, &step };

		OK(hipLaunchCooperativeKernel(reinterpret_cast<void *>(mix_into), 1, 1, arguments,
					      0, streams[step]));
	}
	OK(hipStreamSynchronize(streams[1]));
	EXPECT(*state == 1);
	__atomic_store_n(flags, 1, __ATOMIC_RELEASE);
	OK(hipStreamSynchronize(streams[0]));
	EXPECT(*state == mix(1, 0));
}

/* The two sides take turns, so that the ring runs out while the null stream's order is settled. */
CASE(on_femur, a_full_ring_behind_the_host_blocks_nobody)
{
	hipStream_t blocking = new_stream();
	std::vector<hipStream_t> others(12);
	unsigned int *states = shared<unsigned int>(13), expected = 0;
	int *flags = shared<int>(2);

	/* Some are on the queues that will be held, and the rest have none yet. */
	for (size_t i = 0; i < others.size(); i++) {
		others[i] = new_stream(hipStreamNonBlocking);
		if (i < 8)
			mix_into<<<1, 1, 0, others[i]>>>(&states[i], 0);
	}
	OK(hipStreamAddCallback(blocking, gate_in_callback, flags, 0));

	for (unsigned int step = 0; step < 6000; step++) {
		mix_into<<<1, 1, 0, step % 2 ? blocking : nullptr>>>(&states[12], step);
		expected = mix(expected, step);
	}
	GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
	for (size_t i = 0; i < others.size(); i++) {
		mix_into<<<1, 1, 0, others[i]>>>(&states[i], 7);
		OK(hipStreamSynchronize(others[i]));
		OK(hipStreamDestroy(others[i]));
		EXPECT(states[i] == 7);
	}
	__atomic_store_n(flags, 1, __ATOMIC_RELEASE);
	OK(hipDeviceSynchronize());
	EXPECT(states[12] == expected);
}

CASE(on_femur, ten_thousand_streams_each_keep_their_order)
{
	std::vector<hipStream_t> streams(10000);
	unsigned int *states = shared<unsigned int>(streams.size());

	for (hipStream_t &stream : streams)
		stream = new_stream();
	for (unsigned int step : { 1, 2 })
		for (size_t i = 0; i < streams.size(); i++)
			mix_into<<<1, 1, 0, streams[i]>>>(&states[i], step);
	for (size_t i = 0; i < streams.size(); i++) {
		OK(hipStreamSynchronize(streams[i]));
		EXPECT(states[i] == mix(1, 2));
		OK(hipStreamDestroy(streams[i]));
	}
}

CASE(everywhere, a_stream_waits_until_another_writes_a_word_that_meets_its_condition)
{
	const struct {
		unsigned int condition;
		uint64_t value, mask, misses, meets;
	} rows[] = {
		{ hipStreamWaitValueGte, 5, 0xff, 0x104, 5 },
		{ hipStreamWaitValueEq, 5, 0xff, 6, 0x105 },
		{ hipStreamWaitValueAnd, 0x16, 0xf, 0x19, 2 },
		{ hipStreamWaitValueNor, 1, 7, 6, 4 },
	};
	hipStream_t waiter = new_stream(hipStreamNonBlocking, -1);
	hipStream_t writer = new_stream(hipStreamNonBlocking);

	for (const auto &row : rows) {
		for (int shift : { 0, 32 }) {
			uint64_t *word = shared<uint64_t>();

			*word = row.misses << shift;
			OK(shift ? hipStreamWaitValue64(waiter, word, row.value << shift,
							row.condition, row.mask << shift)
				 : hipStreamWaitValue32(waiter, word, row.value, row.condition,
							row.mask));
			std::this_thread::sleep_for(10ms);
			GIVES(hipErrorNotReady, hipStreamQuery(waiter));
			OK(shift ? hipStreamWriteValue64(writer, word, row.meets << shift, 0)
				 : hipStreamWriteValue32(writer, word, row.meets, 0));
			OK(hipStreamSynchronize(waiter));
			EXPECT(*word == row.meets << shift);
		}
	}

	uint32_t pageable;

	GIVES(hipErrorInvalidValue, hipStreamWriteValue32(writer, &pageable, 0, 0));
}

CASE(on_femur, an_unknown_condition_is_refused)
{
	GIVES(hipErrorInvalidValue, hipStreamWaitValue32(nullptr, shared<int>(), 0, 4));
}

/*
 * A bit of a mask is an XCC's only compute unit (XCC_ID), a pair of them (HW_ID1, from bit 10), or
 * one (HW_ID, from bit 8).
 */
__global__ void note_unit(unsigned int *units)
{
#if defined(__gfx942__) || defined(__gfx950__)
	constexpr int place = 20;
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
	constexpr int place = 23 | 10 << 6;
#else
	constexpr int place = 4 | 8 << 6;
#endif

	atomicOr(units, 1u << __builtin_amdgcn_s_getreg(place | 3 << 11));
}

CASE(everywhere, a_mask_confines_a_stream_to_its_compute_units)
{
	for (uint32_t mask = 1; mask < (gpu_is("gfx9") ? 256 : 16); mask += mask < 16 ? 3 : 19) {
		unsigned int *units = shared<unsigned int>();
		const uint32_t wanted = mask | 1 << 20;
		uint32_t found[2] = {};
		hipStream_t stream;

		OK(hipExtStreamCreateWithCUMask(&stream, 1, &wanted));
		OK(hipExtStreamGetCUMask(stream, 2, found));
		note_unit<<<64, 1, 0, stream>>>(units);
		OK(hipStreamSynchronize(stream));
		EXPECT(found[0] == mask && *units && !(*units & ~mask));
		OK(hipStreamDestroy(stream));
	}
}

/* The second process of the next case. It gets a handle, and then a byte for each step. */
CASE(when_named, partner)
{
	hipIpcEventHandle_t handle;
	hipEvent_t event;
	char step;

	EXPECT(read(0, &handle, sizeof(handle)) == sizeof(handle));
	OK(hipIpcOpenEventHandle(&event, handle));
	GIVES(hipErrorNotReady, hipEventQuery(event));
	EXPECT(write(0, "", 1) == 1);
	OK(hipEventSynchronize(event));
	while (true) {
		gate held(nullptr);

		OK(hipEventRecord(event, nullptr));
		EXPECT(write(0, "", 1) == 1);
		if (read(0, &step, 1) != 1)
			_Exit(EXIT_SUCCESS);
		held.release();
		EXPECT(read(0, &step, 1) == 1);
	}
}

CASE(on_femur, an_event_orders_two_processes_and_outlives_one)
{
	hipEvent_t event = new_event(hipEventDisableTiming | hipEventInterprocess), same;
	hipStream_t stream = new_stream(hipStreamNonBlocking);
	hipIpcEventHandle_t handle;
	int ends[2], status;
	gate held(stream);
	char step;

	OK(hipEventRecord(event, stream));
	OK(hipIpcGetEventHandle(&handle, event));
	GIVES(hipErrorInvalidContext, hipIpcOpenEventHandle(&same, handle));
	GIVES(hipErrorInvalidValue, hipIpcOpenEventHandle(&same, {}));
	EXPECT(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));

	const pid_t child = fork();

	if (!child && dup2(ends[1], 0) == 0)
		_Exit(execl("/proc/self/exe", "streams", "partner", nullptr));
	close(ends[1]);
	EXPECT(write(ends[0], &handle, sizeof(handle)) == sizeof(handle));
	EXPECT(read(ends[0], &step, 1) == 1);
	held.release();

	/* The partner passes the first of its two records, and ends before the second. */
	for (bool last : { false, true }) {
		EXPECT(read(ends[0], &step, 1) == 1);
		OK(hipStreamWaitEvent(stream, event, 0));
		std::this_thread::sleep_for(20ms);
		GIVES(hipErrorNotReady, hipStreamQuery(stream));
		EXPECT(last ? !close(ends[0]) : write(ends[0], "", 1) == 1);
		OK(hipStreamSynchronize(stream));
		EXPECT(last || write(ends[0], "", 1) == 1);
	}
	EXPECT(waitpid(child, &status, 0) == child && !status);
	for (int i = 0; i < 1200; i++)
		OK(hipEventRecord(event, stream));
	OK(hipEventDestroy(event));
	OK(hipStreamSynchronize(stream));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
