/* Calls on streams and events that the oldest hipcc's headers lack, through ABI 7. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "harness.h"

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

CASE(on_femur, the_per_thread_forms_use_the_calling_threads_stream)
{
	atomic_int open = 0, calls = 0;
	hipError_t elsewhere = hipErrorUnknown;
	unsigned int flags = 9;
	int priority = 9;
	hipEvent_t event;
	pthread_t thread;

	OK(hipEventCreate(&event));
	OK(hipLaunchHostFunc_spt(NULL, wait_for_flag, &open));
	OK(hipStreamAddCallback_spt(NULL, count_in_callback, &calls, 0));
	OK(hipEventRecord_spt(event, NULL));
	GIVES(hipErrorNotReady, hipStreamQuery(hipStreamPerThread));
	GIVES(hipErrorNotReady, hipEventQuery(event));
	OK(hipGetLastError());
	EQUAL(pthread_create(&thread, NULL, query_own_stream, &elsewhere), 0);
	EQUAL(pthread_join(thread, NULL), 0);
	OK(elsewhere);
	open = 1;
	OK(hipStreamSynchronize_spt(NULL));
	EQUAL(calls, 1);
	OK(hipStreamGetFlags_spt(NULL, &flags));
	OK(hipStreamGetPriority_spt(NULL, &priority));
	EXPECT(flags == hipStreamDefault && priority == 0);
}

CASE(on_femur, a_host_function_holds_what_waits_for_its_stream)
{
	atomic_int open = 0, calls = 0;
	hipStream_t stream;
	hipEvent_t event;

	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	OK(hipEventCreate(&event));
	OK(hipLaunchHostFunc(stream, wait_for_flag, &open));
	OK(hipEventRecordWithFlags(event, stream, hipEventRecordDefault));
	OK(hipStreamWaitEvent_spt(NULL, event, 0));
	OK(hipLaunchHostFunc(hipStreamPerThread, count_up, &calls));
	usleep(20000);
	EQUAL(calls, 0);
	open = 1;
	OK(hipStreamSynchronize(hipStreamPerThread));
	EQUAL(calls, 1);
	GIVES(hipErrorInvalidValue, hipLaunchHostFunc(stream, NULL, NULL));
	GIVES(hipErrorInvalidValue, hipEventRecordWithFlags(event, stream, 2));
}

CASE(on_femur, streams_have_a_device_a_number_and_attributes)
{
	hipLaunchAttributeValue value = { .syncPolicy = hipSyncPolicyBlockingSync };
	unsigned long long first_id, second_id;
	hipStream_t first, second;
	hipDevice_t device;

	OK(hipSetDevice(1));
	OK(hipStreamCreate(&first));
	OK(hipSetDevice(0));
	OK(hipStreamCreateWithPriority(&second, 0, -5));
	OK(hipStreamGetDevice(first, &device));
	EQUAL(device, 1);
	OK(hipStreamGetId(first, &first_id));
	OK(hipStreamGetId(second, &second_id));
	EXPECT(first_id != second_id);

	OK(hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value));
	OK(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &value));
	EQUAL(value.syncPolicy, hipSyncPolicyAuto);
	OK(hipStreamCopyAttributes(second, first));
	OK(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &value));
	EQUAL(value.syncPolicy, hipSyncPolicyBlockingSync);
	OK(hipStreamGetAttribute(second, hipStreamAttributePriority, &value));
	EQUAL(value.priority, -1);
	value.syncPolicy = 0;
	GIVES(hipErrorInvalidValue,
	      hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value));
}

CASE(on_femur, a_batch_writes_and_waits)
{
	_Atomic uint64_t *words;
	hipStream_t stream;

	OK(hipStreamCreate(&stream));
	OK(hipHostMalloc((void **)&words, 3 * sizeof(*words), 0));
	words[0] = words[1] = words[2] = UINT64_MAX;

	hipStreamBatchMemOpParams batch[] = {
		{ .writeValue = { hipStreamMemOpWriteValue32, &words[0], .value = 5 } },
		{ .writeValue = { hipStreamMemOpWriteValue64, &words[1], .value64 = 1ULL << 40 } },
		{ .waitValue = { hipStreamMemOpWaitValue32, &words[2], .value = 7,
				 .flags = hipStreamWaitValueEq } },
	};

	OK(hipStreamBatchMemOp(stream, 3, batch, 0));
	while (words[1] != 1ULL << 40)
		usleep(100);
	GIVES(hipErrorNotReady, hipStreamQuery(stream));
	words[2] = 7;
	OK(hipStreamSynchronize(stream));
	EQUAL(words[0], 0xffffffff00000005);
	GIVES(hipErrorInvalidValue, hipStreamBatchMemOp(stream, 0, batch, 0));
	GIVES(hipErrorInvalidValue, hipStreamBatchMemOp(stream, 3, batch, 1));
}

CASE(on_femur, an_event_on_the_legacy_stream_orders_a_non_blocking_one)
{
	atomic_int open = 0;
	hipStream_t stream;
	hipEvent_t event;

	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	OK(hipLaunchHostFunc(hipStreamLegacy, wait_for_flag, &open));
	OK(hipEventRecord(event, hipStreamLegacy));
	OK(hipStreamWaitEvent(stream, event, 0));
	usleep(20000);
	GIVES(hipErrorNotReady, hipStreamQuery(stream));
	open = 1;
	OK(hipStreamSynchronize(stream));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
