/*
 * Each case needs one wait or fence of the runtime's that no other test would miss, as mutate.py
 * shows. Expects four GPUs, of which the last two are out of the others' reach.
 */
#include <chrono>
#include <fstream>
#include <thread>

#include "../hip/gpu.h"
#include "../memory/support.h"

static __global__ void store_when_told(volatile int *gate, int *to, int value)
{
	while (!*gate)
		__builtin_amdgcn_s_sleep(10);
	*to = value;
}

static __global__ void copy_word(volatile int *to, const int *from)
{
	*to = *from;
}

static __global__ void copy_through_heap(int *to, const int *from)
{
	volatile int *copy = new int(*from);

	*to = *copy;
	delete copy;
}

struct ballast {
	char bytes[3000];
};

static __global__ void take_ballast(ballast)
{
}

static hipStream_t new_stream(unsigned int flags = hipStreamNonBlocking, int priority = 0)
{
	hipStream_t stream;

	OK(hipStreamCreateWithPriority(&stream, flags, priority));
	return stream;
}

static int *on_device(size_t count = words)
{
	int *memory;

	OK(hipMalloc(&memory, count * sizeof(int)));
	return memory;
}

/* Stores a value so late that whatever wrongly does not wait for it comes first. */
static int *store_late(hipStream_t stream, int *to = shared<int>(), int value = 1)
{
	volatile int *gate = shared<int>();

	store_when_told<<<1, 1, 0, stream>>>(gate, to, value);
	OK(hipGetLastError());
	std::thread([gate] {
		std::this_thread::sleep_for(std::chrono::milliseconds(100));
		*gate = 1;
	}).detach();
	return to;
}

/* The call returns only after the work of an unrelated stream. */
#define WAITS_FOR_THE_DEVICE(...) \
	do { \
		const volatile int *done = store_late(new_stream()); \
\
		OK(__VA_ARGS__); \
		EXPECT(*done); \
	} while (0)

CASE(on_femur, unregistering_waits_for_the_device)
{
	static int registered[words];

	OK(hipHostRegister(registered, sizeof(registered), 0));
	WAITS_FOR_THE_DEVICE(hipHostUnregister(registered));
}

CASE(on_femur, unloading_a_module_waits_for_the_device)
{
	hipModule_t module;
	hipFunction_t function;

	OK(hipModuleLoad(&module, "tests/module/module.co"));
	OK(hipModuleGetFunction(&function, module, "add"));
	WAITS_FOR_THE_DEVICE(hipModuleUnload(module));
}

/* From 7 on, it does not. */
#if HIP_VERSION_MAJOR < 7
CASE(on_femur, a_blocking_free_of_pool_memory_waits_for_the_device)
{
	void *memory;

	OK(hipMallocAsync(&memory, page, nullptr));
	WAITS_FOR_THE_DEVICE(hipFree(memory));
}
#endif

CASE(on_femur, a_blocking_free_of_a_graphs_memory_waits_for_the_device)
{
	hipStream_t stream = new_stream();
	hipGraphExec_t exec;
	hipGraph_t graph;
	void *memory;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMallocAsync(&memory, page, stream));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	OK(hipGraphLaunch(exec, stream));
	WAITS_FOR_THE_DEVICE(hipFree(memory));
}

CASE(when_named, close_a_handle)
{
	partner parent;
	void *memory;

	OK(hipIpcOpenMemHandle(&memory, parent.receive<hipIpcMemHandle_t>(),
			       hipIpcMemLazyEnablePeerAccess));
	WAITS_FOR_THE_DEVICE(hipIpcCloseMemHandle(memory));
}

CASE(on_femur, closing_another_process_s_memory_waits_for_the_device)
{
	partner child("close_a_handle");
	hipIpcMemHandle_t handle;

	OK(hipIpcGetMemHandle(&handle, on_device()));
	child.send(handle);
}

#if HIP_VERSION_MAJOR >= 6
CASE(on_femur, unmapping_waits_for_the_device)
{
	const hipMemAccessDesc access = access_for(0);
	hipMemGenericAllocationHandle_t handle;
	hipMemAllocationProp properties = {};
	void *range;

	properties.type = hipMemAllocationTypePinned;
	properties.location = access.location;
	OK(hipMemCreate(&handle, 2 * mebibyte, &properties, 0));
	OK(hipMemAddressReserve(&range, 2 * mebibyte, 0, nullptr, 0));
	OK(hipMemMap(range, 2 * mebibyte, 0, handle, 0));
	OK(hipMemSetAccess(range, 2 * mebibyte, &access, 1));
	WAITS_FOR_THE_DEVICE(hipMemUnmap(range, 2 * mebibyte));
}
#endif

