/* The expected values are those of AMD's source and tests, and of CUDA's documentation. */
#include <sys/mman.h>

#include "after_7_2.h"

#define DEVICE(ordinal) ((hipMemLocation){ hipMemLocationTypeDevice, ordinal })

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

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
