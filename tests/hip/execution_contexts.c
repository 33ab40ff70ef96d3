/* Execution contexts. The expected values are those of AMD's source and of CUDA's documentation. */
#include "after_7_2.h"

static hipDevResource units_of_device(int device)
{
	hipDevResource all;

	OK(hipDeviceGetDevResource(device, &all, hipDevResourceTypeSm));
	return all;
}

static hipExecutionCtx_t context_on(hipDevResource *resources, unsigned count)
{
	hipDevResourceDesc_t descriptor;
	hipExecutionCtx_t context;

	OK(hipDevResourceGenerateDesc(&descriptor, resources, count));
	OK(hipGreenCtxCreate(&context, descriptor, 0, 0));
	return context;
}

static hipStream_t stream_in(hipExecutionCtx_t context)
{
	hipStream_t stream;

	OK(hipExecutionCtxStreamCreate(&stream, context, hipStreamNonBlocking, -1));
	return stream;
}

static uint32_t mask_of(hipDevResource *resources, unsigned count)
{
	uint32_t mask;

	OK(hipExtStreamGetCUMask(stream_in(context_on(resources, count)), 1, &mask));
	return mask;
}

/* The software GPU has 8 compute units. */
CASE(on_femur, resources_are_split_and_joined)
{
	hipDevSmResourceGroupParams sizes[] = { { 1 }, { 0, .coscheduledSmCount = 4 } };
	hipDevResource all = units_of_device(0), parts[3], rest;
	hipDevResourceDesc_t descriptor;
	hipExecutionCtx_t context;
	unsigned count = 0;

	OK(hipDevSmResourceSplitByCount(NULL, &count, &all, NULL, 0, 3));
	EQUAL(count, 2);
	OK(hipDevSmResourceSplitByCount(parts, &count, &all, &parts[2], 0, 3));
	EXPECT(mask_of(parts, 1) == 0x07 && mask_of(parts + 1, 1) == 0x38 &&
	       mask_of(parts + 1, 2) == 0xf8);
	OK(hipExecutionCtxGetDevResource(context_on(parts + 1, 2), &rest, hipDevResourceTypeSm));
	EQUAL(rest.sm.smCount, 5);
	OK(hipStreamGetDevResource(stream_in(context_on(parts + 2, 1)), &rest,
				   hipDevResourceTypeSm));
	EQUAL(mask_of(&rest, 1), 0xc0);

	OK(hipDevSmResourceSplit(parts, 2, &all, &rest, 0, sizes));
	EXPECT(sizes[1].smCount == 4 && mask_of(parts + 1, 1) == 0x1e && rest.sm.smCount == 3);
	GIVES(hipErrorInvalidResourceConfiguration,
	      hipDevSmResourceSplit(NULL, 2, &rest, NULL, 0, sizes));
	parts[2] = all;
	GIVES(hipErrorInvalidResourceConfiguration,
	      hipDevResourceGenerateDesc(&descriptor, parts, 3));
	GIVES(hipErrorInvalidResourceType,
	      hipDeviceGetDevResource(0, &rest, hipDevResourceTypeWorkqueue));
	OK(hipDevResourceGenerateDesc(&descriptor, &all, 1));
	GIVES(hipErrorInvalidDevice, hipGreenCtxCreate(&context, descriptor, 1, 0));
}

static void expect_groups_of_three(unsigned size, uint32_t first_mask)
{
	hipDevResource all = units_of_device(0), part;
	unsigned count = 1;

	OK(hipDevSmResourceSplitByCount(&part, &count, &all, NULL, 0, 3));
	EQUAL(part.sm.smCount, size);
	EQUAL(mask_of(&part, 1), first_mask);
}

CASE(when_named, resources_count_both_units_of_a_workgroup_processor)
{
	expect_groups_of_three(4, 0x3);
}

CASE(when_named, resources_keep_to_the_global_mask)
{
	expect_groups_of_three(3, 0x54);
}

static hipEvent_t new_event(void)
{
	hipEvent_t event;

	OK(hipEventCreate(&event));
	return event;
}

static void open_late(void *flag)
{
	usleep(20000);
	atomic_store((atomic_int *)flag, 1);
}

CASE(on_femur, a_context_waits_for_its_own_streams_and_no_others)
{
	hipDevResource all = units_of_device(0);
	hipExecutionCtx_t context = context_on(&all, 1), other = context_on(&all, 1), primary;
	hipStream_t doomed = stream_in(context), kept = stream_in(context),
		    foreign = stream_in(other);
	hipEvent_t own_work = new_event(), all_work = new_event();
	atomic_int open = 0, foreign_open = 0, late = 0;
	unsigned long long ids[2];
	int device;

	OK(hipLaunchHostFunc(foreign, wait_for_flag, &foreign_open));
	OK(hipLaunchHostFunc(doomed, wait_for_flag, &open));
	OK(hipStreamDestroy(doomed));
	OK(hipExecutionCtxRecordEvent(context, own_work));
	OK(hipDeviceGetExecutionCtx(&primary, 0));
	OK(hipExecutionCtxRecordEvent(primary, all_work));
	GIVES(hipErrorNotReady, hipEventQuery(own_work));
	open = 1;
	OK(hipEventSynchronize(own_work));
	OK(hipLaunchHostFunc(kept, open_late, &late));
	OK(hipExecutionCtxSynchronize(context));
	EXPECT(late);
	GIVES(hipErrorNotReady, hipEventQuery(all_work));
	foreign_open = 1;
	OK(hipExecutionCtxSynchronize(primary));
	OK(hipEventQuery(all_work));

	OK(hipExecutionCtxGetId(context, &ids[0]));
	OK(hipExecutionCtxGetId(other, &ids[1]));
	OK(hipExecutionCtxGetDevice(&device, context));
	EXPECT(ids[0] != ids[1] && device == 0);
	GIVES(hipErrorInvalidValue, hipExecutionCtxDestroy(primary));
	OK(hipStreamBeginCapture(kept, hipStreamCaptureModeRelaxed));
	OK(hipExecutionCtxSynchronize(other));
	GIVES(hipErrorStreamCaptureUnsupported, hipExecutionCtxSynchronize(context));
	OK(hipExecutionCtxDestroy(context));
	OK(hipStreamDestroy(kept));
}