CASE(on_femur, a_reset_waits_before_it_takes_a_graphs_memory)
{
	hipStream_t stream = new_stream();
	hipGraphExec_t exec;
	hipGraph_t graph;
	int *memory;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMallocAsync(reinterpret_cast<void **>(&memory), 8 * mebibyte, stream));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	OK(hipGraphLaunch(exec, stream));
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
	store_late(stream, memory);
	OK(hipDeviceReset());
	OK(hipDeviceSynchronize());
}

CASE(on_femur, an_allocation_waits_for_memory_that_is_about_to_be_freed)
{
	const size_t most = free_memory() / 3 * 2;
	hipStream_t stream = new_stream();
	void *memory;

	OK(hipMallocAsync(&memory, most, stream));
	store_late(stream, static_cast<int *>(memory));
	OK(hipFreeAsync(memory, stream));
	OK(hipMalloc(&memory, most));
	OK(hipFree(memory));
}

CASE(on_femur, a_blocking_fill_of_host_memory_is_done_when_it_returns)
{
	volatile int *word = store_late(nullptr);

	OK(hipMemsetD32(const_cast<int *>(word), 2, 1));
	EXPECT(*word == 2);
}

CASE(on_femur, a_fill_out_of_a_streams_reach_keeps_its_place)
{
	hipStream_t filler = new_stream();
	int *seen = shared<int>();
	hipEvent_t stored;

	OK(hipSetDevice(2));

	hipStream_t writer = new_stream(), reader = new_stream(hipStreamNonBlocking, -1);
	int *word = on_device();

	OK(hipEventCreate(&stored));
	for (int round = 2; round < 8; round++) {
		store_late(writer, word);
		OK(hipEventRecord(stored, writer));
		OK(hipStreamWaitEvent(filler, stored, 0));
		OK(hipMemsetD32Async(word, round, 1, filler));
		OK(hipStreamSynchronize(filler));
		copy_word<<<1, 1, 0, reader>>>(seen, word);
		OK(hipDeviceSynchronize());
		EXPECT(*seen == round);
		OK(hipMemcpy(seen, word, sizeof(int), hipMemcpyDefault));
		EXPECT(*seen == round);
	}
	OK(hipSetDevice(0));
}

CASE(on_femur, a_small_blocking_copy_reaches_memory_that_is_not_coherent)
{
	int *word = on_device(), *result;

	OK(hipHostMalloc(&result, sizeof(int), hipHostMallocNonCoherent));
	*result = 0;
	store_late(nullptr, word);
	OK(hipMemcpy(result, word, sizeof(int), hipMemcpyDefault));
	EXPECT(*result == 1);
}

CASE(on_femur, a_peer_copy_waits_for_the_other_device)
{
	int *to = on_device(), *seen = shared<int>();

	OK(hipSetDevice(1));

	int *from = store_late(nullptr, on_device());

	OK(hipSetDevice(0));
	OK(hipMemcpyPeer(to, 0, from, 1, sizeof(int)));
	OK(hipMemcpy(seen, to, sizeof(int), hipMemcpyDefault));
	EXPECT(*seen == 1);
}

static void set_late(hipStream_t, hipError_t, void *word)
{
	usleep(100000);
	*static_cast<int *>(word) = 1;
}

CASE(on_femur, a_node_reads_pageable_memory_only_in_its_turn)
{
	hipStream_t stream = new_stream();
	int *word = on_device(), pageable = 0, seen;
	hipGraphExec_t exec;
	hipGraph_t graph;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMemcpyAsync(word, &pageable, sizeof(int), hipMemcpyDefault, stream));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	OK(hipStreamAddCallback(stream, set_late, &pageable, 0));
	OK(hipGraphLaunch(exec, stream));
	OK(hipStreamSynchronize(stream));
	OK(hipMemcpy(&seen, word, sizeof(int), hipMemcpyDefault));
	EXPECT(seen == 1);
}

/* From version 5 of the code object on, a new heap is cleared through a staging buffer. */
CASE(on_femur, a_staging_buffer_is_not_used_under_a_waiting_upload)
{
	const std::vector<int> sevens(1 << 14, 7);
	const int uploads = 8;
	hipStream_t stream = new_stream(), other = new_stream();
	int *memory = on_device(uploads * sevens.size()), *seen = shared<int>(2);

	store_late(stream);
	for (int i = 0; i < uploads; i++)
		OK(hipMemcpyAsync(memory + i * sevens.size(), sevens.data(),
				  sevens.size() * sizeof(int), hipMemcpyDefault, stream));
	seen[1] = 5;
	copy_through_heap<<<1, 1, 0, other>>>(seen, seen + 1);
	OK(hipDeviceSynchronize());
	EXPECT(*seen == 5);
	OK(hipMemcpy(seen, memory, sizeof(int), hipMemcpyDefault));
	EXPECT(*seen == 7);
}

