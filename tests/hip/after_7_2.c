/* The expected values are those of AMD's source and tests, and of CUDA's documentation. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../module/support.h"
#include "harness.h"

#define PAGE 4096
#define DEVICE(ordinal) ((hipMemLocation){ hipMemLocationTypeDevice, ordinal })

static hipStream_t new_stream(void)
{
	hipStream_t stream;

	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	return stream;
}

static hipLibrary_t load_library(hipKernel_t *kernel, const char *name)
{
	hipLibrary_t library;

	OK(hipLibraryLoadFromFile(&library, MODULE, NULL, NULL, 0, NULL, NULL, 0));
	OK(hipLibraryGetKernel(kernel, library, name));
	return library;
}

static int read_int(const void *address)
{
	int value;

	OK(hipMemcpy(&value, address, sizeof(value), hipMemcpyDefault));
	return value;
}

CASE(on_femur, a_library_has_globals_on_each_device_and_one_copy_of_managed_variables)
{
	hipKernel_t kernel;
	hipLibrary_t library = load_library(&kernel, "note_call");
	void *weights[2], *calls[2];
	hipFunction_t function, same;
	hipModule_t module;
	size_t size;

	for (int device = 0; device < 2; device++) {
		OK(hipSetDevice(device));
		OK(hipLibraryGetGlobal(&weights[device], &size, library, "weights"));
		EXPECT(size == 3 * sizeof(int) && read_int((int *)weights[device] + 2) == 10000);
		OK(hipLibraryGetManaged(&calls[device], &size, library, "calls"));
		OK(hipKernelGetFunction(&function, kernel));
		OK(hipLibraryGetModule(&module, library));
		OK(hipModuleGetFunction(&same, module, "note_call"));
		EQUAL(function, same);
		OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
		OK(hipDeviceSynchronize());
		EXPECT(size == sizeof(int) && *(int *)calls[device] == 8 + device);
		GIVES(hipErrorIllegalState, hipModuleUnload(module));
	}
	EXPECT(weights[0] != weights[1] && calls[0] == calls[1]);
	GIVES(hipErrorNotFound, hipLibraryGetManaged(calls, NULL, library, "weights"));
	GIVES(hipErrorNotFound, hipLibraryGetGlobal(calls, NULL, library, "nothing"));
	OK(hipLibraryUnload(library));
	GIVES(hipErrorInvalidHandle, hipModuleGetFunction(&same, module, "note_call"));
	OK(hipSetDevice(0));
}

CASE(on_femur, a_kernel_tells_its_parameters_and_keeps_attributes_for_each_device)
{
	const hipFunction_attribute dynamic = HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
	hipLaunchConfig_t config = { { 1, 1, 1 }, { 64, 1, 1 } };
	hipKernel_t add, tiled;
	size_t offset, size;
	int value;

	OK(hipLibraryGetKernel(&tiled, load_library(&add, "add"), "tiled"));
	OK(hipKernelGetParamInfo(add, 0, &offset, &size));
	EXPECT(offset == 0 && size == sizeof(char));
	OK(hipKernelGetParamInfo(add, 1, &offset, &size));
	EXPECT(offset == sizeof(int *) && size == sizeof(int *));
	GIVES(hipErrorInvalidValue, hipKernelGetParamInfo(add, 2, &offset, NULL));

	OK(hipKernelGetAttribute(&value, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, tiled, 1));
	EQUAL(value, 4096 * sizeof(int));
	OK(hipKernelSetAttribute(dynamic, 512, tiled, 0));
	OK(hipKernelSetAttributeForDevice(tiled, hipFuncAttributeMaxDynamicSharedMemorySize, 1024,
					  1));
	for (int device = 0; device < 2; device++) {
		OK(hipKernelGetAttribute(&value, dynamic, tiled, device));
		EQUAL(value, 512 << device);
	}
	GIVES(hipErrorInvalidValue,
	      hipKernelSetAttribute(HIP_FUNC_ATTRIBUTE_NUM_REGS, 1, tiled, 0));
	GIVES(hipErrorInvalidDevice, hipKernelGetAttribute(&value, dynamic, tiled, 2));
	OK(hipKernelSetCacheConfig(tiled, hipFuncCachePreferShared, 1));
	GIVES(hipErrorInvalidValue, hipKernelSetCacheConfig(tiled, 4, 1));
	GIVES(hipErrorInvalidClusterSize,
	      hipOccupancyMaxPotentialClusterSize(&value, add, &config));
	GIVES(hipErrorInvalidClusterSize, hipOccupancyMaxActiveClusters(&value, add, &config));
	config.dynamicSmemBytes = 1 << 20;
	value = 1;
	OK(hipOccupancyMaxPotentialClusterSize(&value, add, &config));
	EQUAL(value, 0);
	GIVES(hipErrorInvalidClusterSize, hipOccupancyMaxActiveClusters(&value, add, &config));
}

CASE(on_femur, a_module_lists_its_functions)
{
	static const char *const names[] = { "add", "tiled", "note_call", "meet" };
	hipFunction_t listed[5] = { 0 }, function;
	hipModule_t module;

	OK(hipModuleLoad(&module, MODULE));
	OK(hipModuleEnumerateFunctions(listed, 1, module));
	EXPECT(listed[0] && !listed[1]);
	OK(hipModuleEnumerateFunctions(listed, 5, module));
	EXPECT(!listed[4]);
	for (int i = 0; i < 4; i++) {
		OK(hipModuleGetFunction(&function, module, names[i]));
		EXPECT(memmem(listed, sizeof(listed), &function, sizeof(function)));
	}
}

static int last_prefetch(void *page)
{
	int location;

	OK(hipMemRangeGetAttribute(&location, sizeof(location),
				   hipMemRangeAttributeLastPrefetchLocation, page, PAGE));
	return location;
}

CASE(on_femur, a_batch_prefetches_each_run_to_its_location)
{
	hipMemLocation locations[] = { DEVICE(1), DEVICE(0) };
	size_t sizes[] = { PAGE, PAGE, PAGE }, starts[] = { 0, 2 };
	hipStream_t stream = new_stream();
	void *pages[3];

	for (int i = 0; i < 3; i++)
		OK(hipMallocManaged(&pages[i], PAGE, hipMemAttachGlobal));
	OK(hipMemPrefetchBatchAsync(pages, sizes, 3, locations, starts, 2, 0, stream));
	OK(hipStreamSynchronize(stream));
	for (int i = 0; i < 3; i++)
		EQUAL(last_prefetch(pages[i]), i < 2);
	OK(hipMemDiscardAndPrefetchBatchAsync(pages + 2, sizes, 1, locations, starts, 1, 0,
					      stream));
	OK(hipDrvMemDiscardAndPrefetchBatchAsync(pages, sizes, 1, locations + 1, starts, 1, 0,
						 stream));
	/* None of a batch starts if a member is wrong. */
	sizes[1] = PAGE + 1;
	GIVES(hipErrorInvalidValue,
	      hipMemPrefetchBatchAsync(pages, sizes, 3, locations, starts, 1, 0, stream));
	OK(hipStreamSynchronize(stream));
	for (int i = 0; i < 3; i++)
		EQUAL(last_prefetch(pages[i]), i > 0);
	GIVES(hipErrorInvalidValue,
	      hipMemPrefetchBatchAsync(pages, sizes, 1, locations, starts, 2, 0, stream));
	GIVES(hipErrorInvalidValue,
	      hipMemPrefetchBatchAsync(pages, sizes, 1, locations, starts, 1, 0, NULL));
}

