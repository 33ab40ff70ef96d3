/* Each case hangs if some work, or some call, waits for work that it does not depend on. */
#include <atomic>
#include <fstream>

#include <unistd.h>

#include "harness.h"

/* The library of ROCm 5.2 lacks it, and that of Femur does not. */
#pragma weak hipLaunchHostFunc

__global__ void spin(int *gate)
{
	while (!__hip_atomic_load(gate, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
		__builtin_amdgcn_s_sleep(10);
}

__global__ void open_gate(int *gate)
{
	__hip_atomic_store(gate, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}

__global__ void count(int *counter)
{
	if (counter)
		atomicAdd(counter, 1);
}

static void open_from_host(int *gate)
{
	__atomic_store_n(gate, 1, __ATOMIC_RELEASE);
}

static std::vector<hipStream_t> new_streams(size_t how_many)
{
	std::vector<hipStream_t> streams(how_many);
	int *gate = shared<int>();

	for (hipStream_t &stream : streams)
		OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	/* AMD's runtime may wait for the device when it loads a kernel. */
	open_gate<<<1, 1>>>(gate);
	spin<<<1, 1>>>(gate);
	count<<<1, 1>>>(nullptr);
	OK(hipDeviceSynchronize());
	return streams;
}

template <typename T = char> static T *on_device(size_t bytes)
{
	T *memory;

	OK(hipMalloc(&memory, bytes));
	OK(hipMemset(memory, 0, bytes));
	OK(hipDeviceSynchronize());
	return memory;
}

template <typename T> static T fetch(const T *pointer)
{
	T value;

	OK(hipMemcpy(&value, pointer, sizeof(value), hipMemcpyDefault));
	return value;
}

/* A kernel runs on the stream until `body` has returned. */
template <typename Body> static void while_busy(hipStream_t stream, Body body)
{
	int *gate = shared<int>();

	spin<<<1, 1, 0, stream>>>(gate);
	body();
	open_from_host(gate);
	OK(hipDeviceSynchronize());
}

template <typename Body> static hipGraphExec_t captured(hipStream_t stream, Body body)
{
	hipGraphExec_t exec;
	hipGraph_t graph;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	body();
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	OK(hipGraphDestroy(graph));
	return exec;
}

static void follow(hipStream_t stream, hipStream_t leader)
{
	hipEvent_t event;

	OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	OK(hipEventRecord(event, leader));
	OK(hipStreamWaitEvent(stream, event, 0));
}

static long mapped_mib()
{
	long size = 0;

	std::ifstream("/proc/self/statm") >> size;
	return size / 256;
}

CASE(on_femur, any_two_of_six_streams_run_side_by_side)
{
	const auto streams = new_streams(6);
	int *gate = shared<int>(72);

	for (bool host_sees_the_end : { true, false }) {
		for (hipStream_t first : streams) {
			for (hipStream_t second : streams) {
				if (first == second)
					continue;
				for (hipStream_t stream : streams)
					count<<<1, 1, 0, stream>>>(nullptr);
				if (host_sees_the_end)
					OK(hipDeviceSynchronize());
				else
					usleep(30000);
				spin<<<1, 1, 0, first>>>(gate);
				count<<<1, 1, 0, first>>>(nullptr);
				open_gate<<<1, 1, 0, second>>>(gate++);
				OK(hipDeviceSynchronize());
			}
		}
	}
}

CASE(on_femur, waiting_for_a_stream_is_no_wait_for_later_work_on_its_queue)
{
	const auto streams = new_streams(9);
	int *gate = shared<int>();

	for (int i = 4; i < 9; i++)
		count<<<1, 1, 0, streams[i]>>>(nullptr);
	for (int i = 0; i < 4; i++)
		spin<<<1, 1, 0, streams[i]>>>(gate);
	for (int i = 4; i < 9; i++)
		OK(hipStreamSynchronize(streams[i]));
	open_from_host(gate);
	OK(hipDeviceSynchronize());
}

CASE(on_femur, streams_that_must_share_avoid_a_queue_that_is_stuck)
{
	const auto streams = new_streams(12);

	while_busy(streams[0], [&] {
		for (int round = 0; round < 2; round++) {
			for (int i = 1; i < 12; i++) {
				count<<<1, 1, 0, streams[i]>>>(nullptr);
				OK(hipStreamSynchronize(streams[i]));
			}
		}
	});
}

CASE(on_femur, a_copy_that_waits_holds_up_no_other)
{
	const auto streams = new_streams(4);

	for (size_t bytes : { 128 << 10, 4 << 20 }) {
		char *host = shared<char>(4 * bytes), *device = on_device(4 * bytes);

		for (bool uploads : { true, false }) {
			char *to = uploads ? device : host, *from = uploads ? host : device;
			int *gate = shared<int>();

			OK(hipMemset(from, 1 + uploads, 4 * bytes));
			OK(hipDeviceSynchronize());
			for (int i = 0; i < 4; i++) {
				if (i < 3)
					spin<<<1, 1, 0, streams[i]>>>(gate);
				OK(hipMemcpyAsync(to + i * bytes, from + i * bytes, bytes,
						  hipMemcpyDefault, streams[i]));
			}
			OK(hipMemcpyAsync(from + 3 * bytes, to + 3 * bytes, bytes, hipMemcpyDefault,
					  streams[3]));
			OK(hipStreamSynchronize(streams[3]));
			open_from_host(gate);
			OK(hipDeviceSynchronize());
			for (int i = 1; i <= 4; i++)
				EQUAL(fetch(to + i * bytes - 1), 1 + uploads);
		}
	}
}

CASE(on_femur, a_cooperative_launch_that_waits_holds_up_no_other)
{
	const auto streams = new_streams(2);
	int *counter = on_device<int>(sizeof(int));
	void *arguments[] = { &counter };

	while_busy(streams[0], [&] {
		for (hipStream_t stream : streams)
			OK(hipLaunchCooperativeKernel((void *)count, 1, 1, arguments, 0, stream));
		OK(hipStreamSynchronize(streams[1]));
	});
	EQUAL(fetch(counter), 2);
}

CASE(on_femur, pageable_uploads_return_and_hold_up_no_other_stream)
{
	const auto streams = new_streams(2);
	std::vector<char> pageable(10 << 20);
	char *device = on_device(2 * pageable.size());

	for (auto [bytes, times] :
	     { std::pair{ 100, 3000 }, { 16000, 300 }, { 20000, 300 }, { 10 << 20, 2 } }) {
		while_busy(streams[0], [&, bytes = bytes, times = times] {
			for (int i = 1; i <= times; i++) {
				pageable[bytes - 1] = static_cast<char>(i);
				OK(hipMemcpyAsync(device, pageable.data(), bytes, hipMemcpyDefault,
						  streams[0]));
			}
			pageable[bytes - 1] = 0;
			OK(hipMemcpyAsync(device + bytes, pageable.data(), bytes, hipMemcpyDefault,
					  streams[1]));
			OK(hipStreamSynchronize(streams[1]));
		});
		EQUAL(fetch(device + bytes - 1), static_cast<char>(times));
	}
}

CASE(on_femur, uploads_past_the_limit_end_even_if_the_gpu_waits_for_the_caller)
{
	const auto streams = new_streams(1);
	std::vector<char> pageable(2 << 20, 3);
	char *device = on_device(pageable.size());

	while_busy(streams[0], [&] {
		for (int i = 0; i < 20; i++)
			OK(hipMemcpyAsync(device, pageable.data(), pageable.size(),
					  hipMemcpyDefault, streams[0]));
	});
	EQUAL(fetch(device), 3);
}

CASE(on_femur, staging_takes_about_the_bytes_in_flight)
{
	const auto streams = new_streams(1);
	std::vector<char> pageable(20000);
	char *device = on_device(pageable.size());
	const auto step = [&] {
		OK(hipMemcpyAsync(device, pageable.data(), pageable.size(), hipMemcpyDefault,
				  streams[0]));
		OK(hipStreamAddCallback(
			streams[0], [](hipStream_t, hipError_t, void *) {}, nullptr, 0));
	};

	step();
	OK(hipDeviceSynchronize());
	while_busy(streams[0], [&] {
		const long before = mapped_mib();

		for (int i = 0; i < 600; i++)
			step();
		EXPECT(mapped_mib() - before < 3 * 600 * 20000 / (1 << 20));
	});
}

CASE(on_femur, more_launches_than_a_queue_holds_return_and_keep_their_order)
{
	const auto streams = new_streams(2);
	int *counter = on_device<int>(2 * sizeof(int));
	const int launches = getenv("FEMUR_SOFT_STRICT") ? 9000 : 20000;

	while_busy(streams[0], [&] {
		for (int i = 0; i < launches; i++)
			count<<<1, 1, 0, streams[0]>>>(counter);
		follow(streams[1], streams[0]);
		OK(hipMemcpyAsync(counter + 1, counter, sizeof(int), hipMemcpyDefault, streams[1]));
	});
	EQUAL(fetch(counter + 1), launches);
}

CASE(on_femur, a_long_graph_launch_returns)
{
	const auto streams = new_streams(1);
	int *counter = on_device<int>(sizeof(int));
	hipGraphExec_t exec = captured(streams[0], [&] {
		for (int i = 0; i < 5000; i++)
			count<<<1, 1, 0, streams[0]>>>(counter);
	});

	while_busy(streams[0], [&] { OK(hipGraphLaunch(exec, streams[0])); });
	EQUAL(fetch(counter), 5000);
}

CASE(on_femur, a_graph_copies_pageable_memory_when_its_turn_comes)
{
	const auto streams = new_streams(1);

	for (size_t bytes : { 4, 9 << 20 }) {
		std::vector<char> in(bytes), out(bytes), again(bytes);
		char *device = on_device(bytes);
		hipGraphExec_t exec = captured(streams[0], [&] {
			OK(hipMemcpyAsync(device, in.data(), bytes, hipMemcpyDefault, streams[0]));
			OK(hipMemcpyAsync(out.data(), device, bytes, hipMemcpyDefault, streams[0]));
			OK(hipMemcpyAsync(again.data(), out.data(), bytes, hipMemcpyDefault,
					  streams[0]));
		});

		while_busy(streams[0], [&] {
			OK(hipGraphLaunch(exec, streams[0]));
			in.back() = 7;
		});
		EQUAL(again.back(), 7);
	}
}

CASE(on_femur, work_on_another_gpus_memory_returns)
{
	const auto streams = new_streams(1);
	char *near = on_device(1 << 20);

	OK(hipSetDevice(1));

	char *far = on_device(1 << 20);

	OK(hipSetDevice(0));
	while_busy(streams[0], [&] {
		OK(hipMemsetAsync(far, 5, 1 << 20, streams[0]));
		OK(hipMemcpyAsync(near, far, 1 << 20, hipMemcpyDefault, streams[0]));
	});
	EQUAL(fetch(near + 1000), 5);
}

/* One branch waits in its first node for the last node of the other. */
CASE(on_femur, the_branches_of_a_graph_overlap)
{
	const auto streams = new_streams(2);
	char *host = shared<char>(2 << 20), *device = on_device(2 << 20);

	for (int steps = 0; steps < 4; steps++) {
		int *gate = shared<int>();
		hipGraphExec_t exec = captured(streams[0], [&] {
			count<<<1, 1, 0, streams[0]>>>(nullptr);
			follow(streams[1], streams[0]);
			spin<<<1, 1, 0, streams[0]>>>(gate);
			if (steps > 0)
				count<<<1, 1, 0, streams[1]>>>(nullptr);
			if (steps > 1)
				OK(hipMemcpyAsync(device, host, 2 << 20, hipMemcpyDefault,
						  streams[1]));
			if (steps > 2)
				OK(hipLaunchHostFunc(
					streams[1], [](void *) {}, nullptr));
			open_gate<<<1, 1, 0, streams[1]>>>(gate);
			follow(streams[0], streams[1]);
		});

		OK(hipGraphLaunch(exec, streams[0]));
		OK(hipStreamSynchronize(streams[0]));
		OK(hipGraphExecDestroy(exec));
	}
}

CASE(on_femur, the_host_functions_of_a_graph_overlap)
{
	static std::atomic<int> arrived;
	const hipHostNodeParams meet = { [](void *) {
						for (arrived++; arrived < 30;)
							usleep(100);
					},
					 nullptr };
	hipGraphExec_t exec;
	hipGraphNode_t node;
	hipGraph_t graph;

	OK(hipGraphCreate(&graph, 0));
	for (int i = 0; i < 30; i++)
		OK(hipGraphAddHostNode(&node, graph, nullptr, 0, &meet));
	OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	OK(hipGraphLaunch(exec, nullptr));
	OK(hipDeviceSynchronize());
	EQUAL(arrived.load(), 30);
}

/*
 * The host's clock says little about a software GPU, so the value stays while a kernel sleeps for
 * some turns. The poller's thread is kept from seeing it by that alone being over in microseconds.
 */
__global__ void pulse(unsigned int *word, int turns)
{
	__hip_atomic_store(word, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
	for (int i = 0; i < turns; i++)
		__builtin_amdgcn_s_sleep(100);
	__hip_atomic_store(word, 0, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}

CASE(on_femur, hundreds_of_waiters_see_a_brief_value)
{
	const auto streams = new_streams(301);
	unsigned int *word = shared<unsigned int>();
	int *released = shared<int>();

	for (int i = 1; i <= 300; i++) {
		OK(hipStreamWaitValue32(streams[i], word, 1, hipStreamWaitValueEq));
		count<<<1, 1, 0, streams[i]>>>(released);
	}
	usleep(300000);
	EQUAL(*released, 0);
	pulse<<<1, 1, 0, streams[0]>>>(word, 50);
	OK(hipDeviceSynchronize());
	EQUAL(*released, 300);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
