/* Stream capture and its rules. Expects two GPUs. */
#include <malloc.h>
#include <thread>

#include "helpers.h"

constexpr hipStreamCaptureMode global = hipStreamCaptureModeGlobal,
			       local = hipStreamCaptureModeThreadLocal,
			       relaxed = hipStreamCaptureModeRelaxed;

__global__ void count_up(int *counter, int amount)
{
	*counter += amount;
}

static hipStreamCaptureStatus status_of(hipStream_t stream)
{
	hipStreamCaptureStatus status;

	OK(hipStreamIsCapturing(stream, &status));
	return status;
}

static void end_with(hipError_t error, hipStream_t stream)
{
	hipGraph_t graph;

	GIVES(error, hipStreamEndCapture(stream, &graph));
	EXPECT(!graph == bool(error));
	EXPECT(status_of(stream) == hipStreamCaptureStatusNone);
	(void)hipGetLastError();
}

static void follow(hipStream_t later, hipStream_t earlier)
{
	hipEvent_t event = new_event();

	OK(hipEventRecord(event, earlier));
	OK(hipStreamWaitEvent(later, event, 0));
}

template <typename F> void in_mode(hipStreamCaptureMode mode, F work)
{
	OK(hipThreadExchangeStreamCaptureMode(&mode));
	EXPECT(mode == global);
	work();
	OK(hipThreadExchangeStreamCaptureMode(&mode));
}

CASE(everywhere, captured_work_runs_only_at_each_launch)
{
	hipStream_t stream = new_stream();
	int *in = shared<int>(), *out = shared<int>(2), *number;

	OK(hipMalloc(&number, 2 * sizeof(int)));

	hipGraph_t graph = captured(stream, [&] {
		EXPECT(status_of(stream) == hipStreamCaptureStatusActive);
		OK(hipMemsetAsync(number, 1, 2 * sizeof(int), stream));
		OK(hipMemcpyAsync(number, in, sizeof(int), hipMemcpyHostToDevice, stream));
		for (int digit : { 2, 3 })
			append<<<1, 1, 0, stream>>>(number, digit);
		OK(hipMemcpyAsync(out, number, 2 * sizeof(int), hipMemcpyDeviceToHost, stream));
	});
	hipGraphExec_t exec = instantiated(graph);

	OK(hipStreamSynchronize(stream));
	EXPECT(!out[0] && listed(hipGraphGetNodes, graph).size() == 5);
	for (*in = 1; *in < 4; ++*in) {
		run(exec, stream);
		EXPECT(out[0] == *in * 100 + 23 && out[1] == 0x01010101);
	}
}

CASE(on_femur, pageable_memory_is_read_in_its_turn)
{
	hipStream_t stream = new_stream();
	int value = 0, result = 0, *number;

	OK(hipMalloc(&number, sizeof(int)));

	hipGraphExec_t exec = instantiated(captured(stream, [&] {
		OK(hipLaunchHostFunc(
			stream, [](void *value) { ++*static_cast<int *>(value); }, &value));
		OK(hipMemcpyAsync(number, &value, sizeof(int), hipMemcpyHostToDevice, stream));
		append<<<1, 1, 0, stream>>>(number, 7);
		OK(hipMemcpyAsync(&result, number, sizeof(int), hipMemcpyDeviceToHost, stream));
	}));

	for (int expected : { 17, 27 }) {
		run(exec, stream);
		EXPECT(result == expected);
	}
}

CASE(on_femur, a_fill_or_copy_of_nothing_makes_no_node)
{
	hipStream_t stream = new_stream();
	int *memory = shared<int>(2);
	hipGraph_t graph = captured(stream, [&] {
		OK(hipMemsetAsync(memory, 1, 0, stream));
		OK(hipMemcpyAsync(memory, memory + 1, 0, hipMemcpyDefault, stream));
	});

	EXPECT(listed(hipGraphGetNodes, graph).empty());
	run(instantiated(graph), stream);
}

CASE(since_6, a_stream_joins_a_capture_by_waiting_for_its_event)
{
	hipStream_t first = new_stream(), second = new_stream();
	int *number = shared<int>();
	hipGraph_t graph = captured(first, [&] {
		hipStreamCaptureStatus status;
		unsigned long long ids[2];

		append<<<1, 1, 0, first>>>(number, 1);
		follow(second, first);
		OK(hipStreamGetCaptureInfo(first, &status, &ids[0]));
		OK(hipStreamGetCaptureInfo(second, &status, &ids[1]));
		EXPECT(status == hipStreamCaptureStatusActive && ids[0] == ids[1]);
		append<<<1, 1, 0, second>>>(number, 2);
		follow(first, second);
		append<<<1, 1, 0, first>>>(number, 3);
	});

	EXPECT(status_of(second) == hipStreamCaptureStatusNone);
	run(instantiated(graph), first);
	EXPECT(*number == 123);
}