static void wait_for_flag(void *flag)
{
	while (!atomic_load((atomic_int *)flag))
		usleep(100);
}

CASE(on_femur, a_discard_frees_the_whole_pages_of_its_range_in_the_streams_order)
{
	hipStream_t stream = new_stream();
	unsigned char present[4];
	size_t size = 3 * PAGE;
	atomic_int open = 0;
	char *memory;
	void *start;

	OK(hipMallocManaged((void **)&memory, 4 * PAGE, hipMemAttachGlobal));
	memset(memory, 7, 4 * PAGE);
	start = memory + 1;
	OK(hipLaunchHostFunc(stream, wait_for_flag, &open));
	OK(hipMemDiscardBatchAsync(&start, &size, 1, 0, stream));
	EQUAL(memory[PAGE], 7);
	open = 1;
	OK(hipStreamSynchronize(stream));
	EQUAL(mincore(memory, 4 * PAGE, present), 0);
	EXPECT(!memcmp(present, "\1\0\0\1", 4) && memory[0] == 7 && memory[3 * PAGE + 1] == 7);
	OK(hipMemset(memory + PAGE, 1, 4));
	EQUAL(read_int(memory + PAGE), 0x01010101);
	OK(hipMalloc(&start, size));
	GIVES(hipErrorInvalidValue, hipDrvMemDiscardBatchAsync(&start, &size, 1, 0, stream));
}

