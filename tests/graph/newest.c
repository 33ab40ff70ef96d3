/* Calls on graphs that the oldest hipcc's headers lack, through the library of ABI 7. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <hip/hip_runtime_api.h>

#define assert_ok(call) assert_int_equal(call, hipSuccess)
#define assert_refused(call) assert_int_equal(call, hipErrorInvalidValue)

/* Each test starts with an empty graph, and with zeros in words that host and device share. */
static hipGraph_t graph;
static int *words;

static int set_up(void **state)
{
	if (hipGraphCreate(&graph, 0) || hipHostMalloc((void **)&words, 64, 0))
		return -1;
	memset(words, 0, 64);
	return 0;
}

static hipGraphExec_t instantiated(unsigned long long flags)
{
	hipGraphExec_t exec;

	assert_ok(hipGraphInstantiateWithFlags(&exec, graph, flags));
	return exec;
}

static void run(hipGraphExec_t exec)
{
	assert_ok(hipGraphLaunch_spt(exec, NULL));
	assert_ok(hipStreamSynchronize(hipStreamPerThread));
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

	assert_ok(hipGraphAddNode(&node, graph, after ? &after : NULL, after != NULL, &params));
	assert_ok(hipGraphNodeGetType(node, &type));
	assert_int_equal(type, params.type);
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

static void one_call_adds_or_sets_any_node_and_a_node_can_be_switched_off(void **state)
{
	hipGraphNodeParams second = filling(words + 1, 2), third = filling(words + 2, 3);
	hipGraphNodeParams call = { hipGraphNodeTypeHost, .host = { count_up, words + 1 } };
	hipGraphNode_t fill = add(filling(words, 1), NULL), host = add(call, fill);
	unsigned int enabled = 9;

	assert_ok(hipGraphNodeSetParams(fill, &second));
	assert_refused(hipGraphNodeSetParams(fill, &call));

	hipGraphExec_t exec = instantiated(0);

	run(exec);
	assert_ok(hipGraphExecNodeSetParams(exec, fill, &third));
	assert_refused(hipGraphNodeSetEnabled(exec, host, 0));
	assert_ok(hipGraphNodeSetEnabled(exec, fill, 0));
	assert_ok(hipGraphNodeGetEnabled(exec, fill, &enabled));
	assert_int_equal(enabled, 0);
	run(exec);
	assert_memory_equal(words, ((int[]){ 0, 4, 0 }), 12);
	assert_ok(hipGraphNodeSetEnabled(exec, fill, 1));
	run(exec);
	assert_memory_equal(words, ((int[]){ 0, 5, 3 }), 12);
}

static void the_drivers_forms_copy_and_fill(void **state)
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

	assert_ok(hipMalloc(&fill.dst, 4));
	copy.srcDevice = fill.dst;
	assert_ok(hipDevicePrimaryCtxRetain(&context, 0));
	assert_ok(hipDrvGraphAddMemsetNode(&first, graph, NULL, 0, &fill, context));
	assert_ok(hipDrvGraphAddMemcpyNode(&second, graph, &first, 1, &copy, context));
	copy.dstXInBytes = 4;
	assert_ok(hipDrvGraphMemcpyNodeSetParams(second, &copy));
	assert_ok(hipDrvGraphMemcpyNodeGetParams(second, &found));
	assert_true(found.srcMemoryType == hipMemoryTypeDevice && found.srcDevice == fill.dst);
	assert_true(found.dstHost == words && found.dstXInBytes == 4 && found.WidthInBytes == 4);

	hipGraphExec_t exec = instantiated(0);

	run(exec);
	fill.value = 8;
	copy.dstXInBytes = 8;
	assert_ok(hipDrvGraphExecMemsetNodeSetParams(exec, first, &fill, context));
	assert_ok(hipDrvGraphExecMemcpyNodeSetParams(exec, second, &copy, context));
	run(exec);
	assert_memory_equal(words, ((int[]){ 0, 7, 8 }), 12);
}

static void a_batch_node_waits_and_writes(void **state)
{
	hipStreamBatchMemOpParams batch[] = {
		{ .waitValue = { hipStreamMemOpWaitValue32, words, { 1 }, hipStreamWaitValueEq } },
		{ .writeValue = { hipStreamMemOpWriteValue32, words + 1, { 2 } } },
	};
	hipBatchMemOpNodeParams params = { .count = 2, .paramArray = batch }, found;
	hipGraphNode_t node;

	assert_ok(hipGraphAddBatchMemOpNode(&node, graph, NULL, 0, &params));
	batch[1].writeValue.value = 3;
	assert_ok(hipGraphBatchMemOpNodeSetParams(node, &params));
	assert_ok(hipGraphBatchMemOpNodeGetParams(node, &found));
	assert_true(found.count == 2 && found.paramArray[1].writeValue.value == 3);
	assert_int_equal(found.paramArray[0].waitValue.flags, hipStreamWaitValueEq);

	hipGraphExec_t exec = instantiated(0);

	assert_ok(hipGraphLaunch(exec, NULL));
	assert_int_equal(hipStreamQuery(NULL), hipErrorNotReady);
	batch[1].writeValue.address = words + 2;
	assert_ok(hipGraphExecBatchMemOpNodeSetParams(exec, node, &params));
	count_up(words);
	run(exec);
	assert_memory_equal(words, ((int[]){ 1, 3, 3 }), 12);
}