CASE(on_femur, a_busy_queue_is_not_given_another_mask)
{
	const uint32_t masks[] = { 0x11, 0x22 };
	int *gate = shared<int>(2);
	hipStream_t stream;

	OK(hipExtStreamCreateWithCUMask(&stream, 1, &masks[0]));
	store_when_told<<<1, 1, 0, stream>>>(gate, gate + 1, 1);
	OK(hipStreamDestroy(stream));
	OK(hipExtStreamCreateWithCUMask(&stream, 1, &masks[1]));
	store_when_told<<<1, 1, 0, stream>>>(store_late(new_stream()), gate, 1);
	OK(hipDeviceSynchronize());
	EXPECT(gate[1]);
}

/* Asks often, since a first query only asks the GPU. */
static bool stays_busy(hipStream_t stream)
{
	hipError_t error = hipErrorNotReady;

	for (int i = 0; i < 100 && error == hipErrorNotReady; i++) {
		usleep(1000);
		error = hipStreamQuery(stream);
	}
	return error == hipErrorNotReady;
}

/* A kernel on each of two devices, of which the second waits for the gate. */
struct team {
	int *gates = shared<int>(4), *gate = gates + 1, *to = gates + 2, one = 1;
	void *arguments[2][3] = { { &gates, &to, &one }, { &gate, &to, &one } };
	hipLaunchParams parts[2];

	team(int first_device, bool open)
	{
		gates[0] = 1;
		gates[1] = open;
		for (int i = 0; i < 2; i++) {
			OK(hipSetDevice(first_device + i));
			parts[i] = { reinterpret_cast<void *>(store_when_told),
				     1,
				     1,
				     arguments[i],
				     0,
				     new_stream() };
		}
		OK(hipSetDevice(0));
		OK(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0));
	}

	~team()
	{
		*gate = 1;
		for (const hipLaunchParams &part : parts)
			OK(hipStreamSynchronize(part.stream));
	}
};

CASE(on_femur, each_stream_of_a_team_waits_for_all_its_kernels)
{
	const team held(0, false);

	EXPECT(stays_busy(held.parts[0].stream));
}

CASE(on_femur, teams_take_turns_at_their_one_barrier)
{
	const team first(0, false), second(2, true);

	EXPECT(stays_busy(second.parts[0].stream));
	*first.gate = 1;
}

/* While it lives, the device has no queue left for a stream that waits for the host. */
struct crowd {
	int *word = shared<int>();

	crowd()
	{
		for (int i = 0; i < 16; i++)
			OK(hipStreamWaitValue32(new_stream(), word, 1, hipStreamWaitValueEq));
	}

	~crowd()
	{
		*word = 1;
		OK(hipDeviceSynchronize());
	}
};

CASE(on_femur, the_host_waits_for_the_device_word_that_it_has_asked_for)
{
	hipStream_t waiter = new_stream(), writer = new_stream();
	int *word = on_device();

	OK(hipMemsetD32(word, 1, 1));
	OK(hipDeviceSynchronize());

	const crowd others;

	OK(hipStreamWaitValue32(waiter, word, 0, hipStreamWaitValueEq));
	EXPECT(stays_busy(waiter));
	OK(hipMemsetD32Async(word, 0, 1, writer));
	OK(hipStreamSynchronize(waiter));
}

/* Leaves the word's line in L2: no fence follows the kernel. */
static int read_by_gpu(const int *word)
{
	static volatile int *const seen = shared<int>();
	static const hipStream_t stream = new_stream(hipStreamNonBlocking, 1);

	*seen = -1;
	copy_word<<<1, 1, 0, stream>>>(seen, word);
	OK(hipGetLastError());
	while (*seen == -1)
		usleep(100);
	return *seen;
}

CASE(on_femur, a_kernel_sees_what_the_cpu_has_copied)
{
	const int two = 2;
	hipStream_t idle = new_stream();
	int *word;

	OK(hipHostMalloc(&word, sizeof(int), hipHostMallocNonCoherent));
	*word = 1;
	EXPECT(read_by_gpu(word) == 1);
	OK(hipMemcpyAsync(word, &two, sizeof(two), hipMemcpyDefault, idle));
	EXPECT(read_by_gpu(word) == 2);
}

CASE(when_named, write_and_record)
{
	partner parent;
	hipEvent_t event;
	void *memory;

	OK(hipIpcOpenMemHandle(&memory, parent.receive<hipIpcMemHandle_t>(),
			       hipIpcMemLazyEnablePeerAccess));
	OK(hipIpcOpenEventHandle(&event, parent.receive<hipIpcEventHandle_t>()));
	OK(hipMemsetD32Async(memory, 2, 1, nullptr));
	OK(hipEventRecord(event, nullptr));
	parent.meet();
	parent.meet();
}