CASE(since_6, the_program_can_choose_what_the_next_node_follows)
{
	hipStream_t stream = new_stream(), other = new_stream();
	int *numbers = shared<int>(3);

	captured(stream, [&] {
		follow(other, stream);
		append<<<1, 1, 0, stream>>>(numbers, 1);

		nodes first = tips_of(stream);

		/* A node that is dropped from the tips counts as joined. */
		append<<<1, 1, 0, other>>>(numbers + 2, 1);
		follow(stream, other);
		OK(hipStreamUpdateCaptureDependencies(stream, nullptr, 0,
						      hipStreamSetCaptureDependencies));
		append<<<1, 1, 0, stream>>>(numbers + 1, 2);
		EXPECT(listed(hipGraphNodeGetDependencies, tips_of(stream)[0]).empty());
		for (int i = 0; i < 2; i++)
			OK(hipStreamUpdateCaptureDependencies(stream, first.data(), 1,
							      hipStreamAddCaptureDependencies));
		append<<<1, 1, 0, stream>>>(numbers, 3);
		EXPECT(listed(hipGraphNodeGetDependencies, tips_of(stream)[0]).size() == 2);
	});
	GIVES(hipErrorIllegalState, hipStreamUpdateCaptureDependencies(stream, nullptr, 0, 0));
}

CASE(on_femur, a_capture_ends_only_where_it_began_and_when_all_have_joined)
{
	hipStream_t first = new_stream(), second = new_stream();
	int *number = shared<int>();
	hipGraph_t graph;

	GIVES(hipErrorStreamCaptureUnsupported, hipStreamBeginCapture(nullptr, global));
	GIVES(hipErrorIllegalState, hipStreamEndCapture(first, &graph));
	OK(hipStreamBeginCapture(first, global));
	GIVES(hipErrorIllegalState, hipStreamBeginCapture(first, global));
	follow(second, first);
	append<<<1, 1, 0, second>>>(number, 1);
	GIVES(hipErrorStreamCaptureUnmatched, hipStreamEndCapture(second, &graph));
	std::thread([&] {
		GIVES(hipErrorStreamCaptureWrongThread, hipStreamEndCapture(first, &graph));
	}).join();
	end_with(hipErrorStreamCaptureUnjoined, first);
	EXPECT(status_of(second) == hipStreamCaptureStatusNone);

	OK(hipStreamBeginCapture(first, relaxed));
	std::thread([&] { end_with(hipSuccess, first); }).join();
}

CASE(on_femur, two_captures_cannot_merge)
{
	hipStream_t streams[] = { new_stream(), new_stream() };
	hipEvent_t event = new_event();

	for (hipStream_t stream : streams)
		OK(hipStreamBeginCapture(stream, relaxed));
	OK(hipEventRecord(event, streams[0]));
	GIVES(hipErrorStreamCaptureMerge, hipStreamWaitEvent(streams[1], event, 0));
	for (hipStream_t stream : streams)
		end_with(hipErrorStreamCaptureInvalidated, stream);
}

CASE(on_femur, waiting_for_captured_work_spoils_the_capture)
{
	hipStream_t stream = new_stream(hipStreamDefault);
	hipEvent_t event = new_event();
	hipGraphExec_t exec = instantiated(new_graph());
	int *memory = shared<int>(2);
	auto refuses = [&](hipError_t error, auto call) {
		OK(hipStreamBeginCapture(stream, relaxed));
		OK(hipEventRecord(event, stream));
		GIVES(error, call());
		EXPECT(status_of(stream) == hipStreamCaptureStatusInvalidated);
		GIVES(hipErrorStreamCaptureInvalidated, hipMemsetAsync(memory, 1, 4, stream));
		end_with(hipErrorStreamCaptureInvalidated, stream);
	};
	const hipError_t unsupported = hipErrorStreamCaptureUnsupported;
	const hipError_t implicit = hipErrorStreamCaptureImplicit;

	refuses(unsupported, [&] { return hipStreamSynchronize(stream); });
	refuses(unsupported, [&] { return hipStreamQuery(stream); });
	refuses(unsupported, [&] { return hipDeviceSynchronize(); });
	refuses(unsupported, [&] { return hipGraphLaunch(exec, stream); });
	refuses(unsupported, [&] {
		return hipMemcpyWithStream(memory, memory + 1, 4, hipMemcpyDefault, stream);
	});
	refuses(unsupported, [&] {
		return hipStreamAddCallback(
			stream, [](hipStream_t, hipError_t, void *) {}, nullptr, 0);
	});
	refuses(hipErrorCapturedEvent, [&] { return hipEventQuery(event); });
	refuses(hipErrorCapturedEvent, [&] { return hipEventSynchronize(event); });
	refuses(implicit, [&] { return hipMemset(memory, 1, 4); });
	refuses(implicit, [&] { return hipMemsetAsync(memory, 1, 4, nullptr); });
	refuses(implicit, [&] { return hipStreamWaitEvent(nullptr, event, 0); });
	OK(hipDeviceSynchronize());
	EXPECT(!*memory);
}

