/* Calls on graphs that the oldest hipcc's headers lack, through the library of ABI 7. */
#include <stdatomic.h>
#include <unistd.h>

#include "../hip/harness.h"

/* Each case starts with an empty graph, and with zeros in words that host and device share. */
static hipGraph_t graph;
static int *words;

static void set_up(void)
{
	OK(hipGraphCreate(&graph, 0));
	OK(hipHostMalloc((void **)&words, 64, 0));
	memset(words, 0, 64);
}

static hipGraphExec_t instantiated(unsigned long long flags)
{
	hipGraphExec_t exec;

	OK(hipGraphInstantiateWithFlags(&exec, graph, flags));
	return exec;
}

static void run(hipGraphExec_t exec)
{
	OK(hipGraphLaunch_spt(exec, NULL));
	OK(hipStreamSynchronize(hipStreamPerThread));
}

static hipGraphNodeParams filling(void *word, unsigned int value)
{
	return (hipGraphNodeParams){ hipGraphNodeTypeMemset,
				     .memset = { word, 4, 1, 0, value, 1 } };
}

static hipGraphNode_t add(hipGraphNodeParams params, hipGraphNode_t after)
{
	hipGraphNode_t node;
	hipGraphNodeType type;

	OK(hipGraphAddNode(&node, graph, after ? &after : NULL, after != NULL, &params));
	OK(hipGraphNodeGetType(node, &type));
	EQUAL(type, params.type);
	return node;
}

static void count_up(void *counter)
{
	atomic_fetch_add((atomic_int *)counter, 1);
}

static void wait_for_flag(void *flag)
{
	while (!atomic_load((atomic_int *)flag))
		usleep(100);
}

CASE(on_femur, one_call_adds_or_sets_any_node_and_a_node_can_be_switched_off)
{
	hipGraphNodeParams second = filling(words + 1, 2), third = filling(words + 2, 3);
	hipGraphNodeParams call = { hipGraphNodeTypeHost, .host = { count_up, words + 1 } };
	hipGraphNode_t fill = add(filling(words, 1), NULL), host = add(call, fill);
	unsigned int enabled = 9;

	OK(hipGraphNodeSetParams(fill, &second));
	GIVES(hipErrorInvalidValue, hipGraphNodeSetParams(fill, &call));

	hipGraphExec_t exec = instantiated(0);

	run(exec);
	OK(hipGraphExecNodeSetParams(exec, fill, &third));
	GIVES(hipErrorInvalidValue, hipGraphNodeSetEnabled(exec, host, 0));
	OK(hipGraphNodeSetEnabled(exec, fill, 0));
	OK(hipGraphNodeGetEnabled(exec, fill, &enabled));
	EQUAL(enabled, 0);
	run(exec);
	EXPECT(memcmp(words, ((int[]){ 0, 4, 0 }), 12) == 0);
	OK(hipGraphNodeSetEnabled(exec, fill, 1));
	run(exec);
	EXPECT(memcmp(words, ((int[]){ 0, 5, 3 }), 12) == 0);
}