CASE(on_femur, a_kernel_sees_what_came_before_another_process_s_event)
{
	partner child("write_and_record");
	hipIpcEventHandle_t event_handle;
	hipIpcMemHandle_t memory_handle;
	int *word = on_device();
	hipEvent_t event;

	OK(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
	OK(hipIpcGetEventHandle(&event_handle, event));
	OK(hipIpcGetMemHandle(&memory_handle, word));
	OK(hipMemsetD32(word, 1, 1));
	OK(hipDeviceSynchronize());
	EXPECT(read_by_gpu(word) == 1);
	child.send(memory_handle);
	child.send(event_handle);
	child.meet();
	OK(hipEventSynchronize(event));
	EXPECT(read_by_gpu(word) == 2);
	child.meet();
}

/* What follows protects from caches that strict mode does not model, so the packets are read. */

static const std::string record_path = "/proc/self/fd/" + std::to_string(fileno(tmpfile()));

/* How many of the kernels with this many threads have acquired at system scope. */
static int acquiring_kernels(int threads)
{
	const std::string grid = " grid=" + std::to_string(threads) + ",1,1 ";
	std::ifstream record(record_path);
	int count = 0;

	OK(hipDeviceSynchronize());
	for (std::string line; std::getline(record, line);)
		count += line.find(grid) != line.npos && line.find("acquire=system") != line.npos;
	return count;
}

template <typename F> static bool makes_the_next_kernel_acquire(int threads, F call)
{
	hipStream_t stream = new_stream();

	take_ballast<<<1, 1, 0, stream>>>({});
	call(stream);
	take_ballast<<<1, threads, 0, stream>>>({});
	return acquiring_kernels(threads) == 1;
}

CASE(on_femur, a_kernel_acquires_the_descriptor_of_a_new_texture)
{
	hipResourceDesc resource = { hipResourceTypeLinear };
	const hipTextureDesc sampling = {};
	hipTextureObject_t texture;

	resource.res.linear = { on_device(), hipCreateChannelDesc<int>(), words * sizeof(int) };
	/* On gfx12 every kernel acquires, and gfx942 and gfx950 have no textures. */
	EQUAL(makes_the_next_kernel_acquire(101, [](hipStream_t) {}), gpu_is("gfx12"));
	if (gpu_is("gfx942") || gpu_is("gfx950"))
		return;
	EXPECT(makes_the_next_kernel_acquire(102, [&](hipStream_t) {
		OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
	}));
}

CASE(on_femur, a_kernel_acquires_the_address_of_a_managed_variable)
{
	EXPECT(makes_the_next_kernel_acquire(103, [](hipStream_t) {
		hipFunction_t function;
		hipModule_t module;

		OK(hipModuleLoad(&module, "tests/module/module.co"));
		OK(hipModuleGetFunction(&function, module, "note_call"));
	}));
}

CASE(on_femur, a_kernel_acquires_what_came_before_a_word_that_was_waited_for)
{
	EXPECT(makes_the_next_kernel_acquire(105, [](hipStream_t stream) {
		OK(hipStreamWaitValue32(stream, store_late(new_stream()), 1, hipStreamWaitValueEq));
	}));
}

#if HIP_VERSION_MAJOR >= 6
/* Pages never move here. One barrier starts the move, and another waits for it. */
CASE(on_femur, a_kernel_comes_after_a_prefetch)
{
	hipStream_t stream = new_stream();
	std::ifstream record(record_path);
	int barriers = 0;
	std::string line;
	void *memory;

	OK(hipMallocManaged(&memory, page));
	store_late(stream);
	OK(hipMemPrefetchAsync(memory, page, 0, stream));
	take_ballast<<<1, 106, 0, stream>>>({});
	OK(hipDeviceSynchronize());
	while (std::getline(record, line) && line.find(" grid=106,1,1 ") == line.npos) {
		if (line.find("type=dispatch") != line.npos)
			barriers = 0;
		barriers += line.find("type=barrier-and") != line.npos;
	}
	EXPECT(record && barriers == 2);
}
#endif

CASE(on_femur, a_backlog_acquires_each_new_block_of_arguments)
{
	{
		const crowd others;
		hipStream_t stream = new_stream();

		take_ballast<<<1, 1, 0, stream>>>({});
		OK(hipStreamWaitValue32(stream, others.word, 1, hipStreamWaitValueEq));
		for (int i = 0; i < 100; i++)
			take_ballast<<<1, 104, 0, stream>>>({});
	}
	EXPECT(acquiring_kernels(104) > 1);
}

int main(int argc, char **argv)
{
	setenv("FEMUR_SOFT_RECORD", record_path.c_str(), 1);
	return run_cases(argc, argv);
}