CASE(on_femur, other_streams_work_on_during_a_capture)
{
	hipStream_t stream = new_stream(), other = new_stream();
	int *number = shared<int>();

	OK(hipStreamBeginCapture(stream, relaxed));
	append<<<1, 1, 0, other>>>(number, 1);
	OK(hipStreamSynchronize(other));
	append<<<1, 1>>>(number, 2);
	OK(hipStreamSynchronize(nullptr));
	OK(hipSetDevice(1));
	OK(hipDeviceSynchronize());
	OK(hipSetDevice(0));
	end_with(hipSuccess, stream);
	EXPECT(*number == 12);
}

/* The table is that of CUDA's cudaThreadExchangeStreamCaptureMode, whose rules HIP takes over. */
CASE(on_femur, the_modes_say_whose_unsafe_calls_are_refused)
{
	const struct {
		hipStreamCaptureMode capture, caller;
		bool by_own_thread, by_other_thread;
	} refused[] = {
		{ global, global, true, true },	    { global, local, true, false },
		{ global, relaxed, false, false },  { local, global, true, false },
		{ local, local, true, false },	    { local, relaxed, false, false },
		{ relaxed, global, false, false },  { relaxed, local, false, false },
		{ relaxed, relaxed, false, false },
	};
	hipStream_t stream = new_stream(), other = new_stream();

	for (const auto &row : refused) {
		for (bool own : { true, false }) {
			const bool fails = own ? row.by_own_thread : row.by_other_thread;
			const hipError_t error =
				fails ? hipErrorStreamCaptureUnsupported : hipSuccess;
			auto calls = [&] {
				void *memory = nullptr;

				GIVES(error, hipMalloc(&memory, 16));
				GIVES(error, hipStreamQuery(other));
				GIVES(error, hipDeviceSetCacheConfig(hipFuncCachePreferNone));
				GIVES(error,
				      hipDeviceSetSharedMemConfig(hipSharedMemBankSizeFourByte));
			};

			OK(hipStreamBeginCapture(stream, row.capture));
			if (own)
				in_mode(row.caller, calls);
			else
				std::thread([&] { in_mode(row.caller, calls); }).join();
			end_with(fails ? hipErrorStreamCaptureInvalidated : hipSuccess, stream);
		}
	}
}

CASE(since_6, a_relaxed_thread_may_query_an_event_during_a_global_capture)
{
	hipStream_t stream = new_stream(), other = new_stream();
	hipEvent_t event = new_event();

	OK(hipEventRecord(event, other));
	OK(hipEventSynchronize(event));
	captured(stream, [&] {
		std::thread([&] { in_mode(relaxed, [&] { OK(hipEventQuery(event)); }); }).join();
	});
}

CASE(on_femur, a_capture_survives_or_goes_with_what_is_destroyed)
{
	hipStream_t first = new_stream(), second = new_stream();
	hipEvent_t event = new_event();
	int *number = shared<int>();
	void *memory;
	hipGraph_t graph = captured(first, [&] {
		follow(second, first);
		append<<<1, 1, 0, second>>>(number, 4);
		OK(hipEventRecord(event, second));
		OK(hipStreamDestroy(second));
		OK(hipStreamWaitEvent(first, event, 0));
		OK(hipEventDestroy(event));
	});

	run(instantiated(graph));
	EXPECT(*number == 4);
	OK(hipStreamBeginCapture(first, global));
	OK(hipStreamDestroy(first));
	OK(hipMalloc(&memory, 16));
	std::thread([] { OK(hipStreamBeginCapture(hipStreamPerThread, global)); }).join();
	OK(hipFree(memory));
	OK(hipSetDevice(1));
	OK(hipStreamBeginCapture(new_stream(), global));
	OK(hipDeviceReset());
	OK(hipSetDevice(0));
	OK(hipMalloc(&memory, 16));
}