CASE(on_femur, a_batch_copies_and_swaps)
{
	hipExtMemcpyAttributes attributes[] = {
		{ hipMemcpySrcAccessOrderStream },
		{ hipMemcpySrcAccessOrderStream, .flags = hipMemcpyFlagExtOpSwap },
	};
	size_t sizes[] = { sizeof(int), sizeof(int) }, starts[] = { 0, 1 };
	hipExtMemcpyWait waits[2] = { 0 };
	hipStream_t stream = new_stream();
	int *words, values[] = { 1, 2, 3, 4 };

	OK(hipMalloc((void **)&words, sizeof(values)));
	OK(hipMemcpyAsync(words, values, sizeof(values), hipMemcpyDefault, stream));

	void *to[] = { words, words + 2 }, *from[] = { words + 1, words + 3 };

	OK(hipExtMemcpyBatchAsync(to, from, sizes, sizes, waits, NULL, 2, attributes, starts, 2,
				  stream));
	for (size_t size = 0; size <= 8; size += 8)
		GIVES(hipErrorInvalidValue,
		      hipExtMemcpyBatchAsync(from, to, sizes, (size_t[]){ 0, size }, NULL, NULL, 2,
					     attributes, starts, 2, stream));
	for (int i = 0; i < 4; i++) {
		attributes[1].flags =
			(unsigned[]){ 0x8, hipMemcpyFlagExtOpSwap | hipMemcpyFlagExtOpIndirectSrc,
				      hipMemcpyFlagExtPreferCE |
					      hipMemcpyFlagExtPreferComputeEngine,
				      hipMemcpyFlagExtPreferBroadcast | hipMemcpyFlagExtOpSwap }[i];
		GIVES(hipErrorInvalidValue,
		      hipExtMemcpyBatchAsync(from, to, sizes, NULL, NULL, NULL, 2, attributes,
					     starts, 2, stream));
	}
	waits[1] = (hipExtMemcpyWait){ words, .compareOp = 3 };
	GIVES(hipErrorNotSupported,
	      hipExtMemcpyBatchAsync(from, to, sizes, NULL, waits, NULL, 2, NULL, NULL, 0, stream));
	OK(hipMemcpyAsync(values, words, sizeof(values), hipMemcpyDefault, stream));
	OK(hipStreamSynchronize(stream));
	EXPECT(!memcmp(values, (int[]){ 2, 2, 4, 3 }, sizeof(values)));
}

CASE(on_femur, a_swap_with_two_sizes_copies_the_rest)
{
	hipExtMemcpyAttributes swap = { hipMemcpySrcAccessOrderStream,
					.flags = hipMemcpyFlagExtOpSwap };
	char *bytes, text[] = "abcdWXYZ";

	OK(hipMalloc((void **)&bytes, 8));
	OK(hipMemcpy(bytes, text, 8, hipMemcpyDefault));
	OK(hipExtMemcpyBatchAsync(&(void *){ bytes + 4 }, (void **)&bytes, &(size_t){ 3 },
				  &(size_t){ 1 }, NULL, NULL, 1, &swap, &(size_t){ 0 }, 1, NULL));
	OK(hipMemcpy(text, bytes, 8, hipMemcpyDefault));
	EXPECT(!strcmp(text, "WbcdabcZ"));
}

