/* Calls on streams and events that the oldest hipcc's headers lack, through ABI 7. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>
#include <hip/hip_runtime_api.h>

#define assert_ok(call) assert_int_equal(call, hipSuccess)

static void wait_for_flag(void *flag)
{
	while (!atomic_load((atomic_int *)flag))
		usleep(100);
}

static void count_up(void *counter)
{
	atomic_fetch_add((atomic_int *)counter, 1);
}

static void count_in_callback(hipStream_t stream, hipError_t status, void *counter)
{
	if (stream && !status)
		count_up(counter);
}

static void *query_own_stream(void *result)
{
	*(hipError_t *)result = hipStreamQuery_spt(NULL);
	return NULL;
}

static void the_per_thread_forms_use_the_calling_threads_stream(void **state)
{
	atomic_int open = 0, calls = 0;
	hipError_t elsewhere = hipErrorUnknown;
	unsigned int flags = 9;
	int priority = 9;
	hipEvent_t event;
	pthread_t thread;

	assert_ok(hipEventCreate(&event));
	assert_ok(hipLaunchHostFunc_spt(NULL, wait_for_flag, &open));
	assert_ok(hipStreamAddCallback_spt(NULL, count_in_callback, &calls, 0));
	assert_ok(hipEventRecord_spt(event, NULL));
	assert_int_equal(hipStreamQuery(hipStreamPerThread), hipErrorNotReady);
	assert_int_equal(hipEventQuery(event), hipErrorNotReady);
	assert_ok(hipGetLastError());
	assert_ok(pthread_create(&thread, NULL, query_own_stream, &elsewhere));
	assert_ok(pthread_join(thread, NULL));
	assert_ok(elsewhere);
	open = 1;
	assert_ok(hipStreamSynchronize_spt(NULL));
	assert_int_equal(calls, 1);
	assert_ok(hipStreamGetFlags_spt(NULL, &flags));
	assert_ok(hipStreamGetPriority_spt(NULL, &priority));
	assert_true(flags == hipStreamDefault && priority == 0);
}

static void a_host_function_holds_what_waits_for_its_stream(void **state)
{
	atomic_int open = 0, calls = 0;
	hipStream_t stream;
	hipEvent_t event;

	assert_ok(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	assert_ok(hipEventCreate(&event));
	assert_ok(hipLaunchHostFunc(stream, wait_for_flag, &open));
	assert_ok(hipEventRecordWithFlags(event, stream, hipEventRecordDefault));
	assert_ok(hipStreamWaitEvent_spt(NULL, event, 0));
	assert_ok(hipLaunchHostFunc(hipStreamPerThread, count_up, &calls));
	usleep(20000);
	assert_int_equal(calls, 0);
	open = 1;
	assert_ok(hipStreamSynchronize(hipStreamPerThread));
	assert_int_equal(calls, 1);
	assert_int_equal(hipLaunchHostFunc(stream, NULL, NULL), hipErrorInvalidValue);
	assert_int_equal(hipEventRecordWithFlags(event, stream, 2), hipErrorInvalidValue);
}

static void streams_have_a_device_a_number_and_attributes(void **state)
{
	hipLaunchAttributeValue value = { .syncPolicy = hipSyncPolicyBlockingSync };
	unsigned long long first_id, second_id;
	hipStream_t first, second;
	hipDevice_t device;

	assert_ok(hipSetDevice(1));
	assert_ok(hipStreamCreate(&first));
	assert_ok(hipSetDevice(0));
	assert_ok(hipStreamCreateWithPriority(&second, 0, -5));
	assert_ok(hipStreamGetDevice(first, &device));
	assert_int_equal(device, 1);
	assert_ok(hipStreamGetId(first, &first_id));
	assert_ok(hipStreamGetId(second, &second_id));
	assert_int_not_equal(first_id, second_id);

	assert_ok(hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value));
	assert_ok(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &value));
	assert_int_equal(value.syncPolicy, hipSyncPolicyAuto);
	assert_ok(hipStreamCopyAttributes(second, first));
	assert_ok(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &value));
	assert_int_equal(value.syncPolicy, hipSyncPolicyBlockingSync);
	assert_ok(hipStreamGetAttribute(second, hipStreamAttributePriority, &value));
	assert_int_equal(value.priority, -1);
	value.syncPolicy = 0;
	assert_int_equal(
		hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value),
		hipErrorInvalidValue);
}

static void a_batch_writes_and_waits(void **state)
{
	_Atomic uint64_t *words;
	hipStream_t stream;

	assert_ok(hipStreamCreate(&stream));
	assert_ok(hipHostMalloc((void **)&words, 3 * sizeof(*words), 0));
	words[0] = words[1] = words[2] = UINT64_MAX;

	hipStreamBatchMemOpParams batch[] = {
		{ .writeValue = { hipStreamMemOpWriteValue32, &words[0], .value = 5 } },
		{ .writeValue = { hipStreamMemOpWriteValue64, &words[1], .value64 = 1ULL << 40 } },
		{ .waitValue = { hipStreamMemOpWaitValue32, &words[2], .value = 7,
				 .flags = hipStreamWaitValueEq } },
	};

	assert_ok(hipStreamBatchMemOp(stream, 3, batch, 0));
	while (words[1] != 1ULL << 40)
		usleep(100);
	assert_int_equal(hipStreamQuery(stream), hipErrorNotReady);
	words[2] = 7;
	assert_ok(hipStreamSynchronize(stream));
	assert_int_equal(words[0], 0xffffffff00000005);
	assert_int_equal(hipStreamBatchMemOp(stream, 0, batch, 0), hipErrorInvalidValue);
	assert_int_equal(hipStreamBatchMemOp(stream, 3, batch, 1), hipErrorInvalidValue);
}

static void an_event_on_the_legacy_stream_orders_a_non_blocking_one(void **state)
{
	atomic_int open = 0;
	hipStream_t stream;
	hipEvent_t event;

	assert_ok(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	assert_ok(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	assert_ok(hipLaunchHostFunc(hipStreamLegacy, wait_for_flag, &open));
	assert_ok(hipEventRecord(event, hipStreamLegacy));
	assert_ok(hipStreamWaitEvent(stream, event, 0));
	usleep(20000);
	assert_int_equal(hipStreamQuery(stream), hipErrorNotReady);
	open = 1;
	assert_ok(hipStreamSynchronize(stream));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_per_thread_forms_use_the_calling_threads_stream),
		cmocka_unit_test(a_host_function_holds_what_waits_for_its_stream),
		cmocka_unit_test(streams_have_a_device_a_number_and_attributes),
		cmocka_unit_test(a_batch_writes_and_waits),
		cmocka_unit_test(an_event_on_the_legacy_stream_orders_a_non_blocking_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
