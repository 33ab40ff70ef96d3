/* The packets that graphs emit, and what they ask of HSA, on the mock. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../unit/harness.h"

static hipStream_t stream;

/*
 * The kernels since the last call, a word each: its mark; | if it has the barrier bit, and then so
 * waits for those before it; and s if it acquires at system scope.
 */
static const char *emitted(void)
{
	static char text[1024];
	static size_t seen;
	char *end = text;

	*end = '\0';
	for (; seen < mock.packet_count; seen++) {
		const struct mock_record *record = &mock.packets[seen];
		const unsigned header = record->packet.dispatch.header;
		const unsigned acquire = header >> HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE & 3;

		if (type_of(record) != HSA_PACKET_TYPE_KERNEL_DISPATCH)
			continue;
		assert_true(acquire && header >> HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE & 3);
		end += sprintf(end, "%s%s%d%s", end > text ? " " : "",
			       header & 1 << HSA_PACKET_HEADER_BARRIER ? "|" : "",
			       (int)record->arguments[0],
			       acquire == HSA_FENCE_SCOPE_SYSTEM ? "s" : "");
	}
	return text;
}

/* Kernel `first`, then two that are independent of each other, then a fourth. */
static hipGraph_t diamond(int first)
{
	hipStream_t side;
	hipEvent_t event;
	hipGraph_t graph;

	if (!stream)
		assert_ok(hipStreamCreate(&stream));
	assert_ok(hipStreamCreate(&side));
	assert_ok(hipEventCreate(&event));
	assert_ok(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	assert_ok(launch_marked(stream, first));
	assert_ok(hipEventRecord(event, stream));
	assert_ok(hipStreamWaitEvent(side, event, 0));
	assert_ok(launch_marked(stream, 2));
	assert_ok(launch_marked(side, 3));
	assert_ok(hipEventRecord(event, side));
	assert_ok(hipStreamWaitEvent(stream, event, 0));
	assert_ok(launch_marked(stream, 4));
	assert_ok(hipStreamEndCapture(stream, &graph));
	return graph;
}

static hipGraphExec_t instantiated(hipGraph_t graph)
{
	hipGraphExec_t exec;

	assert_ok(hipGraphInstantiateWithFlags(&exec, graph, 0));
	return exec;
}

static void update(hipGraphExec_t exec, hipGraph_t graph)
{
	hipGraphExecUpdateResult result;
	hipGraphNode_t culprit;

	assert_ok(hipGraphExecUpdate(exec, graph, &culprit, &result));
}

static void *last_arguments(void)
{
	return mock.packets[mock.packet_count - 1].packet.dispatch.kernarg_address;
}

static void independent_nodes_overlap_on_one_queue_with_no_signal(void)
{
	hipGraphExec_t exec = instantiated(diamond(1));

	assert_ok(hipGraphLaunch(exec, stream));
	assert_string_equal(emitted(), "|1s |2 3 |4");

	void *arguments = last_arguments();

	assert_ok(hipGraphLaunch(exec, stream));
	assert_string_equal(emitted(), "|1 |2 3 |4");
	assert_ptr_equal(last_arguments(), arguments);
	assert_true(mock.packet_count == 8 && mock.doorbells == 2 && mock.queues == 1 &&
		    !mock.signals);
}

static void arguments_are_rewritten_only_when_idle_and_then_acquired_anew(void)
{
	hipGraphExec_t exec = instantiated(diamond(1));

	mock.stalled = true;
	assert_ok(hipGraphLaunch(exec, stream));

	void *arguments = last_arguments();

	update(exec, diamond(1));
	assert_ok(hipGraphLaunch(exec, stream));
	assert_ptr_equal(last_arguments(), arguments);
	update(exec, diamond(5));
	assert_ok(hipGraphLaunch(exec, stream));
	assert_ptr_not_equal(last_arguments(), arguments);
	mock.stalled = false;
	assert_ok(hipStreamSynchronize(stream));
	assert_ok(launch_marked(stream, 9));
	update(exec, diamond(6));
	assert_ok(hipGraphLaunch(exec, stream));
	assert_ptr_equal(last_arguments(), arguments);
	assert_string_equal(emitted(), "|1s |2 3 |4 |1 |2 3 |4 |5s |2 3 |4 |9s |6s |2 3 |4");
}

static void instantiating_again_and_again_allocates_once(void)
{
	hipGraph_t graph = diamond(1);

	for (int i = 0; i < 10; i++) {
		hipGraphExec_t exec = instantiated(graph);

		assert_ok(hipGraphLaunch(exec, stream));
		assert_ok(hipGraphExecDestroy(exec));
		mock.failing = "amd_memory_pool_allocate";
		mock.fail_at = mock.calls + 1;
	}
	assert_int_equal(hipMalloc(&(void *){ NULL }, 1), hipErrorOutOfMemory);
}

static void attributes_can_be_copied_and_are_checked(void)
{
	hipLaunchAttributeValue value = { .priority = 2 };
	hipGraphNode_t nodes[2];

	assert_ok(hipGraphGetNodes(diamond(1), nodes, &(size_t){ 2 }));
	assert_int_equal(
		hipGraphKernelNodeSetAttribute(nodes[0], hipLaunchAttributePriority, &value),
		hipErrorInvalidValue);
	value.priority = -1;
	assert_ok(hipGraphKernelNodeSetAttribute(nodes[0], hipLaunchAttributePriority, &value));
	assert_ok(hipGraphKernelNodeCopyAttributes(nodes[0], nodes[1]));
	value.priority = 0;
	assert_gives(value.priority, -1,
		     hipGraphKernelNodeGetAttribute(nodes[1], hipLaunchAttributePriority, &value));
}

static void a_graph_whose_module_is_gone_is_refused(void)
{
	uint64_t zero = 0;
	hipKernelNodeParams params = { .gridDim = { 1, 1, 1 },
				       .blockDim = { 1, 1, 1 },
				       .kernelParams = (void *[]){ &zero, &zero, &zero, &zero } };
	hipGraph_t graph = diamond(1);
	hipGraphNode_t node;
	hipModule_t module;

	assert_ok(hipModuleLoadData(&module, read_code_object("gfx90a", &(size_t){ 0 })));
	assert_ok(hipModuleGetFunction((hipFunction_t *)&params.func, module, "femur_fill"));
	assert_ok(hipGraphAddKernelNode(&node, graph, NULL, 0, &params));

	hipGraphExec_t exec = instantiated(graph);

	assert_ok(hipGraphLaunch(exec, stream));
	assert_string_equal(emitted(), "|1s |2 3 |4 |0s");
	assert_ok(hipModuleUnload(module));
	assert_int_equal(hipGraphLaunch(exec, stream), hipErrorInvalidHandle);
	assert_int_equal(hipGraphKernelNodeGetParams(node, &params), hipErrorInvalidHandle);
	assert_string_equal(emitted(), "");
}

#define NODES 64

static unsigned next_random(unsigned limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return (state >> 33) % limit;
}

/* A kernel with that mark: as itself, or in a child graph behind an empty node. */
static hipGraphNode_t add_marked(hipGraph_t graph, hipKernelNodeParams params, uint64_t mark,
				 bool nested)
{
	hipGraphNode_t node = NULL;
	hipGraph_t inner = graph;

	*(uint64_t *)params.kernelParams[0] = mark;
	if (nested) {
		assert_ok(hipGraphCreate(&inner, 0));
		assert_ok(hipGraphAddEmptyNode(&node, inner, NULL, 0));
	}
	assert_ok(hipGraphAddKernelNode(&node, inner, &node, nested, &params));
	if (nested)
		assert_ok(hipGraphAddChildGraphNode(&node, graph, NULL, 0, inner));
	return node;
}

/* A packet is sure to follow only those before the latest one that has the barrier bit. */
static void check_packets(size_t first, const uint64_t after[NODES], uint64_t enabled)
{
	uint64_t seen = 0, finished = 0;

	for (size_t i = first; i < mock.packet_count; i++) {
		const uint64_t mark = mock.packets[i].arguments[0];

		if (type_of(&mock.packets[i]) != HSA_PACKET_TYPE_KERNEL_DISPATCH)
			continue;
		if (mock.packets[i].packet.dispatch.header & 1 << HSA_PACKET_HEADER_BARRIER)
			finished = seen;
		assert_int_equal(after[mark] & enabled & ~finished, 0);
		assert_false(seen >> mark & 1);
		seen |= UINT64_C(1) << mark;
	}
	assert_int_equal(seen, enabled);
}

static void check_random_graph(hipKernelNodeParams params)
{
	hipGraphNode_t nodes[NODES];
	uint64_t after[NODES] = { 0 }, enabled = UINT64_MAX;
	hipGraph_t graph;

	assert_ok(hipGraphCreate(&graph, 0));
	for (int i = NODES; i--;)
		nodes[i] = add_marked(graph, params, i, !next_random(4));
	for (int to = 0; to < NODES; to++) {
		for (int from = 0; from < to; from++) {
			if (next_random(to) > 1)
				continue;
			assert_ok(hipGraphAddDependencies(graph, &nodes[from], &nodes[to], 1));
			after[to] |= after[from] | UINT64_C(1) << from;
		}
	}

	hipGraphExec_t exec = instantiated(graph);

	/* A node that is off still orders its neighbours. A child's node cannot be switched. */
	for (int round = 0; round < 3; round++) {
		const size_t first = mock.packet_count;

		assert_ok(hipGraphLaunch(exec, stream));
		check_packets(first, after, enabled);
		for (int i = 0; i < NODES; i++) {
			if (!next_random(4) && !hipGraphNodeSetEnabled(exec, nodes[i], 0))
				enabled &= ~(UINT64_C(1) << i);
		}
	}
}

/* The software GPU runs a queue's packets one by one, so a missing bit would not show there. */
static void in_random_graphs_a_barrier_bit_lies_on_every_edge(void)
{
	hipKernelNodeParams params;
	hipGraphNode_t node;

	assert_ok(hipGraphGetNodes(diamond(1), &node, &(size_t){ 1 }));
	assert_ok(hipGraphKernelNodeGetParams(node, &params));
	for (int i = 0; i < 100; i++)
		check_random_graph(params);
}

static long failure;

static void launch_with_one_failure(void)
{
	hipGraphExec_t exec = instantiated(diamond(1));

	mock.fail_at = mock.calls + failure;
	if (hipGraphLaunch(exec, stream)) {
		assert_string_equal(emitted(), "");
		assert_ok(hipGraphLaunch(exec, stream));
	}
	assert_string_equal(emitted(), "|1s |2 3 |4");
	if (mock.calls < mock.fail_at)
		_exit(1);
}

static void a_launch_that_fails_submits_nothing_and_can_be_repeated(void)
{
	for (failure = 1; !in_child(launch_with_one_failure); failure++)
		continue;
	assert_true(failure > 3);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(1, independent_nodes_overlap_on_one_queue_with_no_signal),
		ON_GPUS(1, in_random_graphs_a_barrier_bit_lies_on_every_edge),
		ON_GPUS(1, arguments_are_rewritten_only_when_idle_and_then_acquired_anew),
		ON_GPUS(1, instantiating_again_and_again_allocates_once),
		ON_GPUS(1, attributes_can_be_copied_and_are_checked),
		ON_GPUS(1, a_graph_whose_module_is_gone_is_refused),
		ON_GPUS(1, a_launch_that_fails_submits_nothing_and_can_be_repeated),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