CASE(on_femur, an_indirect_copy_reads_its_addresses_when_its_turn_comes)
{
	hipMemcpyAttributes attributes[] = {
		{ hipMemcpySrcAccessOrderStream, .flags = hipMemcpyFlagExtOpIndirectSrc },
		{ hipMemcpySrcAccessOrderStream, .flags = hipMemcpyFlagExtOpIndirectDst },
		{ hipMemcpySrcAccessOrderStream,
		  .flags = hipMemcpyFlagExtOpIndirectSrc | hipMemcpyFlagExtOpIndirectDst },
	};
	int *words, **on_host, **on_device, values[16] = { [12] = 5, 6, 7, 8 };
	size_t sizes[] = { 16, 12, 8 }, starts[] = { 0, 1, 2 }, failed;
	hipStream_t stream = new_stream();
	atomic_int open = 0;

	OK(hipMalloc((void **)&words, sizeof(values)));
	OK(hipMalloc((void **)&on_device, sizeof(int *)));
	OK(hipHostMalloc((void **)&on_host, 3 * sizeof(int *), 0));
	OK(hipMemcpyAsync(words, values, sizeof(values), hipMemcpyDefault, stream));
	OK(hipLaunchHostFunc(stream, wait_for_flag, &open));
	OK(hipMemcpyAsync(on_device, on_host, sizeof(int *), hipMemcpyHostToDevice, stream));

	void *to[] = { words, on_host + 1, on_host + 2 },
	     *from[] = { on_device, words + 13, on_device };

	OK(hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 3, NULL, stream));
	for (int i = 0; i < 3; i++)
		on_host[i] = words + (i ? 4 * i : 12);
	open = 1;
	OK(hipMemcpyAsync(values, words, sizeof(values), hipMemcpyDefault, stream));
	OK(hipStreamSynchronize(stream));
	EXPECT(!memcmp(values, (int[]){ 5, 6, 7, 8, 6, 7, 8, 0, 5, 6, 0, 0, 5, 6, 7, 8 },
		       sizeof(values)));

	from[2] = (char *)on_device + 1;
	GIVES(hipErrorInvalidValue,
	      hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 3, &failed, stream));
	EQUAL(failed, 2);
}

CASE(on_femur, a_device_has_a_current_pool_for_each_type_of_memory)
{
	hipMemAllocationType types[] = { hipMemAllocationTypePinned, hipMemAllocationTypeManaged };
	hipMemPool_t own[2], defaults[2], pool;
	hipPointerAttribute_t facts;
	int *memory;

	for (int i = 0; i < 2; i++) {
		OK(hipMemGetDefaultMemPool(&defaults[i], &DEVICE(1), types[i]));
		OK(hipMemPoolCreate(&own[i],
				    &(hipMemPoolProps){ types[i], .location = DEVICE(1) }));
		GIVES(hipErrorInvalidValue, hipMemSetMemPool(&DEVICE(1), types[!i], own[i]));
		GIVES(hipErrorInvalidValue, hipMemSetMemPool(&DEVICE(0), types[i], own[i]));
		OK(hipMemSetMemPool(&DEVICE(1), types[i], own[i]));
	}
	OK(hipDeviceGetMemPool(&pool, 1));
	EXPECT(pool == own[0] && defaults[0] != defaults[1]);

	OK(hipMallocFromPoolAsync((void **)&memory, PAGE, own[1], NULL));
	OK(hipMemsetAsync(memory, 2, PAGE, NULL));
	OK(hipStreamSynchronize(NULL));
	OK(hipPointerGetAttributes(&facts, memory));
	EXPECT(facts.isManaged && memory[9] == 0x02020202);
	OK(hipFreeAsync(memory, NULL));
	for (int i = 0; i < 2; i++) {
		OK(hipMemGetMemPool(&pool, &DEVICE(1), types[i]));
		EQUAL(pool, own[i]);
		OK(hipMemPoolDestroy(pool));
		OK(hipMemGetMemPool(&pool, &DEVICE(1), types[i]));
		EQUAL(pool, defaults[i]);
	}
}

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

CASE(on_femur, graphs_and_nodes_have_ids)
{
	unsigned graph_id, other_id, local_id;
	unsigned long long tools_id;
	hipGraph_t graph, clone;
	hipGraphNode_t node;
	hipGraphExec_t exec;

	OK(hipGraphCreate(&graph, 0));
	OK(hipGraphGetId(graph, &graph_id));
	for (unsigned i = 0; i < 3; i++) {
		OK(hipGraphAddEmptyNode(&node, graph, NULL, 0));
		OK(hipGraphNodeGetLocalId(node, &local_id));
		OK(hipGraphNodeGetToolsId(node, &tools_id));
		EXPECT(graph_id && local_id == i &&
		       tools_id == ((unsigned long long)graph_id << 32 | i));
	}
	OK(hipGraphClone(&clone, graph));
	OK(hipGraphGetId(clone, &other_id));
	EXPECT(other_id != graph_id);
	for (int i = 0; i < 2; i++, other_id = local_id) {
		OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
		OK(hipGraphExecGetId(exec, &local_id));
		EXPECT(local_id != graph_id && local_id != other_id);
	}
}

