/* The packets that streams emit. The mock itself checks that nothing is reused too early. */
#include <stdio.h>
#include <string.h>

#include "device/machine.h"
#include "harness.h"

/*
 * The packets since the last call, a word each: the queue; k for a kernel, w for a barrier that
 * waits or b for another; the acquire and release scopes (n, a or s); and ! if it has a signal.
 */
static const char *emitted(void)
{
	static char text[4096];
	static size_t seen;
	char *end = text;

	*end = '\0';
	for (; seen < mock.packet_count; seen++) {
		const struct mock_record *record = &mock.packets[seen];
		const hsa_barrier_and_packet_t *packet = &record->packet.barrier;

		assert_true(packet->header & 1 << HSA_PACKET_HEADER_BARRIER);
		end += sprintf(end, "%s%d%c%c%c%s", end > text ? " " : "", record->queue,
			       type_of(record) == HSA_PACKET_TYPE_KERNEL_DISPATCH ? 'k'
			       : packet->dep_signal[0].handle			  ? 'w'
										  : 'b',
			       "nas"[packet->header >> HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE & 3],
			       "nas"[packet->header >> HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE & 3],
			       packet -> completion_signal.handle ? "!" : "");
	}
	return text;
}

#define assert_emits(packets, call) \
	do { \
		assert_ok(call); \
		assert_string_equal(emitted(), packets); \
	} while (0)

static hipStream_t new_stream(unsigned int flags)
{
	hipStream_t stream;

	assert_ok(hipStreamCreateWithFlags(&stream, flags));
	return stream;
}

static hipEvent_t new_event(unsigned int flags)
{
	hipEvent_t event;

	assert_ok(hipEventCreateWithFlags(&event, flags));
	return event;
}

static void *new_memory(size_t size)
{
	void *memory;

	assert_ok(hipMalloc(&memory, size));
	return memory;
}

static void a_launch_is_one_packet_with_its_geometry_and_no_signal(void)
{
	const hsa_kernel_dispatch_packet_t *packet = &mock.packets[1].packet.dispatch;

	assert_emits("0ksa", launch_marked(NULL, 1));
	assert_emits("0kaa", launch_marked(NULL, 77));
	assert_int_equal(mock.signals, 0);
	assert_int_equal(packet->setup, 3);
	assert_memory_equal(&packet->workgroup_size_x, ((uint16_t[]){ 8, 4, 2, 0 }), 8);
	assert_memory_equal(&packet->grid_size_x, ((uint32_t[]){ 16, 12, 8, 0, 48 }), 20);
	assert_int_equal(packet->reserved2, 0);
	assert_int_equal(mock.packets[1].arguments[0], 77);
	assert_int_equal((uintptr_t)packet->kernarg_address % 128, 0);
}

/* Mostly small, and otherwise beside a power of two. */
static uint32_t edgy_size(unsigned *seed)
{
	return rand_r(seed) % 4 ? 1 + rand_r(seed) % 4
				: (UINT64_C(1) << rand_r(seed) % 33) + rand_r(seed) % 3 - 1;
}

static void a_launch_is_taken_if_and_only_if_a_packet_and_the_kernel_can_hold_it(void)
{
	uint64_t zero = 0;
	unsigned seed = 1, taken = 0;
	hipFunction_t function;
	hipModule_t module;
	size_t size;

	assert_ok(hipModuleLoadData(&module, read_code_object("gfx90a", &size)));
	assert_ok(hipModuleGetFunction(&function, module, "femur_fill"));
	for (int round = 0; round < 20000; round++) {
		const dim3 grid = { edgy_size(&seed), edgy_size(&seed), edgy_size(&seed) };
		const dim3 block = { edgy_size(&seed), edgy_size(&seed), edgy_size(&seed) };
		const size_t shared = edgy_size(&seed);
		const uint64_t x = (uint64_t)grid.x * block.x, y = (uint64_t)grid.y * block.y,
			       z = (uint64_t)grid.z * block.z;
		const bool fits = x && y && z && (x | y | z) <= UINT32_MAX &&
				  (grid.x | grid.y | grid.z) <= INT32_MAX && shared <= 65536 &&
				  (double)block.x * block.y * block.z <= 256;

		assert_int_equal(fits, !hipLaunchKernel(function, grid, block,
							(void *[]){ &zero, &zero, &zero, &zero },
							shared, NULL));
		taken += fits;
	}
	assert_in_range(taken, 2000, 15000);
}

