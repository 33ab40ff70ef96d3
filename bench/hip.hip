/* The rows of a HIP runtime. With no argument, it only runs a first kernel. */
#include "../examples/check.h"
#include "kernel.hip"
#include "measure.h"

static hipGraph_t capture(hipStream_t stream, int *out, int value)
{
	hipGraph_t graph;

	CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	for (int i = 0; i < 100; i++)
		store<<<1, 64, 0, stream>>>(out, 0, value);
	CHECK(hipStreamEndCapture(stream, &graph));
	return graph;
}

/* The first run counts too, because a runtime may make its packets only then. */
static hipGraphExec_t run_once(hipStream_t stream, int *out)
{
	hipGraph_t graph = capture(stream, out, 0);
	hipGraphExec_t exec;

	CHECK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	CHECK(hipGraphLaunch(exec, stream));
	CHECK(hipGraphDestroy(graph));
	return exec;
}

static void update_and_run(hipGraphExec_t exec, hipGraph_t graph, hipStream_t stream)
{
	hipGraphExecUpdateResult result;
	hipGraphNode_t culprit;

	CHECK(hipGraphExecUpdate(exec, graph, &culprit, &result));
	CHECK(hipGraphLaunch(exec, stream));
}

static void measure_graphs(hipStream_t stream, int *out)
{
	hipGraph_t graphs[] = { capture(stream, out, 0), capture(stream, out, 1) };
	hipGraphExec_t exec, fresh;

	CHECK(hipGraphInstantiate(&exec, graphs[0], nullptr, nullptr, 0));
	MEASURE("graph of 100 kernels: run", 16, CHECK(hipGraphLaunch(exec, stream)),
		CHECK(hipStreamSynchronize(stream)));
	MEASURE("graph: update every node, run", 1, update_and_run(exec, graphs[round % 2], stream),
		CHECK(hipStreamSynchronize(stream)));
	MEASURE("graph: capture, instantiate, run", 1, fresh = run_once(stream, out),
		CHECK(hipStreamSynchronize(stream));
		CHECK(hipGraphExecDestroy(fresh)));
}

static void measure_rows(const char *code_object)
{
	int *out = nullptr, index = 0, value = 1, answer;
	void *arguments[] = { &out, &index, &value };
	hipFunction_t function;
	hipModule_t module;
	hipStream_t stream;

	CHECK(hipMalloc(&out, sizeof(*out)));
	CHECK(hipStreamCreate(&stream));
	CHECK(hipModuleLoad(&module, code_object));
	CHECK(hipModuleGetFunction(&function, module, "store"));

	MEASURE("launch with <<<>>>, null stream", BATCH, (store<<<1, 64>>>(out, index, value)),
		CHECK(hipDeviceSynchronize()));
	MEASURE("launch with <<<>>>, created stream", BATCH,
		(store<<<1, 64, 0, stream>>>(out, index, value)), CHECK(hipDeviceSynchronize()));
	MEASURE("hipModuleLaunchKernel", BATCH,
		CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, stream, arguments,
					    nullptr)),
		CHECK(hipDeviceSynchronize()));
	measure_graphs(stream, out);
	MEASURE("hipGetDevice", 16 * BATCH, CHECK(hipGetDevice(&answer)), (void)0);
	MEASURE("hipDeviceGetAttribute", 16 * BATCH,
		CHECK(hipDeviceGetAttribute(&answer, hipDeviceAttributeWarpSize, 0)), (void)0);
}

int main(int argc, char **argv)
{
	store<<<1, 64>>>(nullptr, 0, 0);
	CHECK(hipGetLastError());
	CHECK(hipDeviceSynchronize());
	if (argc > 1)
		measure_rows(argv[1]);
	else
		print_arrival();
}
