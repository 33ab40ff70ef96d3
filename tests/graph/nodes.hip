/* Graphs that are built node by node, with the calls that HIP 5.2 has. */
#include <atomic>
#include <set>
#include <thread>

#include "helpers.h"

__device__ int variable[2];

__global__ void store_shape(unsigned *to)
{
	extern __shared__ unsigned spare[];

	spare[threadIdx.x] = gridDim.x * 100 + blockDim.x;
	*to = spare[threadIdx.x];
}

/* A launch of `append`. */
struct appending {
	int *number, digit;
	void *arguments[2] = { &number, &digit };
	hipKernelNodeParams params = {};

	appending(int *number, int digit) : number(number), digit(digit)
	{
		params.func = reinterpret_cast<void *>(append);
		params.gridDim = params.blockDim = 1;
		params.kernelParams = arguments;
	}

	operator const hipKernelNodeParams *() const
	{
		return &params;
	}
};

static hipGraphNode_t add_append(hipGraph_t graph, int *number, int digit, const nodes &after = {})
{
	hipGraphNode_t node;

	OK(hipGraphAddKernelNode(&node, graph, after.data(), after.size(),
				 appending(number, digit)));
	return node;
}

static hipGraphNode_t add_empty(hipGraph_t graph, const nodes &after = {})
{
	hipGraphNode_t node;

	OK(hipGraphAddEmptyNode(&node, graph, after.data(), after.size()));
	return node;
}

static hipGraph_t chain(int *number, std::initializer_list<int> digits)
{
	hipGraph_t graph = new_graph();
	nodes last;

	for (int digit : digits)
		last = { add_append(graph, number, digit, last) };
	return graph;
}

static hipGraphNodeType type_of(hipGraphNode_t node)
{
	hipGraphNodeType type;

	OK(hipGraphNodeGetType(node, &type));
	return type;
}

static int result_of(hipGraphExec_t exec, int *number)
{
	*number = 0;
	run(exec);
	return *number;
}

static int *on_device(size_t count)
{
	int *memory;

	OK(hipMalloc(&memory, count * sizeof(int)));
	OK(hipMemset(memory, 0, count * sizeof(int)));
	return memory;
}

static std::vector<int> read(const int *memory, size_t count)
{
	std::vector<int> found(count);

	OK(hipMemcpy(found.data(), memory, count * sizeof(int), hipMemcpyDeviceToHost));
	return found;
}

CASE(everywhere, edges_decide_the_order_and_can_be_listed)
{
	hipGraph_t graph = new_graph();
	int *number = shared<int>();
	hipGraphNode_t last = add_append(graph, number, 3), first = add_append(graph, number, 1);
	hipGraphNode_t middle = add_append(graph, number, 2, { first });
	hipGraphNode_t spare = add_empty(graph, { first }), from[3], to[3];
	size_t count = 3;

	OK(hipGraphAddDependencies(graph, &middle, &last, 1));
	EXPECT(listed(hipGraphGetRootNodes, graph) == nodes{ first });
	EXPECT(listed(hipGraphNodeGetDependencies, last) == nodes{ middle });
	EXPECT(listed(hipGraphNodeGetDependentNodes, first) == nodes{ middle, spare });
	EXPECT(type_of(first) == hipGraphNodeTypeKernel && type_of(spare) == hipGraphNodeTypeEmpty);
	EXPECT(result_of(instantiated(graph), number) == 123);

	OK(hipGraphRemoveDependencies(graph, &first, &spare, 1));
	OK(hipGraphDestroyNode(spare));
	OK(hipGraphRemoveDependencies(graph, &middle, &last, 1));
	OK(hipGraphAddDependencies(graph, &last, &first, 1));
	OK(hipGraphGetEdges(graph, from, to, &count));
	EXPECT(count == 2 && !from[2] && !to[2]);
	EXPECT(std::set{ std::pair(from[0], to[0]), std::pair(from[1], to[1]) } ==
	       std::set{ std::pair(last, first), std::pair(first, middle) });
	EXPECT(listed(hipGraphGetNodes, graph).size() == 3);
}