CASE(on_femur, a_device_is_initialized_without_becoming_current)
{
	unsigned flags;
	int device;

	OK(hipInitDevice(1, hipDeviceScheduleYield, hipInitDeviceFlagsAreValid));
	OK(hipInitDevice(1, hipDeviceScheduleSpin, 0));
	GIVES(hipErrorInvalidValue, hipInitDevice(1, 0, 2));
	OK(hipGetDevice(&device));
	OK(hipSetDevice(1));
	OK(hipGetDeviceFlags(&flags));
	EXPECT(device == 0 && (flags & hipDeviceScheduleMask) == hipDeviceScheduleYield);
	OK(hipSetDevice(0));
}

CASE(on_femur, remote_writes_are_flushed_through_the_register)
{
	const enum hipFlushGPUDirectRDMAWritesTarget target =
		hipFlushGPUDirectRDMAWritesTargetCurrentDevice;
	hipDeviceProp_t properties;

	OK(hipGetDeviceProperties(&properties, 0));
	OK(hipDeviceFlushGPUDirectRDMAWrites(target, hipFlushGPUDirectRDMAWritesToOwner));
	EXPECT(!properties.hdpMemFlushCntl || *properties.hdpMemFlushCntl == 1);
	GIVES(hipErrorInvalidValue, hipDeviceFlushGPUDirectRDMAWrites(target, 0));
}

CASE(on_femur, a_mipmap_tells_the_memory_of_all_its_levels)
{
	const hipChannelFormatDesc format = { 32, 0, 0, 0, hipChannelFormatKindFloat };
	hipArrayMemoryRequirements needs;
	hipMipmappedArray_t mipmap;

	OK(hipMallocMipmappedArray(&mipmap, &format, (hipExtent){ 128, 8, 0 }, 2, 0));
	OK(hipMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0));
	EXPECT(needs.size == (128 * 8 + 64 * 4) * sizeof(float) && needs.alignment == 256);
}

CASE(on_femur, the_per_thread_lookup_prefers_per_thread_forms)
{
	void *found;

	OK(hipGetProcAddress_spt("hipStreamQuery", &found, 700, 0, NULL));
	EQUAL(found, hipStreamQuery_spt);
	OK(hipGetProcAddress_spt("hipStreamQuery", &found, 700, hipEnableLegacyStream, NULL));
	EQUAL(found, hipStreamQuery);
}

CASE(on_femur, a_device_of_linux_has_no_luid)
{
	unsigned mask = 77;
	char luid[8];

	GIVES(hipErrorNotSupported, hipDeviceGetLuid(luid, &mask, 0));
	GIVES(hipErrorInvalidValue, hipDeviceGetLuid(NULL, &mask, 0));
	GIVES(hipErrorInvalidDevice, hipDeviceGetLuid(luid, &mask, 2));
	EQUAL(mask, 77);
}

static const hipApiRecordExt *record_of(size_t number, const char *function)
{
	const hipApiRecordExt *const *chunks;
	size_t chunk_count, size, count;

	OK(hipProfilerGetRecordsExt(&chunks, &chunk_count, &size, &count));
	EXPECT(number < count && number / size < chunk_count);

	const hipApiRecordExt *record = &chunks[number / size][number % size];

	EXPECT(!strcmp(record->api_name, function) && record->chunk_id == number);
	EXPECT(record->start_ns && record->start_ns <= record->end_ns);
	return record;
}