CASE(on_femur, the_drivers_forms_copy_and_fill)
{
	hipMemsetParams fill = { NULL, 4, 1, 0, 7, 1 };
	HIP_MEMCPY3D found, copy = { .srcMemoryType = hipMemoryTypeDevice,
				     .dstMemoryType = hipMemoryTypeHost,
				     .dstHost = words,
				     .WidthInBytes = 4,
				     .Height = 1,
				     .Depth = 1 };
	hipGraphNode_t first, second;
	hipCtx_t context;

	OK(hipMalloc(&fill.dst, 4));
	copy.srcDevice = fill.dst;
	OK(hipDevicePrimaryCtxRetain(&context, 0));
	OK(hipDrvGraphAddMemsetNode(&first, graph, NULL, 0, &fill, context));
	OK(hipDrvGraphAddMemcpyNode(&second, graph, &first, 1, &copy, context));
	copy.dstXInBytes = 4;
	OK(hipDrvGraphMemcpyNodeSetParams(second, &copy));
	OK(hipDrvGraphMemcpyNodeGetParams(second, &found));
	EXPECT(found.srcMemoryType == hipMemoryTypeDevice && found.srcDevice == fill.dst);
	EXPECT(found.dstHost == words && found.dstXInBytes == 4 && found.WidthInBytes == 4);

	hipGraphExec_t exec = instantiated(0);

	run(exec);
	fill.value = 8;
	copy.dstXInBytes = 8;
	OK(hipDrvGraphExecMemsetNodeSetParams(exec, first, &fill, context));
	OK(hipDrvGraphExecMemcpyNodeSetParams(exec, second, &copy, context));
	run(exec);
	EXPECT(memcmp(words, ((int[]){ 0, 7, 8 }), 12) == 0);
}

CASE(on_femur, a_batch_node_waits_and_writes)
{
	hipStreamBatchMemOpParams batch[] = {
		{ .waitValue = { hipStreamMemOpWaitValue32, words, { 1 }, hipStreamWaitValueEq } },
		{ .writeValue = { hipStreamMemOpWriteValue32, words + 1, { 2 } } },
	};
	hipBatchMemOpNodeParams params = { .count = 2, .paramArray = batch }, found;
	hipGraphNode_t node;

	OK(hipGraphAddBatchMemOpNode(&node, graph, NULL, 0, &params));
	batch[1].writeValue.value = 3;
	OK(hipGraphBatchMemOpNodeSetParams(node, &params));
	OK(hipGraphBatchMemOpNodeGetParams(node, &found));
	EXPECT(found.count == 2 && found.paramArray[1].writeValue.value == 3);
	EQUAL(found.paramArray[0].waitValue.flags, hipStreamWaitValueEq);

	hipGraphExec_t exec = instantiated(0);

	OK(hipGraphLaunch(exec, NULL));
	GIVES(hipErrorNotReady, hipStreamQuery(NULL));
	batch[1].writeValue.address = words + 2;
	OK(hipGraphExecBatchMemOpNodeSetParams(exec, node, &params));
	count_up(words);
	run(exec);
	EXPECT(memcmp(words, ((int[]){ 1, 3, 3 }), 12) == 0);
}

CASE(on_femur, a_capture_can_extend_a_graph_and_keep_an_event_as_a_node)
{
	hipGraphNode_t first = add(filling(words, 5), NULL);
	hipStreamCaptureStatus status;
	const hipGraphNode_t *tips;
	hipGraphNodeType type;
	hipGraph_t found;
	hipEvent_t event;
	size_t count;

	OK(hipEventCreate(&event));
	OK(hipStreamBeginCaptureToGraph(hipStreamPerThread, graph, &first, NULL, 1,
					hipStreamCaptureModeGlobal));
	OK(hipStreamWaitEvent_spt(NULL, event, hipEventWaitExternal));
	OK(hipStreamGetCaptureInfo_v2_spt(NULL, &status, NULL, &found, &tips, &count));
	OK(hipGraphNodeGetType(tips[0], &type));
	EXPECT(found == graph && count == 1 && type == hipGraphNodeTypeWaitEvent);
	OK(hipMemcpyAsync_spt(words + 1, words, 4, hipMemcpyDefault, NULL));
	OK(hipEventRecordWithFlags(event, hipStreamPerThread, hipEventRecordExternal));
	OK(hipStreamEndCapture_spt(NULL, &found));
	EQUAL(found, graph);
	OK(hipGraphLaunch(instantiated(0), NULL));
	OK(hipEventSynchronize(event));
	EQUAL(words[1], 5);
}

