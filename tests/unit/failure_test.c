/* Each HSA call of a run that uses every part of the core fails in turn. */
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

static void use_everything(void)
{
	static char pageable[3 << 20];
	void *device, *pinned;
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
	PERSIST(hipHostRegister(pageable, 4096, 0));
	PERSIST(hipModuleLoadData(&module, image));
	PERSIST(hipModuleUnload(module));
	PERSIST(hipDeviceReset());
	/* What stays: two kernels' modules, two queues with their arguments, two staging buffers.
	 */
	assert_int_equal(mock.executables, 2);
	assert_int_equal(mock.queues, 2);
	assert_int_equal(mock.blocks, 4);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(1, any_one_failure_gives_an_error_and_leaks_nothing),
		ON_GPUS(4, any_one_failure_gives_an_error_and_leaks_nothing),
		ON_GPUS(1, a_missing_driver_is_no_device),
		ON_GPUS(1, when_the_driver_has_no_more_queues_streams_share),
		ON_GPUS(1, the_log_gives_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
