/* The order of work, as HIP's documentation gives it. Expects two GPUs. */
#include <chrono>
#include <random>
#include <thread>

#include <sys/resource.h>
#include <unistd.h>

#include "harness.h"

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

/* A step goes to a random stream, ordered after the last by an event or by the null stream's rule.
 */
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

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