CASE(on_femur, bad_edges_and_stale_handles_are_refused_and_change_nothing)
{
	hipGraph_t graph = new_graph();
	hipGraphNode_t a = add_empty(graph), b = add_empty(graph), node;
	hipGraphNode_t stranger = add_empty(new_graph());
	hipGraphExec_t exec = instantiated(graph), other;
	const hipGraphNode_t twice[] = { a, a }, targets[] = { b, b };
	hipHostNodeParams call;

	GIVES(hipErrorInvalidValue, hipGraphAddEmptyNode(&node, graph, twice, 2));
	GIVES(hipErrorInvalidValue, hipGraphAddEmptyNode(&node, graph, &stranger, 1));
	GIVES(hipErrorInvalidValue, hipGraphAddDependencies(graph, twice, targets, 2));
	GIVES(hipErrorInvalidValue, hipGraphAddDependencies(graph, &a, &a, 1));
	GIVES(hipErrorInvalidValue, hipGraphRemoveDependencies(graph, &a, &b, 1));
	GIVES(hipErrorInvalidValue, hipGraphHostNodeGetParams(a, &call));
	EXPECT(listed(hipGraphGetRootNodes, graph) == nodes{ a, b });
	EXPECT(listed(hipGraphGetNodes, graph).size() == 2);

	OK(hipGraphAddDependencies(graph, &a, &b, 1));
	OK(hipGraphAddDependencies(graph, &b, &a, 1));
	GIVES(hipErrorInvalidValue, hipGraphInstantiateWithFlags(&other, graph, 0));

	OK(hipGraphDestroy(graph));
	run(exec);
	OK(hipGraphExecDestroy(exec));
	GIVES(hipErrorIllegalState, hipGraphDestroy(graph));
	GIVES(hipErrorInvalidValue, hipGraphDestroyNode(a));
	GIVES(hipErrorInvalidValue, hipGraphLaunch(exec, nullptr));
	GIVES(hipErrorInvalidValue, hipGraphExecDestroy(exec));
}

CASE(everywhere, a_kernel_node_copies_its_arguments_and_each_setter_has_its_own_reach)
{
	int *number = shared<int>();
	hipGraph_t graph = chain(number, { 1, 2 });
	hipGraphNode_t node = listed(hipGraphGetRootNodes, graph)[0];
	hipGraphExec_t exec = instantiated(graph);
	hipKernelNodeParams params;

	OK(hipGraphKernelNodeGetParams(node, &params));
	EXPECT(params.func == reinterpret_cast<void *>(append) && params.gridDim.x == 1);
	EXPECT(*static_cast<int **>(params.kernelParams[0]) == number);
	EXPECT(*static_cast<int *>(params.kernelParams[1]) == 1);
	OK(hipGraphKernelNodeSetParams(node, appending(number, 3)));
	EXPECT(result_of(exec, number) == 12);
	OK(hipGraphExecKernelNodeSetParams(exec, node, appending(number, 4)));
	EXPECT(result_of(exec, number) == 42);
	EXPECT(result_of(instantiated(graph), number) == 32);
}

/* llama.cpp has kept the getter's array, and patched it for each token. */
CASE(since_6, the_arguments_that_the_getter_gave_can_be_changed_and_set_again)
{
	int *number = shared<int>();
	hipGraph_t graph = chain(number, { 1 });
	hipGraphNode_t node = listed(hipGraphGetNodes, graph)[0];
	hipGraphExec_t exec = instantiated(graph);
	hipKernelNodeParams params;

	OK(hipGraphKernelNodeGetParams(node, &params));
	for (int digit : { 2, 3 }) {
		*static_cast<int *>(params.kernelParams[1]) = digit;
		EXPECT(result_of(exec, number) == digit - 1);
		OK(hipGraphKernelNodeSetParams(node, &params));
		update(exec, graph);
	}
	EXPECT(result_of(exec, number) == 3);
}

