/* The rows of a HIP runtime. Its arguments are a code object and a group of rows, and without them
 * it only runs a first kernel. */
#include <atomic>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "../examples/check.h"
#include "kernel.hip"
#include "measure.h"

static const size_t page = 4096;
static const char *code_object;
static hipStream_t stream;
static int *out;

static void settle()
{
	CHECK(hipDeviceSynchronize());
}

static void launch(hipStream_t on, int value = 1)
{
	store<<<1, 64, 0, on>>>(out, 0, value);
}

static hipStream_t new_stream()
{
	hipStream_t made;

	CHECK(hipStreamCreate(&made));
	return made;
}

static void measure_launches()
{
	int index = 0, value = 1;
	void *arguments[] = { &out, &index, &value };
	hipFunction_t function;
	hipModule_t module;

	CHECK(hipModuleLoad(&module, code_object));
	CHECK(hipModuleGetFunction(&function, module, "store"));

	const auto by_module = [&](hipStream_t on) {
		CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, on, arguments,
					    nullptr));
	};

	MEASURE("Launch by <<<>>>, null stream", BATCH, launch(nullptr), settle());
	MEASURE("Launch by module, null stream", BATCH, by_module(nullptr), settle());
	MEASURE("Launch by <<<>>>, created stream", BATCH, launch(stream), settle());
	MEASURE("Launch by module, created stream", BATCH, by_module(stream), settle());
}

static void measure_round_trip()
{
	MEASURE("Launch, then synchronize", 128,
		(launch(stream), CHECK(hipStreamSynchronize(stream))), (void)0);
}

static void measure_beside_thread()
{
	const char *const row = "Launch beside a thread that launches";
	std::atomic<bool> started = false, over = false;

	if (!wanted(row) || counting())
		return;

	std::thread other([&] {
		hipStream_t own = new_stream();

		for (; !over; started = true) {
			for (int i = 0; i < BATCH; i++)
				launch(own);
			CHECK(hipStreamSynchronize(own));
		}
		CHECK(hipStreamDestroy(own));
	});

	while (!started)
		std::this_thread::yield();
	MEASURE(row, BATCH, launch(stream), CHECK(hipStreamSynchronize(stream)));
	over = true;
	other.join();
}

static void use_own_gpu(hipStream_t on, int *memory)
{
	void *block;

	store<<<1, 64, 0, on>>>(memory, 0, 1);
	CHECK(hipMemcpyAsync(memory + page, memory, page, hipMemcpyDeviceToDevice, on));
	CHECK(hipMallocAsync(&block, page, on));
	CHECK(hipFreeAsync(block, on));
}

static void measure_two_gpus()
{
	std::atomic<bool> started = false, over = false;
	int *memory, count;

	CHECK(hipGetDeviceCount(&count));
	if (count < 2 || counting())
		return;
	CHECK(hipMalloc(&memory, 2 * page * sizeof(*memory)));
	MEASURE("Two GPUs: launch, copy and allocate, one thread", 48, use_own_gpu(stream, memory),
		CHECK(hipStreamSynchronize(stream)));

	std::thread other([&] {
		int *own_memory;

		CHECK(hipSetDevice(1));
		CHECK(hipMalloc(&own_memory, 2 * page * sizeof(*memory)));
		for (hipStream_t own = new_stream(); !over; started = true) {
			for (int i = 0; i < 48; i++)
				use_own_gpu(own, own_memory);
			CHECK(hipStreamSynchronize(own));
		}
	});

	while (!started)
		std::this_thread::yield();
	MEASURE("Two GPUs: the same, beside a thread on the other", 48, use_own_gpu(stream, memory),
		CHECK(hipStreamSynchronize(stream)));
	over = true;
	other.join();
}

static hipGraph_t capture(int kernels, int value)
{
	hipGraph_t graph;

	CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	for (int i = 0; i < kernels; i++)
		launch(stream, value);
	CHECK(hipStreamEndCapture(stream, &graph));
	return graph;
}

/* The first launch counts too, because a runtime may make its packets only then. */
struct launched_graph {
	hipGraph_t graph;
	hipGraphExec_t exec;