static void a_wait_adds_one_fence_and_the_next_kernel_acquires_from_the_system(void)
{
	assert_emits("", hipDeviceSynchronize());
	assert_emits("0ksa", launch_marked(NULL, 1));
	mock.stalled = true;
	assert_emits("0kaa", launch_marked(NULL, 2));
	assert_int_equal(hipStreamQuery(NULL), hipErrorNotReady);
	assert_int_equal(hipStreamQuery(NULL), hipErrorNotReady);
	assert_string_equal(emitted(), "0bns!");
	assert_ok(hipGetLastError());
	mock.stalled = false;
	assert_emits("", hipStreamSynchronize(NULL));
	assert_emits("", hipFree(new_memory(1)));
	assert_emits("0ksa", launch_marked(NULL, 3));
}

static void safe_mode_makes_every_fence_the_strongest(void)
{
	setenv("FEMUR_SAFE", " On ", 1);
	mock.stalled = true;
	assert_emits("0kss", launch_marked(NULL, 1));
	assert_emits("0kss", launch_marked(NULL, 2));
	assert_emits("0bss! 1wss 1kss", launch_marked(new_stream(0), 3));
}

static hipGraphExec_t graph_of_one_kernel(hipStream_t stream)
{
	hipGraphExec_t exec;
	hipGraph_t graph;

	assert_ok(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	assert_ok(launch_marked(stream, 1));
	assert_ok(hipStreamEndCapture(stream, &graph));
	assert_ok(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	return exec;
}

/* The last GPU has its arguments in VRAM. */
static void arguments_lie_in_executable_memory(void)
{
	for (int device = 0; device < 4; device++) {
		assert_ok(hipSetDevice(device));

		hipStream_t stream = new_stream(0);

		assert_gives(mock.executable_blocks, 2 * device + 1, launch_marked(stream, 1));
		assert_gives(mock.executable_blocks, 2 * device + 2,
			     hipGraphLaunch(graph_of_one_kernel(stream), stream));
	}
}

static void a_rocr_that_takes_no_flags_still_gives_memory_for_arguments(void)
{
	mock.old_rocr = true;
	assert_emits("0ksa", launch_marked(NULL, 1));
}

static void on_gfx12_every_kernel_acquires_from_the_system(void)
{
	hipStream_t stream = new_stream(0);
	hipGraphExec_t exec = graph_of_one_kernel(stream);

	femur_device_at(0)->info.major = 12;
	mock.stalled = true;
	for (int i = 0; i < 2; i++) {
		assert_emits("0ksa", launch_marked(stream, i));
		assert_emits("0ksa", hipGraphLaunch(exec, stream));
	}
}

static void a_copy_from_non_coherent_host_memory_acquires_from_the_system(void)
{
	char *device = new_memory(2), *coherent, *cached;

	assert_ok(hipHostMalloc((void **)&coherent, 2, 0));
	assert_ok(hipHostMalloc((void **)&cached, 2, hipHostMallocNonCoherent));
	mock.stalled = true;
	for (int i = 0; i < 2; i++) {
		assert_emits("0ksa", hipMemcpyAsync(device, cached + i, 1, hipMemcpyDefault, NULL));
		assert_emits("0kaa", hipMemcpyAsync(device, coherent, 1, hipMemcpyDefault, NULL));
	}
}

static void so_does_such_a_copy_in_a_graph(void)
{
	char *device = new_memory(1), *cached;
	hipGraphExec_t exec;
	hipGraphNode_t node;
	hipGraph_t graph;

	assert_ok(hipHostMalloc((void **)&cached, 1, hipHostMallocNonCoherent));
	assert_ok(hipGraphCreate(&graph, 0));
	assert_ok(hipGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, cached, 1,
					  hipMemcpyDefault));
	assert_ok(hipGraphInstantiateWithFlags(&exec, graph, 0));
	mock.stalled = true;
	for (int i = 0; i < 2; i++)
		assert_emits("0ksa", hipGraphLaunch(exec, NULL));
}

static void the_null_stream_costs_packets_only_when_work_changes_sides(void)
{
	hipStream_t first = new_stream(0), second = new_stream(0);

	mock.stalled = true;
	assert_emits("0ksa", launch_marked(NULL, 1));
	assert_emits("0bns! 1wnn 1ksa", launch_marked(first, 2));
	assert_emits("1kaa", launch_marked(first, 3));
	assert_emits("2wnn 2ksa", launch_marked(second, 4));
	assert_emits("3ksa", launch_marked(new_stream(hipStreamNonBlocking), 5));
	assert_emits("1bns! 0wnn 2bns! 0wnn 0kaa", launch_marked(NULL, 6));
	assert_emits("0kaa", launch_marked(NULL, 7));
}

static void streams_share_a_few_queues_for_each_priority(void)
{
	hipStream_t urgent;

	setenv("GPU_MAX_HW_QUEUES", "2", 1);
	for (int i = 0; i < 1000; i++)
		new_stream(0);
	assert_int_equal(mock.queues, 0);
	for (int i = 0; i < 6; i++) {
		assert_ok(launch_marked(new_stream(0), i));
		assert_int_equal(mock.packets[i].queue, i % 2);
	}
	assert_ok(hipStreamCreateWithPriority(&urgent, hipStreamNonBlocking, -1));
	assert_gives(mock.queues, 3, launch_marked(urgent, 0));
	assert_int_equal(mock.last_priority, HSA_AMD_QUEUE_PRIORITY_HIGH);
}

static void streams_that_wait_for_the_host_take_no_more_queues_than_a_gpu_has_slots(void)
{
	uint32_t *word;

	assert_ok(hipHostMalloc((void **)&word, sizeof(*word), 0));
	*word = 0;
	mock.stalled = true;
	for (int i = 0; i < 100; i++)
		assert_ok(hipStreamWaitValue32(new_stream(hipStreamNonBlocking), word, 1,
					       hipStreamWaitValueEq, UINT32_MAX));
	assert_in_range(mock.queues, 8, 21);
}

static void events_share_a_fence_unless_they_are_timed(void)
{
	hipStream_t stream = new_stream(hipStreamNonBlocking),
		    other = new_stream(hipStreamNonBlocking);
	hipEvent_t plain = new_event(hipEventDisableTiming), start = new_event(0),
		   stop = new_event(0);
	float milliseconds;

	mock.stalled = true;
	assert_emits("", hipEventRecord(plain, stream));
	assert_emits("0bns!", hipEventRecord(start, stream));
	assert_emits("0ksa", launch_marked(stream, 1));
	assert_emits("0bns!", hipEventRecord(stop, stream));
	assert_emits("", hipEventRecord(plain, stream));
	assert_emits("", hipStreamWaitEvent(stream, plain, 0));
	assert_emits("1wnn", hipStreamWaitEvent(other, plain, 0));
	mock.stalled = false;
	assert_emits("", hipEventSynchronize(plain));
	assert_emits("", hipStreamWaitEvent(other, plain, 0));
	/* The mock's clock gives each packet a millisecond. */
	assert_gives(milliseconds, 2, hipEventElapsedTime(&milliseconds, start, stop));
}

static void a_wait_for_another_device_is_followed_by_a_system_acquire(void)
{
	hipEvent_t event = new_event(hipEventDisableTiming);

	mock.stalled = true;
	assert_emits("0ksa", launch_marked(NULL, 1));
	assert_emits("0bns!", hipEventRecord(event, NULL));
	assert_ok(hipSetDevice(3));
	assert_int_equal(hipEventRecord(event, NULL), hipErrorInvalidHandle);
	assert_emits("1ksa", launch_marked(NULL, 2));
	assert_emits("1wnn", hipStreamWaitEvent(NULL, event, 0));
	/* Another queue here may wait for that fence, and then acquires nothing itself. */
	assert_emits("1bss!", hipEventRecord(new_event(0), NULL));
	assert_emits("1bns!", hipEventRecord(new_event(0), NULL));
	assert_emits("1ksa", launch_marked(NULL, 3));
}

static void rings_wrap_behind_a_slow_gpu_with_a_few_signals(void)
{
	mock.polls_per_packet = 2;
	for (int i = 0; i < 30000; i++)
		assert_ok(launch_marked(NULL, i));
	assert_ok(hipDeviceSynchronize());
	assert_in_range(mock.signals, 1, 32);
	assert_in_range(mock.packet_count, 30000, 30060);
}

/* Payloads fill the ring of arguments long before the ring of packets. */
static void a_chunk_of_arguments_waits_for_its_fence(void)
{
	static char payload[16384];
	void *memory = new_memory(sizeof(payload));

	mock.polls_per_packet = 50;
	for (size_t i = 0; i < 300; i++)
		assert_ok(hipMemcpyAsync(memory, payload, sizeof(payload) - i, hipMemcpyDefault,
					 NULL));
	assert_ok(hipDeviceSynchronize());
}

static void a_signal_is_not_reused_under_a_waiting_packet(void)
{
	hipStream_t waiter = new_stream(hipStreamNonBlocking),
		    worker = new_stream(hipStreamNonBlocking);
	hipEvent_t event = new_event(hipEventDisableTiming);

	/* The mock serves the newer queue first, so the waiter lags far behind. */
	mock.polls_per_packet = 3;
	assert_ok(launch_marked(waiter, 0));
	for (int i = 0; i < 3000; i++) {
		assert_ok(launch_marked(worker, i));
		assert_ok(hipEventRecord(event, worker));
		assert_ok(hipStreamWaitEvent(waiter, event, 0));
		assert_ok(hipEventSynchronize(event));
		if (i % 500 == 0)
			assert_ok(hipStreamSynchronize(waiter));
	}
	assert_in_range(mock.signals, 2, 1000);
}

/* The mock's ROCr lets nobody choose an engine. */
static void a_copy_that_is_not_ready_reaches_no_shared_engine(void)
{
	char *device = new_memory(1 << 20), *pinned;

	assert_ok(hipHostMalloc((void **)&pinned, 1 << 20, 0));
	mock.stalled = true;
	assert_emits("0ksa", launch_marked(NULL, 1));
	assert_emits("0bns! 0wss!",
		     hipMemcpyAsync(device, pinned, 1 << 20, hipMemcpyDefault, NULL));
	for (int i = 0; i < 2; i++)
		assert_emits("0wss!",
			     hipMemcpyAsync(device, pinned, 1 << 20, hipMemcpyDefault, NULL));
	/* A smaller copy is a kernel, which carries the fence that the pattern so far calls for. */
	assert_emits("0kss!", hipMemcpyAsync(device, pinned, 1 << 19, hipMemcpyDefault, NULL));
	assert_int_equal(mock.dma_copies, 0);
	mock.stalled = false;
	assert_ok(hipDeviceSynchronize());
	assert_int_equal(mock.dma_copies, 3);
}

static void small_copies_are_kernels_and_large_ones_fenced_dma(void)
{
	const size_t large = 1 << 20;
	char *device = new_memory(large), *other = new_memory(large), *pinned, word[4] = "abc";

	assert_ok(hipHostMalloc((void **)&pinned, large, 0));
	assert_emits("0kss!", hipMemcpy(device, word, sizeof(word), hipMemcpyDefault));
	assert_string_equal((char *)mock.packets[0].arguments[0], "abc");
	mock.stalled = true;
	assert_emits("0ksa", hipMemcpy(other, device, large, hipMemcpyDefault));
	assert_emits("0kaa", hipMemset(other, 0, large));
	assert_emits("0bns! 0wss!", hipMemcpyAsync(device, pinned, large, hipMemcpyDefault, NULL));
	assert_emits("0ksa", launch_marked(NULL, 1));
	mock.stalled = false;
	assert_emits("0bns!", hipDeviceSynchronize());
	assert_int_equal(mock.dma_copies, 1);
	assert_emits("", hipMemcpy(device, pinned, large, hipMemcpyDefault));
	assert_int_equal(mock.dma_copies, 2);
}

static void a_copy_between_devices_with_no_link_goes_through_the_host(void)
{
	const size_t size = (5 << 20) + 3;
	unsigned char *from = new_memory(size), *to;

	mock.polls_per_packet = 2;
	for (size_t i = 0; i < size; i++)
		from[i] = i % 251;
	assert_ok(hipSetDevice(1));
	to = new_memory(size);
	assert_emits("0wss!", hipMemcpyAsync(to, from, size, hipMemcpyDefault, NULL));
	assert_ok(hipDeviceSynchronize());
	assert_memory_equal(to, from, size);
}

static void device_memory_of_another_library_is_never_left_to_the_cpu(void)
{
	char theirs[4] = "abc", ours[4] = "";

	mock.foreign = theirs;
	assert_emits("", hipMemcpy(ours, theirs, 4, hipMemcpyDeviceToHost));
	assert_int_equal(mock.dma_copies, 1);
	assert_string_equal(ours, "abc");
	assert_ok(hipSetDevice(1));
	assert_emits("0kss!", hipMemcpy(theirs, "xyz", 4, hipMemcpyDefault));
	assert_string_equal(theirs, "xyz");
}

static void a_fault_ends_every_wait_and_lasts(void)
{
	hipEvent_t event = new_event(0);

	mock.stalled = true;
	assert_ok(hipEventRecord(event, NULL));
	assert_ok(mock_raise_fault(3));
	assert_non_null(strstr(errors_said(), "device 3"));
	assert_int_equal(hipEventSynchronize(event), hipErrorIllegalAddress);
	assert_int_equal(hipDeviceSynchronize(), hipErrorIllegalAddress);
	assert_int_equal(launch_marked(NULL, 1), hipErrorIllegalAddress);
}

static void stale_and_foreign_handles_are_errors(void)
{
	hipStream_t stream = new_stream(0);
	hipEvent_t event = new_event(0);

	assert_int_equal(hipStreamQuery((hipStream_t)event), hipErrorContextIsDestroyed);
	assert_int_equal(hipEventQuery((hipEvent_t)((char *)event + 8)), hipErrorInvalidHandle);
	assert_int_equal(hipEventQuery((hipEvent_t)16), hipErrorInvalidHandle);
	assert_ok(hipStreamDestroy(stream));
	assert_int_equal(hipStreamWaitEvent((hipStream_t)&event, event, 0), hipErrorInvalidHandle);
	assert_ok(hipEventDestroy(event));
	new_stream(0);
	assert_int_equal(hipStreamDestroy(stream), hipErrorContextIsDestroyed);
	assert_int_equal(hipEventDestroy(event), hipErrorContextIsDestroyed);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(1, a_launch_is_one_packet_with_its_geometry_and_no_signal),
		ON_GPUS(1, a_launch_is_taken_if_and_only_if_a_packet_and_the_kernel_can_hold_it),
		ON_GPUS(1, a_wait_adds_one_fence_and_the_next_kernel_acquires_from_the_system),
		ON_GPUS(1, safe_mode_makes_every_fence_the_strongest),
		ON_GPUS(4, arguments_lie_in_executable_memory),
		ON_GPUS(1, a_rocr_that_takes_no_flags_still_gives_memory_for_arguments),
		ON_GPUS(1, on_gfx12_every_kernel_acquires_from_the_system),
		ON_GPUS(1, a_copy_from_non_coherent_host_memory_acquires_from_the_system),
		ON_GPUS(1, so_does_such_a_copy_in_a_graph),
		ON_GPUS(1, the_null_stream_costs_packets_only_when_work_changes_sides),
		ON_GPUS(1, streams_share_a_few_queues_for_each_priority),
		ON_GPUS(1, streams_that_wait_for_the_host_take_no_more_queues_than_a_gpu_has_slots),
		ON_GPUS(1, events_share_a_fence_unless_they_are_timed),
		ON_GPUS(4, a_wait_for_another_device_is_followed_by_a_system_acquire),
		ON_GPUS(1, rings_wrap_behind_a_slow_gpu_with_a_few_signals),
		ON_GPUS(1, a_chunk_of_arguments_waits_for_its_fence),
		ON_GPUS(1, a_signal_is_not_reused_under_a_waiting_packet),
		ON_GPUS(1, a_copy_that_is_not_ready_reaches_no_shared_engine),
		ON_GPUS(1, small_copies_are_kernels_and_large_ones_fenced_dma),
		ON_GPUS(4, a_copy_between_devices_with_no_link_goes_through_the_host),
		ON_GPUS(2, device_memory_of_another_library_is_never_left_to_the_cpu),
		ON_GPUS(4, a_fault_ends_every_wait_and_lasts),
		ON_GPUS(1, stale_and_foreign_handles_are_errors),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