CASE(since_6, a_kernel_node_can_change_its_kernel_and_shape_and_be_cooperative)
{
	int *number = shared<int>();
	hipGraph_t graph = chain(number, { 1 });
	hipGraphNode_t node = listed(hipGraphGetNodes, graph)[0];
	hipGraphExec_t exec = instantiated(graph);
	hipKernelNodeAttrValue value = {};
	appending launch(number, 0);

	EXPECT(result_of(exec, number) == 1);
	launch.params.func = reinterpret_cast<void *>(store_shape);
	launch.params.gridDim = 2;
	launch.params.blockDim = 4000;
	launch.params.sharedMemBytes = 256;
	GIVES(HIP_VERSION_MAJOR == 6 ? hipErrorInvalidValue : hipErrorInvalidConfiguration,
	      hipGraphKernelNodeSetParams(node, &launch.params));
	launch.params.blockDim = 5;
	OK(hipGraphExecKernelNodeSetParams(exec, node, &launch.params));
	EXPECT(result_of(exec, number) == 205);

	value.cooperative = 1;
	OK(hipGraphKernelNodeSetAttribute(node, hipKernelNodeAttributeCooperative, &value));
	OK(hipGraphKernelNodeSetParams(node, &launch.params));
	value.cooperative = 0;
	OK(hipGraphKernelNodeGetAttribute(node, hipKernelNodeAttributeCooperative, &value));
	EXPECT(value.cooperative == 1 && result_of(instantiated(graph), number) == 205);
}

CASE(on_femur, a_copy_node_takes_a_run_of_bytes_or_a_box)
{
	int *from = shared<int>(8), *to = on_device(8);
	hipGraph_t graph = new_graph();
	hipGraphNode_t line, box;
	hipMemcpy3DParms params = {}, found;

	for (int i = 0; i < 8; i++)
		from[i] = i + 1;
	params.srcPtr = make_hipPitchedPtr(from, 16, 16, 2);
	params.dstPtr = make_hipPitchedPtr(to + 4, 8, 8, 2);
	params.extent = make_hipExtent(4, 2, 1);
	params.kind = hipMemcpyHostToDevice;
	OK(hipGraphAddMemcpyNode1D(&line, graph, nullptr, 0, to, from, 4, params.kind));
	OK(hipGraphAddMemcpyNode(&box, graph, nullptr, 0, &params));
	OK(hipGraphMemcpyNodeSetParams1D(line, to, from + 1, 8, params.kind));
	params.srcPos.x = 8;
	OK(hipGraphMemcpyNodeSetParams(box, &params));
	OK(hipGraphMemcpyNodeGetParams(box, &found));
	EXPECT(found.srcPos.x == 8 && found.dstPtr.ptr == to + 4 && found.extent.height == 2);
	OK(hipGraphMemcpyNodeGetParams(line, &found));
	EXPECT(found.srcPtr.ptr == from + 1 && found.extent.width == 8 &&
	       found.kind == params.kind);
	EXPECT(type_of(line) == hipGraphNodeTypeMemcpy);

	hipGraphExec_t exec = instantiated(graph);

	run(exec);
	EXPECT(read(to, 8) == std::vector{ 2, 3, 0, 0, 3, 0, 7, 0 });
	params.dstPos.x = 4;
	OK(hipGraphExecMemcpyNodeSetParams(exec, box, &params));
	OK(hipGraphExecMemcpyNodeSetParams1D(exec, line, to + 2, from + 7, 4, params.kind));
	GIVES(hipErrorInvalidValue,
	      hipGraphExecMemcpyNodeSetParams1D(exec, line, from, to, 4, hipMemcpyDeviceToHost));
	GIVES(hipErrorInvalidValue, hipGraphMemcpyNodeSetParams1D(line, to, from, 36, params.kind));
	run(exec);
	EXPECT(read(to, 8) == std::vector{ 2, 3, 8, 0, 3, 3, 7, 7 });
	OK(hipFree(to));
	GIVES(hipErrorInvalidValue, hipGraphLaunch(instantiated(graph), nullptr));
}