CASE(on_femur, the_streams_of_a_destroyed_context_are_detached)
{
	hipDevResource all = units_of_device(0);
	hipExecutionCtx_t context = context_on(&all, 1);
	hipStream_t stream = stream_in(context), capturing = stream_in(context);
	hipStream_t foreign = stream_in(context_on(&all, 1));
	hipEvent_t event = new_event();
	hipStreamCaptureStatus status;
	hipFunction_t function;
	hipKernel_t kernel;
	atomic_int late = 0;
	hipGraph_t graph;
	int priority;
	void *memory;

	load_library(&kernel, "add");
	OK(hipKernelGetFunction(&function, kernel));
	OK(hipMallocManaged(&memory, PAGE, hipMemAttachGlobal));

	void *arguments[] = { &(char){ 1 }, &memory };

	OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
	OK(hipLaunchHostFunc(stream, open_late, &late));
	OK(hipStreamBeginCapture(capturing, hipStreamCaptureModeRelaxed));
	OK(hipExecutionCtxDestroy(context));
	OK(hipStreamIsCapturing(capturing, &status));
	EQUAL(status, hipStreamCaptureStatusInvalidated);
	GIVES(hipErrorStreamDetached, hipStreamEndCapture(capturing, &graph));
	OK(hipStreamDestroy(capturing));

	GIVES(hipErrorStreamDetached,
	      hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
	GIVES(hipErrorStreamDetached, hipStreamQuery(stream));
	GIVES(hipErrorStreamDetached, hipEventRecord(event, stream));
	GIVES(hipErrorStreamDetached, hipStreamWaitEvent(stream, event, 0));
	GIVES(hipErrorStreamDetached, hipLaunchHostFunc(stream, open_late, &late));
	GIVES(hipErrorStreamDetached,
	      hipMemcpyAsync(memory, &priority, 4, hipMemcpyDefault, stream));
	GIVES(hipErrorStreamDetached, hipMemsetAsync(memory, 0, 4, stream));
	GIVES(hipErrorStreamDetached, hipStreamWriteValue32(stream, memory, 0, 0));
	GIVES(hipErrorStreamDetached, hipMemPrefetchAsync(memory, PAGE, 0, stream));
	GIVES(hipErrorStreamDetached, hipMallocAsync(&memory, PAGE, stream));
	GIVES(hipErrorStreamDetached, hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	OK(hipStreamGetPriority(stream, &priority));
	OK(hipStreamSynchronize(foreign));
	OK(hipDeviceSynchronize());
	EXPECT(late && priority == -1);
	OK(hipStreamDestroy(stream));
}

static void expect_streams_to_wait(hipExecutionCtx_t context,
				   hipStream_t (*create)(hipExecutionCtx_t))
{
	hipStream_t leader = new_stream(), streams[2] = { create(context) };
	hipEvent_t event = new_event();
	atomic_int open = 0;
	int *words;

	OK(hipHostMalloc((void **)&words, 3 * sizeof(int), 0));
	OK(hipLaunchHostFunc(leader, wait_for_flag, &open));
	OK(hipMemsetAsync(words + 2, 5, sizeof(int), leader));
	OK(hipEventRecord(event, leader));
	OK(hipExecutionCtxWaitEvent(context, event));
	OK(hipEventDestroy(event));
	streams[1] = create(context);
	for (int i = 0; i < 2; i++) {
		OK(hipMemcpyAsync(words + i, words + 2, sizeof(int), hipMemcpyDeviceToDevice,
				  streams[i]));
		GIVES(hipErrorNotReady, hipStreamQuery(streams[i]));
	}
	usleep(20000);
	open = 1;
	OK(hipExecutionCtxSynchronize(context));
	EXPECT(words[0] == 0x05050505 && words[1] == 0x05050505);
}

static hipStream_t plain_stream(hipExecutionCtx_t context)
{
	return new_stream();
}

CASE(on_femur, present_and_later_streams_of_a_context_wait_for_its_event)
{
	hipDevResource all = units_of_device(0);
	hipExecutionCtx_t primary;

	expect_streams_to_wait(context_on(&all, 1), stream_in);
	OK(hipDeviceGetExecutionCtx(&primary, 0));
	expect_streams_to_wait(primary, plain_stream);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