CASE(on_femur, the_per_thread_stream_captures_where_the_null_stream_cannot)
{
	hipStreamCaptureStatus status;
	unsigned long long id = 0;

	OK(hipStreamBeginCapture_spt(NULL, hipStreamCaptureModeRelaxed));
	GIVES(hipErrorStreamCaptureImplicit, hipStreamIsCapturing(NULL, &status));
	OK(hipStreamGetCaptureInfo_spt(NULL, &status, &id));
	EXPECT(id && status == hipStreamCaptureStatusActive);
	OK(hipMemsetAsync_spt(words, 1, 4, NULL));
	OK(hipStreamEndCapture_spt(NULL, &graph));
	OK(hipStreamIsCapturing_spt(NULL, &status));
	EXPECT(status == hipStreamCaptureStatusNone && !words[0]);
	run(instantiated(0));
	EQUAL(words[0], 0x01010101);
}

CASE(on_femur, instantiation_takes_one_flag_and_uploading_runs_nothing)
{
	hipGraphInstantiateParams params = { .flags = hipGraphInstantiateFlagUpload };
	unsigned long long flags;
	hipGraphExec_t exec, other;

	add(filling(words, 5), NULL);
	OK(hipGraphInstantiateWithParams(&exec, graph, &params));
	OK(hipGraphExecGetFlags(exec, &flags));
	EXPECT(flags == params.flags && params.result_out == hipGraphInstantiateSuccess);
	OK(hipGraphUpload(exec, hipStreamPerThread));
	OK(hipDeviceSynchronize());
	EQUAL(words[0], 0);
	run(exec);
	EQUAL(words[0], 5);
	params.flags |= hipGraphInstantiateFlagUseNodePriority;
	GIVES(hipErrorInvalidValue, hipGraphInstantiateWithParams(&other, graph, &params));
	EQUAL(params.result_out, hipGraphInstantiateError);
}

static uint64_t gauge(hipGraphMemAttributeType attribute)
{
	uint64_t bytes;

	OK(hipDeviceGetGraphMemAttribute(0, attribute, &bytes));
	return bytes;
}

#define BYTES (2 << 20)

/* An allocation, which is filled and copied to the first word. Gives the last node. */
static hipGraphNode_t add_use_of_memory(void **out_pointer)
{
	hipMemAllocNodeParams found, params = {
		{ hipMemAllocationTypePinned, .location = { hipMemLocationTypeDevice, 0 } },
		.bytesize = BYTES,
	};
	hipGraphNode_t node;

	OK(hipGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
	OK(hipGraphMemAllocNodeGetParams(node, &found));
	EXPECT(found.dptr == params.dptr && found.bytesize == BYTES);
	GIVES(hipErrorNotSupported, hipGraphDestroyNode(node));
	node = add(filling(params.dptr, 6), node);
	OK(hipGraphAddMemcpyNode1D(&node, graph, &node, 1, words, params.dptr, 4,
				   hipMemcpyDefault));
	*out_pointer = params.dptr;
	return node;
}

CASE(on_femur, memory_nodes_are_counted_and_their_memory_goes_with_the_graph)
{
	void *pointer, *found;
	hipGraphNode_t node = add_use_of_memory(&pointer);
	hipGraphExec_t exec;
	hipGraph_t clone;

	GIVES(hipErrorInvalidValue, hipGraphAddMemFreeNode(&node, graph, &node, 1, words));
	OK(hipGraphAddMemFreeNode(&node, graph, &node, 1, pointer));
	GIVES(hipErrorInvalidValue, hipGraphAddMemFreeNode(&node, graph, &node, 1, pointer));
	OK(hipGraphMemFreeNodeGetParams(node, &found));
	EQUAL(found, pointer);
	GIVES(hipErrorNotSupported, hipGraphClone(&clone, graph));
	exec = instantiated(0);
	GIVES(hipErrorNotSupported, hipGraphInstantiateWithFlags(&exec, graph, 0));
	OK(hipGraphDestroy(graph));
	EQUAL(gauge(hipGraphMemAttrUsedMemHigh), 0);
	run(exec);
	run(exec);
	EXPECT(words[0] == 6 && gauge(hipGraphMemAttrUsedMemCurrent) == 0);
	EQUAL(gauge(hipGraphMemAttrUsedMemHigh), BYTES);
	OK(hipGraphExecDestroy(exec));
	OK(hipDeviceGraphMemTrim(0));
	EQUAL(gauge(hipGraphMemAttrReservedMemCurrent), 0);
	EQUAL(gauge(hipGraphMemAttrReservedMemHigh), BYTES);
	OK(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &(uint64_t){ 0 }));
	EQUAL(gauge(hipGraphMemAttrUsedMemHigh), 0);
}