CASE(on_femur, the_built_in_profiler_records_calls_with_their_work)
{
	hipStream_t stream = new_stream();
	uint64_t first, end;
	hipFunction_t function;
	hipGraphExec_t exec;
	hipKernel_t kernel;
	hipGraph_t graph;
	int *total, value = 3;
	void *arguments[] = { &(char){ 9 }, &total };
	const hipLibrary_t library = load_library(&kernel, "add");

	OK(hipKernelGetFunction(&function, kernel));
	OK(hipProfilerEnableExt(&first, 0));
	OK(hipProfilerEnableExt(NULL, 0));
	OK(hipMalloc((void **)&total, 12));
	OK(hipProfilerDisableExt(NULL));
	OK(hipMemcpyAsync(total, &value, 4, hipMemcpyDefault, stream));
	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	OK(hipMemsetAsync(total + 1, 0, 8, stream));
	OK(hipModuleLaunchKernel(function, 1, 2, 3, 4, 5, 6, 0, stream, arguments, NULL));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	OK(hipGraphLaunch(exec, stream));
	OK(hipProfilerDisableExt(&end));
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
	OK(hipLibraryUnload(library));
	EQUAL(end, first + 8);
	OK(hipProfilerDisableExt(&end));
	EQUAL(end, first + 8);

	const hipApiRecordExt *record = record_of(first, "hipMalloc");

	EXPECT(record->memory1 == total && record->size == 12 && !record->has_gpu_activity);
	record = record_of(first + 1, "hipMemcpyAsync");
	EXPECT(record->stream == stream && record->memory2 == &value && record->size == 4);
	EXPECT(record->gpu.op == HIP_OP_COPY_EXT &&
	       record->gpu.copy_kind == HIP_COPY_KIND_H2D_EXT && record->gpu.dst == total &&
	       !record->gpu.is_graph);
	EXPECT(!record_of(first + 4, "hipModuleLaunchKernel")->has_gpu_activity);

	record = record_of(first + 7, "hipGraphLaunch");
	EXPECT(record->memory1 == exec && record->gpu.gpu_op_count == 2);
	EXPECT(record->gpu.copy_kind == HIP_COPY_KIND_FILL_EXT && record->gpu.bytes == 8);

	const hipGpuActivityExt *work = record->gpu.next;

	EXPECT(work->op == HIP_OP_DISPATCH_EXT && work->is_graph && !work->next);
	EXPECT(!strcmp(work->kernel_name, "add") && work->grid_z == 3 && work->block_y == 5);
	EXPECT(work->kernel_args_size == 17 &&
	       !memcmp(work->kernel_args, "\1\0\0\0\11\10\0\0\0", 9) &&
	       !memcmp(work->kernel_args + 9, &total, sizeof(total)));
	EXPECT(record->gpu.begin_ns && record->gpu.end_ns <= work->begin_ns &&
	       work->begin_ns < work->end_ns);
}

static void take_chunk(const hipApiRecordExt *records, uint32_t count, uint32_t first, void *taken)
{
	EQUAL(first, *(size_t *)taken);
	for (uint32_t i = 0; i < count; i++)
		EXPECT(records[i].chunk_id == first + i &&
		       (!records[i].has_gpu_activity || records[i].gpu.end_ns));
	printf("%zu records\n", *(size_t *)taken += count);
}

CASE(when_named, a_callback_gets_each_chunk_once_its_work_has_ended)
{
	static size_t taken;
	hipStream_t stream = new_stream();
	atomic_int open = 0;
	void *memory;
	int device;

	OK(hipMalloc(&memory, 4));
	OK(hipProfilerRegisterChunkCallbackExt(take_chunk, &taken));
	OK(hipProfilerEnableExt(NULL, 0));
	OK(hipLaunchHostFunc(stream, wait_for_flag, &open));
	OK(hipMemsetAsync(memory, 0, 4, stream));
	for (int i = 0; i < 25000; i++)
		OK(hipGetDevice(&device));
	EQUAL(taken, 0);
	open = 1;
	OK(hipProfilerDisableExt(NULL));
	EXPECT(taken >= 20000 && taken < 25002);
}

CASE(when_named, the_log_is_turned_on_and_off)
{
	OK(hipExtSetLoggingParams(3, 0, 1));
	GIVES(hipErrorInvalidDevice, hipSetDevice(91));
	OK(hipExtEnableLogging());
	OK(hipSetDevice(0));
	GIVES(hipErrorInvalidDevice, hipSetDevice(92));
	OK(hipExtDisableLogging());
	GIVES(hipErrorInvalidDevice, hipSetDevice(93));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