static void a_capture_can_extend_a_graph_and_keep_an_event_as_a_node(void **state)
{
	hipGraphNode_t first = add(filling(words, 5), NULL);
	hipStreamCaptureStatus status;
	const hipGraphNode_t *tips;
	hipGraphNodeType type;
	hipGraph_t found;
	hipEvent_t event;
	size_t count;

	assert_ok(hipEventCreate(&event));
	assert_ok(hipStreamBeginCaptureToGraph(hipStreamPerThread, graph, &first, NULL, 1,
					       hipStreamCaptureModeGlobal));
	assert_ok(hipStreamWaitEvent_spt(NULL, event, hipEventWaitExternal));
	assert_ok(hipStreamGetCaptureInfo_v2_spt(NULL, &status, NULL, &found, &tips, &count));
	assert_ok(hipGraphNodeGetType(tips[0], &type));
	assert_true(found == graph && count == 1 && type == hipGraphNodeTypeWaitEvent);
	assert_ok(hipMemcpyAsync_spt(words + 1, words, 4, hipMemcpyDefault, NULL));
	assert_ok(hipEventRecordWithFlags(event, hipStreamPerThread, hipEventRecordExternal));
	assert_ok(hipStreamEndCapture_spt(NULL, &found));
	assert_ptr_equal(found, graph);
	assert_ok(hipGraphLaunch(instantiated(0), NULL));
	assert_ok(hipEventSynchronize(event));
	assert_int_equal(words[1], 5);
}

static void the_per_thread_stream_captures_where_the_null_stream_cannot(void **state)
{
	hipStreamCaptureStatus status;
	unsigned long long id = 0;

	assert_ok(hipStreamBeginCapture_spt(NULL, hipStreamCaptureModeRelaxed));
	assert_int_equal(hipStreamIsCapturing(NULL, &status), hipErrorStreamCaptureImplicit);
	assert_ok(hipStreamGetCaptureInfo_spt(NULL, &status, &id));
	assert_true(id && status == hipStreamCaptureStatusActive);
	assert_ok(hipMemsetAsync_spt(words, 1, 4, NULL));
	assert_ok(hipStreamEndCapture_spt(NULL, &graph));
	assert_ok(hipStreamIsCapturing_spt(NULL, &status));
	assert_true(status == hipStreamCaptureStatusNone && !words[0]);
	run(instantiated(0));
	assert_int_equal(words[0], 0x01010101);
}

static void instantiation_takes_one_flag_and_uploading_runs_nothing(void **state)
{
	hipGraphInstantiateParams params = { .flags = hipGraphInstantiateFlagUpload };
	unsigned long long flags;
	hipGraphExec_t exec, other;

	add(filling(words, 5), NULL);
	assert_ok(hipGraphInstantiateWithParams(&exec, graph, &params));
	assert_ok(hipGraphExecGetFlags(exec, &flags));
	assert_true(flags == params.flags && params.result_out == hipGraphInstantiateSuccess);
	assert_ok(hipGraphUpload(exec, hipStreamPerThread));
	assert_ok(hipDeviceSynchronize());
	assert_int_equal(words[0], 0);
	run(exec);
	assert_int_equal(words[0], 5);
	params.flags |= hipGraphInstantiateFlagUseNodePriority;
	assert_refused(hipGraphInstantiateWithParams(&other, graph, &params));
	assert_int_equal(params.result_out, hipGraphInstantiateError);
}

static uint64_t gauge(hipGraphMemAttributeType attribute)
{
	uint64_t bytes;

	assert_ok(hipDeviceGetGraphMemAttribute(0, attribute, &bytes));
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

	assert_ok(hipGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
	assert_ok(hipGraphMemAllocNodeGetParams(node, &found));
	assert_true(found.dptr == params.dptr && found.bytesize == BYTES);
	assert_int_equal(hipGraphDestroyNode(node), hipErrorNotSupported);
	node = add(filling(params.dptr, 6), node);
	assert_ok(hipGraphAddMemcpyNode1D(&node, graph, &node, 1, words, params.dptr, 4,
					  hipMemcpyDefault));
	*out_pointer = params.dptr;
	return node;
}

static void memory_nodes_are_counted_and_their_memory_goes_with_the_graph(void **state)
{
	void *pointer, *found;
	hipGraphNode_t node = add_use_of_memory(&pointer);
	hipGraphExec_t exec;
	hipGraph_t clone;

	assert_refused(hipGraphAddMemFreeNode(&node, graph, &node, 1, words));
	assert_ok(hipGraphAddMemFreeNode(&node, graph, &node, 1, pointer));
	assert_refused(hipGraphAddMemFreeNode(&node, graph, &node, 1, pointer));
	assert_ok(hipGraphMemFreeNodeGetParams(node, &found));
	assert_ptr_equal(found, pointer);
	assert_int_equal(hipGraphClone(&clone, graph), hipErrorNotSupported);
	exec = instantiated(0);
	assert_int_equal(hipGraphInstantiateWithFlags(&exec, graph, 0), hipErrorNotSupported);
	assert_ok(hipGraphDestroy(graph));
	assert_int_equal(gauge(hipGraphMemAttrUsedMemHigh), 0);
	run(exec);
	run(exec);
	assert_true(words[0] == 6 && gauge(hipGraphMemAttrUsedMemCurrent) == 0);
	assert_int_equal(gauge(hipGraphMemAttrUsedMemHigh), BYTES);
	assert_ok(hipGraphExecDestroy(exec));
	assert_ok(hipDeviceGraphMemTrim(0));
	assert_int_equal(gauge(hipGraphMemAttrReservedMemCurrent), 0);
	assert_int_equal(gauge(hipGraphMemAttrReservedMemHigh), BYTES);
	assert_ok(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &(uint64_t){ 0 }));
	assert_int_equal(gauge(hipGraphMemAttrUsedMemHigh), 0);
}