	explicit launched_graph(int kernels) : graph(capture(kernels, 0))
	{
		CHECK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
		launch();
	}

	void launch() const
	{
		CHECK(hipGraphLaunch(exec, stream));
	}

	void update(hipGraph_t model) const
	{
		hipGraphExecUpdateResult result;
		hipGraphNode_t culprit;

		CHECK(hipGraphExecUpdate(exec, model, &culprit, &result));
		launch();
	}
};

static void destroy(std::vector<launched_graph> &graphs)
{
	settle();
	for (const launched_graph &made : graphs) {
		CHECK(hipGraphExecDestroy(made.exec));
		CHECK(hipGraphDestroy(made.graph));
	}
	graphs.clear();
}

static void measure_graphs()
{
	const launched_graph small(100), large(1000);
	const hipGraph_t models[] = { capture(1000, 1), capture(1000, 2) };
	std::vector<launched_graph> fresh;
	int updates = 0;

	fresh.reserve(2);
	MEASURE("Graph of 100 kernels: launch", 16, small.launch(), settle());
	MEASURE("Graph of 1,000 kernels: launch", 2, large.launch(), settle());
	MEASURE("Graph of 1,000: capture, instantiate, launch", 1, fresh.emplace_back(1000),
		destroy(fresh));
	MEASURE("Graph of 1,000: update all, launch", 1, large.update(models[updates++ % 2]),
		settle());
}

static void measure_events()
{
	hipStream_t other = new_stream();
	hipEvent_t timed, untimed;

	CHECK(hipEventCreate(&timed));
	CHECK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));

	const auto hand_over = [&] {
		if (tally_stall)
			tally_stall();
		launch(stream);
		CHECK(hipEventRecord(untimed, stream));
		CHECK(hipStreamWaitEvent(other, untimed, 0));
	};

	/* AMD's runtime has 64 signals for a stream, and waits when they run out. */
	MEASURE("Event: record", 48, CHECK(hipEventRecord(timed, stream)), settle());
	CHECK(hipEventRecord(timed, stream));
	settle();
	MEASURE("Event: query", BATCH, CHECK(hipEventQuery(timed)), (void)0);
	MEASURE("Event: launch, record, wait on another stream", 24, hand_over(), settle());
	CHECK(hipStreamDestroy(other));
}

static void measure_memory()
{
	static char pageable[page];
	char *device, *pinned;
	void *block;

	CHECK(hipMalloc(&device, 2 * page));
	CHECK(hipHostMalloc(&pinned, page));

	const auto copy = [](void *to, const void *from, hipMemcpyKind kind) {
		CHECK(hipMemcpyAsync(to, from, page, kind, stream));
	};

	MEASURE("hipMalloc and hipFree, 4 KiB", 256,
		(CHECK(hipMalloc(&block, page)), CHECK(hipFree(block))), (void)0);
	MEASURE("hipMallocAsync and hipFreeAsync, 4 KiB", 256,
		(CHECK(hipMallocAsync(&block, page, stream)), CHECK(hipFreeAsync(block, stream))),
		settle());
	MEASURE("Copy 4 KiB: pinned to device", 48, copy(device, pinned, hipMemcpyHostToDevice),
		settle());
	MEASURE("Copy 4 KiB: device to pinned", 48, copy(pinned, device, hipMemcpyDeviceToHost),
		settle());
	MEASURE("Copy 4 KiB: pageable to device", 48, copy(device, pageable, hipMemcpyHostToDevice),
		settle());
	MEASURE("Copy 4 KiB: within the device", 48,
		copy(device, device + page, hipMemcpyDeviceToDevice), settle());
	MEASURE("Fill 4 KiB", 48, CHECK(hipMemsetAsync(device, 1, page, stream)), settle());
}

static void measure_large_copies()
{
	const char *const up = "Copy 256 MiB: pageable to device";
	const char *const down = "Copy 256 MiB: device to pageable";
	std::vector<char> host(wanted(up) || wanted(down) ? 256 << 20 : 0, 1);
	void *device;

	CHECK(hipMalloc(&device, host.size()));
	MEASURE(up, 1, CHECK(hipMemcpy(device, host.data(), host.size(), hipMemcpyHostToDevice)),
		settle());
	MEASURE(down, 1, CHECK(hipMemcpy(host.data(), device, host.size(), hipMemcpyDeviceToHost)),
		settle());
	CHECK(hipFree(device));
}