CASE(since_6, copy_nodes_reach_variables)
{
	const void *symbol = &HIP_SYMBOL(variable);
	const hipMemcpyKind in = hipMemcpyHostToDevice, out = hipMemcpyDeviceToHost;
	int from[] = { 1, 2, 3 }, to[] = { 0, 0, 0 };
	hipGraph_t graph = new_graph();
	hipGraphNode_t store, load;

	OK(hipGraphAddMemcpyNodeToSymbol(&store, graph, nullptr, 0, symbol, from, 4, 0, in));
	OK(hipGraphAddMemcpyNodeFromSymbol(&load, graph, &store, 1, to, symbol, 4, 0, out));
	run(instantiated(graph));
	OK(hipGraphMemcpyNodeSetParamsToSymbol(store, symbol, from + 1, 4, 4, in));
	OK(hipGraphMemcpyNodeSetParamsFromSymbol(load, to + 1, symbol, 4, 4, out));

	hipGraphExec_t exec = instantiated(graph);

	run(exec);
	OK(hipGraphExecMemcpyNodeSetParamsToSymbol(exec, store, symbol, from + 2, 4, 0, in));
	OK(hipGraphExecMemcpyNodeSetParamsFromSymbol(exec, load, to + 2, symbol, 4, 0, out));
	run(exec);
	EXPECT(!memcmp(to, from, sizeof(to)));
	GIVES(hipErrorInvalidValue,
	      hipGraphMemcpyNodeSetParamsToSymbol(store, symbol, from, 8, 4, in));
	GIVES(hipErrorInvalidValue, hipGraphMemcpyNodeSetParamsToSymbol(store, symbol, from, 4, 0,
									hipMemcpyDeviceToDevice));
}

CASE(on_femur, a_fill_node_fills_rows_of_elements)
{
	int *to = on_device(6);
	hipMemsetParams params = { to, 4, 2, 12, 7, 1 }, found;
	hipGraph_t graph = new_graph();
	hipGraphNode_t node;

	OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &params));
	params.width = 2;
	OK(hipGraphMemsetNodeSetParams(node, &params));
	OK(hipGraphMemsetNodeGetParams(node, &found));
	EXPECT(found.dst == to && found.elementSize == 4 && found.height == 2 &&
	       found.pitch == 12 && found.value == 7 && found.width == 2 &&
	       type_of(node) == hipGraphNodeTypeMemset);

	hipGraphExec_t exec = instantiated(graph);

	run(exec);
	params = { to + 2, 2, 1, 0, 9, 2 };
	OK(hipGraphExecMemsetNodeSetParams(exec, node, &params));
	run(exec);
	EXPECT(read(to, 6) == std::vector{ 7, 7, 0x90009, 7, 7, 0 });
	params.elementSize = 3;
	GIVES(hipErrorInvalidValue, hipGraphMemsetNodeSetParams(node, &params));
}

template <int digit> void append_on_host(void *number)
{
	*static_cast<int *>(number) = *static_cast<int *>(number) * 10 + digit;
}

CASE(since_6, a_host_node_runs_between_its_neighbours)
{
	int *number = shared<int>();
	hipGraph_t graph = new_graph();
	hipGraphNode_t first = add_append(graph, number, 1), node;
	hipHostNodeParams params = { append_on_host<2>, number }, found;

	OK(hipGraphAddHostNode(&node, graph, &first, 1, &params));
	add_append(graph, number, 3, { node });
	params.fn = append_on_host<4>;
	OK(hipGraphHostNodeSetParams(node, &params));
	OK(hipGraphHostNodeGetParams(node, &found));
	EXPECT(found.fn == params.fn && found.userData == number);
	EXPECT(type_of(node) == hipGraphNodeTypeHost);

	hipGraphExec_t exec = instantiated(graph);

	EXPECT(result_of(exec, number) == 143);
	params.fn = append_on_host<5>;
	OK(hipGraphExecHostNodeSetParams(exec, node, &params));
	EXPECT(result_of(exec, number) == 153);
}

static void wait_for(void *open)
{
	while (!*static_cast<std::atomic<bool> *>(open))
		std::this_thread::yield();
}

