/* Graphs of kernels in several shapes, each taken through its whole life. */
#include "scale.h"

static size_t argument;
static void *arguments[] = { &argument };
static hipKernelNodeParams kernel = { .blockDim = { 1, 1, 1 },
				      .gridDim = { 1, 1, 1 },
				      .kernelParams = arguments };
static hipGraphNode_t *nodes;
static hipGraph_t graph;

static void begin(size_t count)
{
	nodes = array_of(count, sizeof(*nodes));
	kernel.func = (void *)any_kernel();
	CHECK(hipGraphCreate(&graph, 0));
	step(NULL);
}

static void launch(hipGraphExec_t exec, const char *name)
{
	CHECK(hipGraphLaunch(exec, NULL));
	CHECK(hipDeviceSynchronize());
	step(name);
}

static void change_kernel(hipGraphExec_t exec, hipGraphNode_t node)
{
	CHECK(hipGraphExecKernelNodeSetParams(exec, node, &kernel));
}

/* The graph and its nodes have just been built. */
static void live(size_t count, void (*change)(hipGraphExec_t exec, hipGraphNode_t node))
{
	hipGraphExecUpdateResult result;
	hipGraphNode_t culprit;
	hipGraphExec_t exec;
	hipGraph_t clone;

	step("build");
	CHECK(hipGraphClone(&clone, graph));
	step("clone");
	CHECK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	launch(exec, "instantiate, and launch");
	launch(exec, "launch again");
	for (argument = 0; argument < count; argument++)
		change(exec, nodes[argument]);
	launch(exec, "change each, and launch");
	CHECK(hipGraphExecUpdate(exec, clone, &culprit, &result));
	launch(exec, "update, and launch");
	for (size_t i = 0; i < count; i++)
		CHECK(hipGraphDestroyNode(nodes[i]));
	CHECK(hipGraphExecDestroy(exec));
	CHECK(hipGraphDestroy(clone));
	step("destroy");
}

static void add_chain(hipGraph_t to, size_t count)
{
	for (size_t i = 0; i < count; i++)
		CHECK(hipGraphAddKernelNode(&nodes[i], to, nodes + i - !!i, !!i, &kernel));
}

void graph_chain(size_t count)
{
	begin(count);
	add_chain(graph, count);
	live(count, change_kernel);
}

/* All follow the first, and the last follows all. */
void graph_fan(size_t count)
{
	begin(count);
	for (size_t i = 0; i < count - 1; i++)
		CHECK(hipGraphAddKernelNode(&nodes[i], graph, nodes, !!i, &kernel));
	CHECK(hipGraphAddKernelNode(&nodes[count - 1], graph, nodes, count - 1, &kernel));
	live(count, change_kernel);
}

/* Each stream waits for the other's last kernel. */
void graph_captured(size_t count)
{
	hipStream_t streams[2];
	hipEvent_t event;

	CHECK(hipStreamCreate(&streams[0]));
	CHECK(hipStreamCreate(&streams[1]));
	CHECK(hipEventCreate(&event));
	begin(count);
	CHECK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeGlobal));
	for (size_t i = 0; i < count; i++) {
		CHECK(hipLaunchKernel(kernel.func, kernel.gridDim, kernel.blockDim, arguments, 0,
				      streams[i % 2]));
		CHECK(hipEventRecord(event, streams[i % 2]));
		CHECK(hipStreamWaitEvent(streams[(i + 1) % 2], event, 0));
	}
	CHECK(hipStreamEndCapture(streams[0], &graph));
	CHECK(hipGraphGetNodes(graph, nodes, &count));
	live(count, change_kernel);
}

void graph_in_a_child(size_t count)
{
	hipGraphNode_t holder;
	hipGraph_t child;

	begin(count);
	CHECK(hipGraphAddChildGraphNode(&holder, graph, NULL, 0, graph));
	CHECK(hipGraphChildGraphNodeGetGraph(holder, &child));
	add_chain(child, count);
	live(count, change_kernel);
}

static hipGraph_t single;

static void change_child(hipGraphExec_t exec, hipGraphNode_t node)
{
	CHECK(hipGraphExecChildGraphNodeSetParams(exec, node, single));
}

/* A chain of graphs of one kernel. */
void graph_of_children(size_t count)
{
	begin(count);
	CHECK(hipGraphCreate(&single, 0));
	add_chain(single, 1);
	for (size_t i = 0; i < count; i++)
		CHECK(hipGraphAddChildGraphNode(&nodes[i], graph, nodes + i - !!i, !!i, single));
	live(count, change_child);
}
