/*
 * How long independent work takes in all, when each kernel lasts a set time by the GPU's clock.
 * With an argument, it prints the critical paths instead: the least that any runtime could take.
 */
#include <numeric>
#include <vector>

#include <hip/hip_runtime.h>

#include "../examples/check.h"
#include "measure.h"

static const char pipeline_row[] = "Overlap: pipeline of upload, kernel and download";
static const char graph_row[] = "Overlap: graph with four uneven branches";

/* This is 2 ms where the GPU's clock has 100 MHz. */
constexpr long unit_ticks = 200000;
constexpr int items = 16, item_units = 2;
constexpr size_t item_bytes = 4 << 20;
/* The lengths of the kernels of each branch. No two branches have their long kernel side by side.
 */
static const std::vector<std::vector<int>> branches = {
	{ 8, 1, 1 }, { 1, 8 }, { 1, 1, 7 }, { 2, 2, 2, 2 }
};

__device__ static long now()
{
#if HIP_VERSION >= 50300000
	return wall_clock64();
#else
	return __builtin_amdgcn_s_memrealtime();
#endif
}

__global__ void last(int units)
{
	for (const long end = now() + units * unit_ticks; now() < end;)
		__builtin_amdgcn_s_sleep(20);
}

static hipStream_t streams[4];
static char *host, *device;

static void follow(hipStream_t stream, hipStream_t leader)
{
	static std::vector<hipEvent_t> events(2 * items);
	static size_t next;
	hipEvent_t &event = events[next++ % events.size()];

	if (!event)
		CHECK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	CHECK(hipEventRecord(event, leader));
	CHECK(hipStreamWaitEvent(stream, event, 0));
}

static void run_pipeline(int count, int units)
{
	for (size_t at = 0; at < count * item_bytes; at += item_bytes) {
		CHECK(hipMemcpyAsync(device + at, host + at, item_bytes, hipMemcpyHostToDevice,
				     streams[0]));
		follow(streams[1], streams[0]);
		last<<<1, 1, 0, streams[1]>>>(units);
		follow(streams[2], streams[1]);
		CHECK(hipMemcpyAsync(host + at, device + at, item_bytes, hipMemcpyDeviceToHost,
				     streams[2]));
	}
}

static hipGraphExec_t make_graph()
{
	hipGraphExec_t exec;
	hipGraph_t graph;

	CHECK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeGlobal));
	last<<<1, 1, 0, streams[0]>>>(1);
	for (size_t i = 1; i < branches.size(); i++)
		follow(streams[i], streams[0]);
	for (size_t i = 0; i < branches.size(); i++) {
		for (int units : branches[i])
			last<<<1, 1, 0, streams[i]>>>(units);
	}
	for (size_t i = 1; i < branches.size(); i++)
		follow(streams[0], streams[i]);
	last<<<1, 1, 0, streams[0]>>>(1);
	CHECK(hipStreamEndCapture(streams[0], &graph));
	CHECK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	return exec;
}

/* The times of several runs, in order of length. */
template <typename Body> static std::vector<double> time_runs(Body body)
{
	std::vector<double> times;

	for (int run = 0; run <= FEWEST_BATCHES; run++) {
		const double start = nanoseconds(CLOCK_MONOTONIC);

		body();
		CHECK(hipDeviceSynchronize());
		if (run)
			times.push_back(nanoseconds(CLOCK_MONOTONIC) - start);
	}
	qsort(times.data(), times.size(), sizeof(double), compare_doubles);
	return times;
}

static void print_critical_paths()
{
	const double unit = time_runs([] { last<<<1, 1>>>(20); }).front() / 20;
	double pipeline = time_runs([] { run_pipeline(1, 0); }).front() + items * item_units * unit;
	double graph = (2 + std::accumulate(branches[0].begin(), branches[0].end(), 0)) * unit;

	print_figure(pipeline_row, "wall", &pipeline, 1);
	print_figure(graph_row, "wall", &graph, 1);
}

int main(int argc, char **)
{
	for (hipStream_t &stream : streams)
		CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	CHECK(hipHostMalloc(&host, items * item_bytes));
	CHECK(hipMalloc(&device, items * item_bytes));
	if (argc > 1) {
		print_critical_paths();
		return EXIT_SUCCESS;
	}
	print_figure(pipeline_row, "wall",
		     time_runs([] { run_pipeline(items, item_units); }).data(), FEWEST_BATCHES);

	hipGraphExec_t exec = make_graph();

	print_figure(graph_row, "wall",
		     time_runs([&] { CHECK(hipGraphLaunch(exec, streams[0])); }).data(),
		     FEWEST_BATCHES);
	return EXIT_SUCCESS;
}