CASE(on_femur, event_nodes_order_a_graph_with_work_outside_it)
{
	hipEvent_t before = new_event(), after = new_event(), unused = new_event(), found;
	hipStream_t first = new_stream(), second = new_stream();
	int *number = shared<int>();
	hipGraph_t graph = new_graph();
	hipGraphNode_t wait, record;
	std::atomic<bool> open = false;

	OK(hipGraphAddEventWaitNode(&wait, graph, nullptr, 0, before));

	hipGraphNode_t kernel = add_append(graph, number, 2, { wait });

	OK(hipGraphAddEventRecordNode(&record, graph, &kernel, 1, after));
	OK(hipGraphEventWaitNodeSetEvent(wait, unused));
	OK(hipGraphEventRecordNodeSetEvent(record, unused));
	OK(hipGraphEventWaitNodeGetEvent(wait, &found));
	EXPECT(found == unused && type_of(wait) == hipGraphNodeTypeWaitEvent);
	OK(hipGraphEventRecordNodeGetEvent(record, &found));
	EXPECT(found == unused && type_of(record) == hipGraphNodeTypeEventRecord);
	GIVES(hipErrorInvalidValue, hipGraphEventRecordNodeSetEvent(wait, after));

	hipGraphExec_t exec = instantiated(graph);

	OK(hipEventDestroy(unused));
	GIVES(hipErrorInvalidHandle, hipGraphLaunch(exec, second));
	OK(hipGraphExecEventWaitNodeSetEvent(exec, wait, before));
	OK(hipGraphExecEventRecordNodeSetEvent(exec, record, after));
	OK(hipLaunchHostFunc(first, wait_for, &open));
	append<<<1, 1, 0, first>>>(number, 1);
	OK(hipEventRecord(before, first));
	OK(hipGraphLaunch(exec, second));
	GIVES(hipErrorNotReady, hipEventQuery(after));
	open = true;
	OK(hipEventSynchronize(after));
	EXPECT(*number == 12);
}

CASE(since_6, a_change_reaches_no_launch_that_is_queued)
{
	int *number = shared<int>();
	hipGraph_t graph = chain(number, { 0 });
	hipGraphNode_t node = listed(hipGraphGetNodes, graph)[0];
	hipGraphExec_t exec = instantiated(graph);
	hipStream_t stream = new_stream();
	std::atomic<bool> open = false;

	OK(hipLaunchHostFunc(stream, wait_for, &open));
	for (int digit = 1; digit <= 6; digit++) {
		OK(hipGraphExecKernelNodeSetParams(exec, node, appending(number, digit)));
		OK(hipGraphLaunch(exec, stream));
	}
	OK(hipGraphExecDestroy(exec));
	open = true;
	OK(hipStreamSynchronize(stream));
	EXPECT(*number == 123456);
}

CASE(everywhere, a_clone_has_nodes_of_its_own)
{
	int *number = shared<int>();
	hipGraph_t graph = chain(number, { 1, 2 }), clone;
	hipGraphNode_t node = listed(hipGraphGetRootNodes, graph)[0], copy;

	OK(hipGraphClone(&clone, graph));
	OK(hipGraphNodeFindInClone(&copy, node, clone));
	OK(hipGraphKernelNodeSetParams(copy, appending(number, 3)));
	EXPECT(result_of(instantiated(graph), number) == 12);
	EXPECT(result_of(instantiated(clone), number) == 32);
	GIVES(hipErrorInvalidValue, hipGraphNodeFindInClone(&copy, add_empty(graph), clone));
}

CASE(since_6, a_child_is_a_copy_that_runs_in_its_nodes_place)
{
	int *number = shared<int>();
	hipGraph_t graph = new_graph(), child = chain(number, { 2, 3 }), inner;
	hipGraphNode_t first = add_append(graph, number, 1), node;

	OK(hipGraphAddChildGraphNode(&node, graph, &first, 1, child));
	add_append(graph, number, 4, { node });
	OK(hipGraphDestroy(child));

	hipGraphExec_t exec = instantiated(graph);

	EXPECT(type_of(node) == hipGraphNodeTypeGraph && result_of(exec, number) == 1234);
	OK(hipGraphExecChildGraphNodeSetParams(exec, node, chain(number, { 5, 6 })));
	GIVES(hipErrorUnknown,
	      hipGraphExecChildGraphNodeSetParams(exec, node, chain(number, { 7 })));
	EXPECT(result_of(exec, number) == 1564);
	OK(hipGraphChildGraphNodeGetGraph(node, &inner));
	OK(hipGraphDestroyNode(listed(hipGraphGetRootNodes, inner)[0]));
	EXPECT(result_of(instantiated(graph), number) == 134);
}