static void what_a_launch_leaves_allocated_is_freed_by_the_next_or_by_another_graph(void **state)
{
	void *pointer;
	hipGraphNode_t node;

	add_use_of_memory(&pointer);

	hipGraphExec_t exec = instantiated(hipGraphInstantiateFlagAutoFreeOnLaunch);

	run(exec);
	run(exec);
	assert_int_equal(gauge(hipGraphMemAttrUsedMemCurrent), BYTES);
	assert_ok(hipGraphCreate(&graph, 0));
	assert_ok(hipDrvGraphAddMemFreeNode(&node, graph, NULL, 0, pointer));
	run(instantiated(0));
	assert_int_equal(gauge(hipGraphMemAttrUsedMemCurrent), 0);
}

static void a_user_object_lives_as_long_as_a_graph_or_a_launch_has_it(void **state)
{
	static atomic_int destroyed, open;
	hipUserObject_t object;
	hipGraph_t clone;

	assert_ok(hipUserObjectCreate(&object, &destroyed, count_up, 2,
				      hipUserObjectNoDestructorSync));
	assert_ok(hipUserObjectRetain(object, 1));
	assert_ok(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
	assert_ok(hipGraphRetainUserObject(graph, object, 2, 0));
	assert_ok(hipUserObjectRelease(object, 2));
	add((hipGraphNodeParams){ hipGraphNodeTypeHost, .host = { wait_for_flag, &open } }, NULL);

	hipGraphExec_t exec = instantiated(0);

	assert_ok(hipGraphClone(&clone, graph));
	assert_ok(hipGraphReleaseUserObject(graph, object, 3));
	assert_ok(hipGraphLaunch(exec, NULL));
	assert_ok(hipGraphExecDestroy(exec));
	assert_ok(hipGraphDestroy(clone));
	assert_int_equal(destroyed, 0);
	open = 1;
	wait_for_flag(&destroyed);
	assert_ok(hipGraphDestroy(graph));
	assert_int_equal(destroyed, 1);
}

static int times_in_dot(unsigned int flags, const char *part)
{
	char path[] = "/tmp/femur-XXXXXX", text[4096] = "";
	int file = mkstemp(path), count = 0;

	assert_ok(hipGraphDebugDotPrint(graph, path, flags));
	assert_true(read(file, text, sizeof(text) - 1) > 0);
	close(file);
	unlink(path);
	for (const char *at = text; (at = strstr(at, part)); at++)
		count++;
	return count;
}

static void dot_output_shows_nodes_edges_and_children(void **state)
{
	hipGraphNode_t last = add(filling(words, 0xbeef), add(filling(words, 1), NULL));

	add((hipGraphNodeParams){ hipGraphNodeTypeGraph, .graph = { graph } }, last);
	assert_int_equal(times_in_dot(0, "subgraph"), 2);
	assert_int_equal(times_in_dot(0, "MEMSET"), 4);
	assert_int_equal(times_in_dot(0, "->"), 3);
	assert_int_equal(times_in_dot(0, "0xbeef"), 0);
	assert_int_equal(times_in_dot(hipGraphDebugDotFlagsMemsetNodeParams, "value 0xbeef"), 2);
	assert_int_equal(hipGraphDebugDotPrint(graph, "", 0), hipErrorOperatingSystem);
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(one_call_adds_or_sets_any_node_and_a_node_can_be_switched_off),
		TEST(the_drivers_forms_copy_and_fill),
		TEST(a_batch_node_waits_and_writes),
		TEST(a_capture_can_extend_a_graph_and_keep_an_event_as_a_node),
		TEST(the_per_thread_stream_captures_where_the_null_stream_cannot),
		TEST(instantiation_takes_one_flag_and_uploading_runs_nothing),
		TEST(memory_nodes_are_counted_and_their_memory_goes_with_the_graph),
		TEST(what_a_launch_leaves_allocated_is_freed_by_the_next_or_by_another_graph),
		TEST(a_user_object_lives_as_long_as_a_graph_or_a_launch_has_it),
		TEST(dot_output_shows_nodes_edges_and_children),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
