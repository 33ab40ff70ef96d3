/* Each HSA call and each allocation of a run that uses every part of the core fails in turn. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

/* Tries a call again if the one failure hit it: the runtime must have stayed usable. */
#define PERSIST(call) \
	do { \
		bool before = mock.calls < mock.fail_at; \
\
		if ((call) != hipSuccess) { \
			assert_true(before &&mock.calls >= mock.fail_at); \
			assert_ok(call); \
		} \
	} while (0)

/* The linker sends Femur's allocations here, where they count as calls that may fail. */
#define FAILING(type, name, parameters, arguments) \
	type __real_##name parameters; \
	type __wrap_##name parameters \
	{ \
		return mock.failing && mock_fails("malloc") ? NULL : __real_##name arguments; \
	}
FAILING(void *, malloc, (size_t size), (size))
FAILING(void *, calloc, (size_t count, size_t size), (count, size))
FAILING(void *, realloc, (void *old, size_t size), (old, size))
FAILING(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size))
FAILING(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
FAILING(char *, strndup, (const char *text, size_t size), (text, size))

static void use_a_graph(hipStream_t stream, void *memory)
{
	const hipMemsetParams fill = { .dst = memory, .elementSize = 1, .width = 64, .height = 1 };
	hipGraphNode_t nodes[3];
	hipGraph_t graph, clone;
	hipGraphExec_t exec;

	PERSIST(hipGraphCreate(&graph, 0));
	PERSIST(hipGraphAddMemsetNode(&nodes[0], graph, NULL, 0, &fill));
	PERSIST(hipGraphAddMemcpyNode1D(&nodes[1], graph, nodes, 1, (char *)memory + 64, memory, 64,
					hipMemcpyDefault));
	PERSIST(hipGraphClone(&clone, graph));
	PERSIST(hipGraphAddChildGraphNode(&nodes[2], graph, nodes, 2, clone));
	PERSIST(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	PERSIST(hipGraphLaunch(exec, stream));
	PERSIST(hipStreamSynchronize(stream));
	PERSIST(hipGraphExecDestroy(exec));
	PERSIST(hipGraphDestroy(clone));
	PERSIST(hipGraphDestroy(graph));
}

/* So many that the address map has to grow. */
static void pin_pages(char *pages)
{
	void *for_gpu;

	for (size_t i = 0; i < 70; i++) {
		PERSIST(hipHostRegister(pages + 4096 * i, 4096, 0));
		assert_ok(hipHostGetDevicePointer(&for_gpu, pages + 4096 * i, 0));
	}
}

static void use_everything(void)
{
	static char pageable[3 << 20];
	void *device, *pinned, *pooled;
	hipDeviceProp_t properties;
	hipModule_t module;
	hipStream_t stream;
	hipEvent_t event;
	float milliseconds;
	size_t size;
	const char *image = read_code_object("gfx90a", &size);

	PERSIST(hipGetDeviceProperties(&properties, 0));
	assert_string_equal(properties.gcnArchName, mock_gpus[0].isa);
	assert_int_equal(properties.totalGlobalMem, mock_gpus[0].memory_bytes);
	PERSIST(hipMalloc(&device, sizeof(pageable)));
	PERSIST(hipHostMalloc(&pinned, 100, 0));
	PERSIST(hipStreamCreateWithPriority(&stream, 0, 1));
	PERSIST(hipEventCreate(&event));
	PERSIST(launch_marked(NULL, 1));
	PERSIST(launch_marked(stream, 2));
	PERSIST(hipMemcpyAsync(device, pageable, sizeof(pageable), hipMemcpyDefault, stream));
	PERSIST(hipMemcpy(pinned, device, 100, hipMemcpyDefault));
	PERSIST(hipEventRecord(event, stream));
	PERSIST(hipDeviceSynchronize());
	PERSIST(hipEventElapsedTime(&milliseconds, event, event));
	pin_pages(pageable);
	PERSIST(hipModuleLoadData(&module, image));
	PERSIST(hipModuleUnload(module));
	use_a_graph(stream, device);
	PERSIST(hipMallocAsync(&pooled, 100, stream));
	PERSIST(hipFreeAsync(pooled, stream));
	PERSIST(hipStreamWaitEvent(NULL, event, 0));
	PERSIST(hipDeviceReset());
	/* Femur's own module stays, two queues with their arguments, and the graph's arguments. */
	assert_int_equal(mock.executables, 1);
	assert_int_equal(mock.queues, 2);
	assert_int_equal(mock.blocks, 3);
}

static void run_with_one_failure(void)
{
	int count = -1;
	hipError_t error = hipGetDeviceCount(&count);

	if (error) {
		/* A failed start is final, and is the answer to everything. */
		assert_true(mock.calls >= mock.fail_at);
		assert_int_equal(count, 0);
		assert_int_equal(hipDeviceSynchronize(), error);
		return;
	}
	assert_int_equal(count, mock.gpu_count);
	use_everything();
	if (mock.calls < mock.fail_at)
		_exit(1);
}

static void any_one_failure_gives_an_error_and_leaks_nothing(void)
{
	for (mock.fail_at = 1; !in_child(run_with_one_failure); mock.fail_at++)
		continue;
	assert_true(mock.fail_at > 100);
}

/* Registering a kernel has no way to fail, so that comes first. */
static void run_with_one_failing_allocation(void)
{
	mock.failing = "none";
	assert_ok(launch_marked(NULL, 1));
	mock.failing = "malloc";
	run_with_one_failure();
}

static void so_does_any_one_allocation(void)
{
	for (mock.fail_at = 1; !in_child(run_with_one_failing_allocation); mock.fail_at++)
		continue;
	assert_true(mock.fail_at > 50);
}

/* Ends the search at the first failure that the record survives. */
static void record_a_shared_event(void)
{
	hipEvent_t event;
	void *word;

	mock.failing = "none";
	mock.polls_per_packet = 100;
	/* This loads the kernel that writes. A load would try again after a failure. */
	assert_ok(hipHostMalloc(&word, sizeof(uint64_t), 0));
	assert_ok(hipStreamWriteValue64(NULL, word, 1, 0));
	assert_ok(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
	assert_ok(hipIpcGetEventHandle(&(hipIpcEventHandle_t){ 0 }, event));
	mock.failing = "malloc";
	if (hipEventRecord(event, NULL))
		return;
	assert_true(mock.calls >= mock.fail_at);
	mock.stalled = true;
	assert_ok(hipStreamQuery(NULL));
	_exit(1);
}

/* The GPU writes to the event's page, and no host function is there to keep the page until then. */
static void a_shared_record_is_awaited_if_there_is_no_memory_to_follow_it(void)
{
	for (mock.fail_at = 1; !in_child(record_a_shared_event); mock.fail_at++)
		continue;
}

static void a_missing_driver_is_no_device(void)
{
	mock.failing = "init";
	mock.fail_at = 1;
	assert_int_equal(hipInit(0), hipErrorNoDevice);
	assert_string_equal(errors_said(), "");
}

static void when_the_driver_has_no_more_queues_streams_share(void)
{
	hipStream_t stream;

	mock.failing = "queue_create";
	mock.fail_at = 2;
	assert_ok(launch_marked(NULL, 1));
	assert_ok(hipStreamCreate(&stream));
	assert_gives(mock.queues, 1, launch_marked(stream, 2));
}

static void the_log_gives_the_cause(void)
{
	char expected[256];
	void *memory;

	setenv("FEMUR_LOG", "1", 1);
	assert_int_equal(hipMalloc(&memory, GIB(2)), hipErrorOutOfMemory);
	snprintf(
		expected, sizeof(expected),
		"femur: hsa_amd_memory_pool_allocate failed: a mock's failure\n"
		"femur: device 0: cannot allocate 2147483648 bytes\n"
		"femur: hipMalloc(ptr=%p, size=2147483648) returns hipErrorOutOfMemory: out of memory\n",
		(void *)&memory);
	assert_string_equal(errors_said(), expected);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(1, any_one_failure_gives_an_error_and_leaks_nothing),
		ON_GPUS(4, any_one_failure_gives_an_error_and_leaks_nothing),
		ON_GPUS(1, so_does_any_one_allocation),
		ON_GPUS(1, a_shared_record_is_awaited_if_there_is_no_memory_to_follow_it),
		ON_GPUS(1, a_missing_driver_is_no_device),
		ON_GPUS(1, when_the_driver_has_no_more_queues_streams_share),
		ON_GPUS(1, the_log_gives_the_cause),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