/* Each copy is waited for. A copy in two dimensions is a square, whose rows lie twice as far apart.
 */
static void measure_sweep()
{
	const size_t most = 1 << 30;
	std::vector<char> pageable(most, 1);
	char *device, *pinned, *peer = nullptr;
	int count;

	CHECK(hipGetDeviceCount(&count));
	if (count > 1) {
		CHECK(hipDeviceEnablePeerAccess(1, 0));
		CHECK(hipSetDevice(1));
		CHECK(hipMalloc(&peer, most));
		CHECK(hipSetDevice(0));
	}
	CHECK(hipMalloc(&device, 2 * most));
	CHECK(hipHostMalloc(&pinned, most));

	const struct {
		const char *name;
		char *to, *from;
		bool square;
	} kinds[] = { { "pageable to device", device, pageable.data() },
		      { "device to pageable", pageable.data(), device },
		      { "pinned to device", device, pinned },
		      { "device to pinned", pinned, device },
		      { "to a peer", peer, device },
		      { "2D, pinned to device", device, pinned, true } };

	for (const auto &kind : kinds) {
		for (size_t side = 1; kind.to && side * side <= most; side *= 2) {
			const size_t size = side * side;
			const std::string row =
				"Sweep: " + std::string(kind.name) + ": " + std::to_string(size);
			const auto copy = [&] {
				CHECK(kind.square ? hipMemcpy2DAsync(kind.to, 2 * side, kind.from,
								     side, side, side,
								     hipMemcpyDefault, stream)
						  : hipMemcpyAsync(kind.to, kind.from, size,
								   hipMemcpyDefault, stream));
				CHECK(hipStreamSynchronize(stream));
			};

			MEASURE(row.c_str(), size > 1 << 16 ? 1 : 8, copy(), (void)0);
		}
	}
}

static void measure_streams()
{
	MEASURE("Stream create and destroy", 32, CHECK(hipStreamDestroy(new_stream())), (void)0);
}

static void measure_in_crowd()
{
	const char *const asking = "hipPointerGetAttribute among 100,000";
	const char *const launching = "Launch among 1,000 streams, 100,000 allocations";
	std::vector<char *> blocks(100000), probes(1 << 16);
	unsigned int seed = 1, next = 0, type;

	if (!wanted(asking) && !wanted(launching))
		return;
	for (char *&block : blocks)
		CHECK(hipMalloc(&block, page));
	for (char *&probe : probes)
		probe = blocks[rand_r(&seed) % blocks.size()] + rand_r(&seed) % page;
	MEASURE(asking, BATCH,
		CHECK(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE,
					     probes[next++ % probes.size()])),
		(void)0);
	for (int i = 0; i < 1000; i++)
		launch(new_stream());
	settle();
	MEASURE(launching, BATCH, launch(stream), CHECK(hipStreamSynchronize(stream)));
}

int main(int argc, char **argv)
{
	launch(nullptr);
	CHECK(hipGetLastError());
	settle();
	if (argc < 3) {
		print_arrival();
		return EXIT_SUCCESS;
	}
	CHECK(hipMalloc(&out, sizeof(*out)));
	stream = new_stream();
	code_object = argv[1];

	/* What one group leaves behind can slow another, so each gets a process of its own. */
	const std::map<std::string, void (*)()> groups = {
		{ "launches", measure_launches },     { "round-trip", measure_round_trip },
		{ "threads", measure_beside_thread }, { "two-gpus", measure_two_gpus },
		{ "graphs", measure_graphs },	      { "events", measure_events },
		{ "memory", measure_memory },	      { "large-copies", measure_large_copies },
		{ "sweep", measure_sweep },	      { "streams", measure_streams },
		{ "crowd", measure_in_crowd },
	};

	groups.at(argv[2])();
	/* Taking all that apart again would take AMD's runtime long. */
	_Exit(fflush(stdout) != 0);
}