/* The two children stand side by side, so their nodes take turns in the executable graph. */
CASE(on_femur, a_change_within_a_child_reaches_every_depth_and_spares_its_neighbour)
{
	int *numbers = shared<int>(2);
	const auto nest = [](int *number, int first) {
		hipGraph_t outer = new_graph();
		hipGraphNode_t node;

		OK(hipGraphAddChildGraphNode(&node, outer, nullptr, 0,
					     chain(number, { first, first + 1 })));
		add_append(outer, number, first + 2, { node });
		return outer;
	};
	hipGraph_t graph = new_graph(), inner;
	hipGraphNode_t holders[2];

	for (int i = 0; i < 2; i++)
		OK(hipGraphAddChildGraphNode(&holders[i], graph, nullptr, 0, nest(&numbers[i], 1)));

	hipGraphExec_t exec = instantiated(graph);

	OK(hipGraphExecChildGraphNodeSetParams(exec, holders[1], nest(&numbers[1], 4)));
	OK(hipGraphChildGraphNodeGetGraph(holders[0], &inner));
	OK(hipGraphChildGraphNodeGetGraph(listed(hipGraphGetRootNodes, inner)[0], &inner));
	OK(hipGraphExecKernelNodeSetParams(exec, listed(hipGraphGetRootNodes, inner)[0],
					   appending(numbers, 9)));
	GIVES(hipErrorInvalidValue,
	      hipGraphExecKernelNodeSetParams(exec, add_append(inner, numbers, 8),
					      appending(numbers, 7)));
	run(exec);
	EXPECT(numbers[0] == 923 && numbers[1] == 456);
}

CASE(on_femur, an_update_names_what_differs_and_then_changes_nothing)
{
	int *number = shared<int>();
	hipGraphExec_t exec = instantiated(chain(number, { 1, 2 }));
	auto refuses = [&](hipGraph_t graph, hipGraphExecUpdateResult why, hipGraphNode_t where) {
		hipGraphExecUpdateResult result;
		hipGraphNode_t culprit;

		GIVES(hipErrorGraphExecUpdateFailure,
		      hipGraphExecUpdate(exec, graph, &culprit, &result));
		EXPECT(result == why && culprit == where && result_of(exec, number) == 12);
	};
	hipGraph_t graph = chain(number, { 3 });
	const nodes root = listed(hipGraphGetNodes, graph);

	refuses(graph, hipGraphExecUpdateErrorTopologyChanged, nullptr);

	hipGraphNode_t node = add_empty(graph, root);

	refuses(graph, hipGraphExecUpdateErrorNodeTypeChanged, node);
	OK(hipGraphDestroyNode(node));
	node = add_append(graph, number, 4);
	refuses(graph, hipGraphExecUpdateErrorTopologyChanged, node);
	OK(hipGraphDestroyNode(node));
	OK(hipSetDevice(1));
	node = add_append(graph, number, 4, root);
	OK(hipSetDevice(0));
	refuses(graph, hipGraphExecUpdateErrorUnsupportedFunctionChange, node);
	/* That takes the node to the current device. */
	OK(hipGraphKernelNodeSetParams(node, appending(number, 6)));
	update(exec, graph);
	EXPECT(result_of(exec, number) == 36);
}

/* Recursion would overflow the stack, and quadratic time would end in the time limit. */
CASE(on_femur, a_graph_can_be_long_wide_or_deep)
{
	constexpr int size = 100000;
	int *number = shared<int>();
	hipGraph_t graph = new_graph(), innermost = graph, clone;
	hipGraphNode_t node = add_append(graph, number, 1);
	nodes wide;

	for (int i = 0; i < size; i++)
		node = add_empty(graph, { node });
	for (int i = 0; i < size; i++)
		wide.push_back(add_empty(graph, { node }));
	node = add_append(graph, number, 2, wide);
	for (hipGraph_t empty = new_graph(); wide.size() > size / 2; wide.pop_back()) {
		OK(hipGraphAddChildGraphNode(&node, innermost, &node, innermost == graph, empty));
		OK(hipGraphChildGraphNodeGetGraph(node, &innermost));
	}
	add_append(innermost, number, 3);
	OK(hipGraphClone(&clone, graph));

	hipGraphExec_t exec = instantiated(graph);

	update(exec, clone);
	OK(hipGraphDestroy(graph));
	OK(hipGraphDestroy(clone));
	EXPECT(result_of(exec, number) == 123);
	OK(hipGraphExecDestroy(exec));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