CASE(on_femur, what_a_launch_leaves_allocated_is_freed_by_the_next_or_by_another_graph)
{
	void *pointer;
	hipGraphNode_t node;

	add_use_of_memory(&pointer);

	hipGraphExec_t exec = instantiated(hipGraphInstantiateFlagAutoFreeOnLaunch);

	run(exec);
	run(exec);
	EQUAL(gauge(hipGraphMemAttrUsedMemCurrent), BYTES);
	OK(hipGraphCreate(&graph, 0));
	OK(hipDrvGraphAddMemFreeNode(&node, graph, NULL, 0, pointer));
	run(instantiated(0));
	EQUAL(gauge(hipGraphMemAttrUsedMemCurrent), 0);
}

CASE(on_femur, a_user_object_lives_as_long_as_a_graph_or_a_launch_has_it)
{
	static atomic_int destroyed, open;
	hipUserObject_t object;
	hipGraph_t clone;

	OK(hipUserObjectCreate(&object, &destroyed, count_up, 2, hipUserObjectNoDestructorSync));
	OK(hipUserObjectRetain(object, 1));
	OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
	OK(hipGraphRetainUserObject(graph, object, 2, 0));
	OK(hipUserObjectRelease(object, 2));
	add((hipGraphNodeParams){ hipGraphNodeTypeHost, .host = { wait_for_flag, &open } }, NULL);

	hipGraphExec_t exec = instantiated(0);

	OK(hipGraphClone(&clone, graph));
	OK(hipGraphReleaseUserObject(graph, object, 3));
	OK(hipGraphLaunch(exec, NULL));
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(clone));
	EQUAL(destroyed, 0);
	open = 1;
	wait_for_flag(&destroyed);
	OK(hipGraphDestroy(graph));
	EQUAL(destroyed, 1);
}

static int times_in_dot(unsigned int flags, const char *part)
{
	char path[] = "/tmp/femur-XXXXXX", text[4096] = "";
	int file = mkstemp(path), count = 0;

	OK(hipGraphDebugDotPrint(graph, path, flags));
	EXPECT(read(file, text, sizeof(text) - 1) > 0);
	close(file);
	unlink(path);
	for (const char *at = text; (at = strstr(at, part)); at++)
		count++;
	return count;
}

CASE(on_femur, dot_output_shows_nodes_edges_and_children)
{
	hipGraphNode_t last = add(filling(words, 0xbeef), add(filling(words, 1), NULL));

	add((hipGraphNodeParams){ hipGraphNodeTypeGraph, .graph = { graph } }, last);
	EQUAL(times_in_dot(0, "subgraph"), 2);
	EQUAL(times_in_dot(0, "MEMSET"), 4);
	EQUAL(times_in_dot(0, "->"), 3);
	EQUAL(times_in_dot(0, "0xbeef"), 0);
	EQUAL(times_in_dot(hipGraphDebugDotFlagsMemsetNodeParams, "value 0xbeef"), 2);
	GIVES(hipErrorOperatingSystem, hipGraphDebugDotPrint(graph, "", 0));
}

int main(int argc, char **argv)
{
	before_each_case = set_up;
	return run_cases(argc, argv);
}