CASE(on_femur, captured_allocations_have_one_address_and_are_used_again)
{
	hipStream_t stream = new_stream();
	int *results = shared<int>(2), *numbers[2];
	hipGraphExec_t exec = instantiated(captured(stream, [&] {
		for (int i = 0; i < 2; i++) {
			OK(hipMallocAsync(reinterpret_cast<void **>(&numbers[i]), 4096, stream));
			OK(hipMemsetD32Async(numbers[i], i + 1, 1, stream));
			append<<<1, 1, 0, stream>>>(numbers[i], 5);
			OK(hipMemcpyAsync(results + i, numbers[i], 4, hipMemcpyDefault, stream));
			if (!i)
				OK(hipFreeAsync(numbers[i], stream));
		}
	}));

	EXPECT(numbers[0] == numbers[1]);
	run(exec, stream);
	EXPECT(results[0] == 15 && results[1] == 25);
	GIVES(hipErrorInvalidValue, hipGraphLaunch(exec, stream));
	OK(hipFreeAsync(numbers[1], stream));
	run(exec, stream);
	OK(hipGraphExecDestroy(exec));
	OK(hipMemcpy(results, numbers[1], 4, hipMemcpyDefault));
	EXPECT(results[0] == 25);
	OK(hipFree(numbers[1]));
	GIVES(hipErrorInvalidValue, hipFree(numbers[1]));
}

CASE(on_femur, a_captured_allocation_is_on_its_pools_device_and_has_its_access)
{
	const hipMemAccessDesc access = { { hipMemLocationTypeDevice, 0 },
					  hipMemAccessFlagsProtReadWrite };
	hipStream_t stream = new_stream();
	hipPointerAttribute_t attributes;
	hipMemPool_t pool;
	int *number, result;

	OK(hipDeviceGetDefaultMemPool(&pool, 1));
	OK(hipMemPoolSetAccess(pool, &access, 1));
	run(instantiated(captured(stream, [&] {
		OK(hipMallocFromPoolAsync(reinterpret_cast<void **>(&number), 4, pool, stream));
		OK(hipMemsetD32Async(number, 4, 1, stream));
		append<<<1, 1, 0, stream>>>(number, 2);
	})));
	OK(hipPointerGetAttributes(&attributes, number));
	OK(hipMemcpy(&result, number, 4, hipMemcpyDefault));
	EXPECT(attributes.device == 1 && result == 42);
	OK(hipFree(number));
}

static size_t bytes_in_use()
{
	size_t available, total;
	const struct mallinfo2 heap = mallinfo2();

	OK(hipMemGetInfo(&available, &total));
	return heap.uordblks + heap.hblkhd + total - available;
}

/* As llama.cpp does for each token. Now and then, launches overlap with the next update. */
CASE(on_femur, updating_2000_times_takes_no_more_memory)
{
	hipStream_t stream = new_stream();
	int *counter = shared<int>(), expected = 0;
	hipGraphExec_t exec = nullptr;
	size_t early = 0;

	for (int i = 0; i < 2000; i++) {
		hipGraph_t graph = captured(stream, [&] {
			for (int node = 0; node < 32; node++)
				count_up<<<1, 1, 0, stream>>>(counter, node % 2 ? i : 1);
		});

		if (!exec)
			exec = instantiated(graph);
		update(exec, graph);
		OK(hipGraphDestroy(graph));
		if (i % 100 < 6) {
			OK(hipGraphLaunch(exec, stream));
			expected += 16 * (i + 1);
		} else {
			OK(hipStreamSynchronize(stream));
		}
		if (i == 299)
			early = bytes_in_use();
	}
	EXPECT(*counter == expected);
	EXPECT(bytes_in_use() < early + (64 << 10));
}

CASE(on_femur, a_graph_can_be_longer_than_a_queue)
{
	hipStream_t stream = new_stream();
	int *counter = shared<int>();

	run(instantiated(captured(stream, [&] {
		for (int i = 1; i <= 5000; i++)
			count_up<<<1, 1, 0, stream>>>(counter, i);
	})));
	EXPECT(*counter == 5000 * 5001 / 2);
}

__global__ void say(int number)
{
	printf("kernel %d\n", number);
}

/* Each queue has a buffer of its own for such calls, which a packet's hidden arguments name. */
CASE(when_named, kernels_print_on_any_queue)
{
	hipStream_t stream = new_stream(), urgent;
	hipGraphExec_t exec = instantiated(captured(stream, [&] { say<<<1, 1, 0, stream>>>(7); }));

	OK(hipStreamCreateWithPriority(&urgent, 0, -1));
	for (hipStream_t each : { stream, urgent, stream })
		run(exec, each);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
