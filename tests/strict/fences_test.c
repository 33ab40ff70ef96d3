/* The flushes and waits that only a mock can see missing. */
#include "../unit/harness.h"
#include "device/machine.h"
#include "queue/queue.h"
#include "runtime/reset.h"
#include "stream/stream.h"

/* The real publisher is compiled here, with a function of ours in place of each sfence. */
static void note_sfence(void);
#define __builtin_ia32_sfence note_sfence /* NOLINT(bugprone-reserved-identifier) */
#include "queue/hardware.c"		  /* NOLINT(bugprone-suspicious-include) */

/* How many packets had been published at the last flush, or -1. */
static long flushed_at = -1;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for it. */
void __wrap_femur_kernarg_flush(volatile char *last_byte)
{
	flushed_at = (long)mock.packet_count;
}

#define assert_flushes_first(call) \
	do { \
		const long before = (long)mock.packet_count; \
\
		flushed_at = -1; \
		assert_ok(call); \
		assert_int_equal(mock.packet_count, before + 1); \
		assert_int_equal(flushed_at, before); \
	} while (0)

/* The last GPU has its arguments in VRAM. */
static void arguments_in_vram_are_flushed_before_their_packet(void)
{
	hipStream_t stream;
	hipGraphExec_t exec;
	hipGraph_t graph;
	void *memory;

	assert_ok(hipSetDevice(3));
	assert_ok(hipStreamCreate(&stream));
	assert_ok(hipMalloc(&memory, 4));
	for (int i = 0; i < 2; i++) {
		assert_flushes_first(launch_marked(stream, i));
		assert_flushes_first(hipMemcpyAsync(memory, &i, 4, hipMemcpyDefault, stream));
	}
	assert_ok(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	assert_ok(launch_marked(stream, 1));
	assert_ok(hipStreamEndCapture(stream, &graph));
	assert_ok(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	assert_flushes_first(hipGraphLaunch(exec, stream));
}

static struct femur_queue *first_queue(void)
{
	return &femur_device_at(0)->queue->queues[0]->queue;
}

/* What had been stored at each sfence. */
static struct {
	bool body, header;
	int doorbells;
} sfences[4];
static size_t sfence_count;

static void note_sfence(void)
{
	const hsa_kernel_dispatch_packet_t *packet =
		femur_ring_slot(first_queue(), first_queue()->written - 1);

	assert_true(sfence_count < COUNT_OF(sfences));
	sfences[sfence_count].body = packet->kernel_object;
	sfences[sfence_count].header = (packet->header & 0xff) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
	sfences[sfence_count++].doorbells = mock.doorbells;
}

static void assert_fenced_between_body_header_and_doorbell(int earlier_doorbells)
{
	assert_int_equal(sfence_count, 2);
	assert_true(sfences[0].body && !sfences[0].header && sfences[1].header);
	assert_int_equal(sfences[1].doorbells, earlier_doorbells);
	assert_int_equal(mock.doorbells, earlier_doorbells + 1);
	sfence_count = 0;
}

static void a_ring_in_vram_is_fenced_between_body_header_and_doorbell(void)
{
	hipGraphExec_t exec;
	hipStream_t stream;
	hipGraph_t graph;

	setenv("HSA_ALLOCATE_QUEUE_DEV_MEM", "1", 1);
	assert_ok(hipStreamCreate(&stream));
	for (int i = 0; i < 2; i++) {
		assert_ok(launch_marked(stream, i));
		assert_fenced_between_body_header_and_doorbell(i);
	}
	assert_ok(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	assert_ok(launch_marked(stream, 1));
	assert_ok(hipStreamEndCapture(stream, &graph));
	assert_ok(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	assert_ok(hipGraphLaunch(exec, stream));
	assert_fenced_between_body_header_and_doorbell(2);
}

static bool is_idle(void)
{
	const struct femur_queue *queue = first_queue();

	return queue->completed == queue->written;
}

static void a_reset_waits_for_the_device(void)
{
	mock.polls_per_packet = 10;
	assert_ok(launch_marked(NULL, 1));
	assert_ok(femur_device_reset(femur_device_at(0)));
	assert_true(is_idle());
}

static void the_host_waits_for_a_dma_copy_if_its_queue_cannot(void)
{
	const size_t size = 1 << 20;
	void *device, *pinned;

	assert_ok(hipMalloc(&device, size));
	assert_ok(hipHostMalloc(&pinned, size, 0));
	mock.polls_per_packet = 10;
	assert_ok(launch_marked(NULL, 1));
	/* The fence before the copy, the copy's own signal, and the fence behind it. */
	mock.failing = "signal_create";
	mock.calls = 0;
	mock.fail_at = 3;
	assert_ok(hipMemcpyAsync(device, pinned, size, hipMemcpyDefault, NULL));
	assert_int_equal(mock.calls, 3);
	mock.stalled = true;
	assert_ok(hipStreamQuery(NULL));
}

static void a_stream_that_should_sleep_does(void)
{
	const hipLaunchAttributeValue policy = { .syncPolicy = hipSyncPolicyBlockingSync };
	hipStream_t stream;

	assert_ok(hipSetDeviceFlags(hipDeviceScheduleSpin));
	assert_ok(hipStreamCreate(&stream));
	assert_ok(hipStreamSetAttribute(stream, hipLaunchAttributeSynchronizationPolicy, &policy));
	mock.polls_per_packet = 1000;
	assert_ok(launch_marked(stream, 1));
	assert_ok(hipStreamSynchronize(stream));
	assert_true(mock.sleeps);
}

/* The mock completes the packet before its submission returns, as a quick GPU may. */
static void a_deferred_fence_is_not_reused_while_it_has_a_reference(void)
{
	struct femur_fence *first, *second;
	struct femur_stream *stream;

	assert_ok(hipFree(NULL));
	assert_ok(femur_stream_cooperative(femur_null_stream(femur_device_at(0)), &stream));
	assert_ok(femur_stream_timed_fence(stream, &first));
	assert_true(femur_queue_is_deferred(stream->queue));
	assert_ok(femur_stream_timed_fence(stream, &second));
	assert_ptr_not_equal(first, second);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(4, arguments_in_vram_are_flushed_before_their_packet),
		ON_GPUS(1, a_ring_in_vram_is_fenced_between_body_header_and_doorbell),
		ON_GPUS(1, a_reset_waits_for_the_device),
		ON_GPUS(1, the_host_waits_for_a_dma_copy_if_its_queue_cannot),
		ON_GPUS(1, a_deferred_fence_is_not_reused_while_it_has_a_reference),
		ON_GPUS(1, a_stream_that_should_sleep_does),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
