/* Memory that is not in use is there for the next allocation. The device has 16 GiB. */
#include <random>

#include "support.h"

constexpr size_t kibibyte = 1 << 10, gibibyte = 1 << 30;

enum source {
	PLAIN,
	POOL,
	GRAPH,
	SOURCES
};

struct block {
	char *start;
	size_t size;
};

static hipStream_t streams[2];

__global__ void store(int *word, int value)
{
	*word = value;
}

__global__ void add_to(int *total, const int *word)
{
	*total += *word;
}

static size_t total_memory()
{
	size_t available, total;

	OK(hipMemGetInfo(&available, &total));
	return total;
}

/* ROCr has virtual memory from 6.2 on. The variable takes it away from graphs. */
static bool graphs_share_pages()
{
	return HIP_VERSION_MAJOR >= 6 && !getenv("HIP_MEM_POOL_USE_VM");
}

template <class F> hipGraphExec_t capture(hipStream_t stream, F work)
{
	hipGraph_t graph;
	hipGraphExec_t exec;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	work();
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	OK(hipGraphDestroy(graph));
	return exec;
}

static bool allocate(source from, block *wanted, hipStream_t stream)
{
	hipError_t error = hipSuccess;

	if (from == PLAIN)
		return !hipMalloc(&wanted->start, wanted->size);
	if (from == POOL)
		return !hipMallocAsync((void **)&wanted->start, wanted->size, stream);

	hipGraphExec_t exec = capture(stream, [&] {
		error = hipMallocAsync((void **)&wanted->start, wanted->size, stream);
	});

	if (!error)
		error = hipGraphLaunch(exec, stream);
	OK(hipGraphExecDestroy(exec));
	return !error;
}

CASE(on_femur, nearly_all_of_the_device_is_usable_whatever_the_size_of_the_blocks)
{
	const size_t wanted = total_memory() / 100 * 95, available = free_memory();

	for (int from = 0; from < SOURCES; from++) {
		for (size_t size : { size_t{ 270000 }, 700 * kibibyte, 1100 * kibibyte,
				     2 * mebibyte + 1, 3 * mebibyte, 9 * mebibyte, 33 * mebibyte,
				     65 * mebibyte + 1, 200 * mebibyte + 1 }) {
			std::vector<block> blocks((wanted + size - 1) / size, { nullptr, size });

			for (block &each : blocks) {
				if (!allocate(source(from), &each, streams[0]))
					fprintf(stderr, "source %d: block %zu of %zu bytes\n", from,
						&each - blocks.data(), size);
				EXPECT(each.start);
			}
			for (const block &each : blocks)
				OK(hipFreeAsync(each.start, streams[0]));
			OK(hipDeviceSynchronize());
		}
	}
	OK(hipDeviceGraphMemTrim(0));
	EXPECT(free_memory() + 64 * mebibyte > available);
}

/* Sizes are spread evenly over the powers of two, and the live bytes stay just under the bound. */
CASE(on_femur, no_allocation_fails_while_under_nine_tenths_of_the_device_are_live)
{
	const size_t bound = total_memory() / 10 * 9;
	const char *asked = getenv("CAPACITY_SEEDS");

	for (int seed = 1; seed <= (asked ? atoi(asked) : 6); seed++) {
		std::mt19937_64 random(seed);
		std::vector<block> live;
		size_t live_bytes = 0;
		const unsigned most_bits = 31 - seed % 3 * 3;

		for (int step = 0; step < 6000; step++) {
			const size_t unit = size_t{ 1 } << (8 + random() % (most_bits - 8));
			block next = { nullptr, unit + random() % unit };

			while (live_bytes + next.size > bound) {
				std::swap(live[random() % live.size()], live.back());
				OK(random() % 2 ? hipFree(live.back().start)
						: hipFreeAsync(live.back().start,
							       streams[random() % 2]));
				live_bytes -= live.back().size;
				live.pop_back();
			}

			const source from = source(random() % SOURCES);
			const bool allocated = allocate(from, &next, streams[random() % 2]);

			if (!allocated)
				fprintf(stderr,
					"seed %d, step %d, source %d: %zu bytes beside %zu\n", seed,
					step, from, next.size, live_bytes);
			EXPECT(allocated);
			OK(hipDeviceSynchronize());
			live.push_back(next);
			live_bytes += next.size;
		}
		for (const block &each : live)
			OK(hipFree(each.start));
	}
}

CASE(on_femur, a_small_block_of_a_pool_holds_no_gigabytes)
{
	void *large, *small;

	OK(hipMallocAsync(&large, 10 * gibibyte, streams[0]));
	OK(hipFreeAsync(large, streams[0]));
	OK(hipMallocAsync(&small, 2 * mebibyte, streams[0]));
	OK(hipStreamSynchronize(streams[0]));
	OK(hipMalloc(&large, 8 * gibibyte));
	OK(hipFree(large));
	OK(hipFree(small));
}

/* Each use stores a value in a temporary of 128 MiB, and adds it to the total from there. */
static hipGraphExec_t graph_with_temporaries(int *total, int value, int uses)
{
	return capture(streams[0], [&] {
		for (int i = 0; i < uses; i++) {
			int *scratch;

			OK(hipMallocAsync((void **)&scratch, 128 * mebibyte, streams[0]));

			int *word = scratch + 30 * mebibyte + value;

			store<<<1, 1, 0, streams[0]>>>(word, value);
			add_to<<<1, 1, 0, streams[0]>>>(total, word);
			OK(hipFreeAsync(scratch, streams[0]));
		}
	});
}

CASE(on_femur, graphs_share_the_pages_of_their_temporaries)
{
	int *totals = shared<int>(6);
	hipGraphExec_t graphs[6];

	OK(hipDeviceGraphMemTrim(0));

	const size_t available = free_memory();

	for (int i = 0; i < 6; i++)
		graphs[i] = graph_with_temporaries(&totals[i], i + 1, 3);
	for (hipGraphExec_t graph : graphs)
		OK(hipGraphLaunch(graph, streams[0]));
	OK(hipStreamSynchronize(streams[0]));
	EXPECT(available - free_memory() < (graphs_share_pages() ? 160 : 800) * mebibyte);
	/* Launches that run side by side get different pages, also while earlier ones still run. */
	for (int launch = 0; launch < 60; launch++)
		OK(hipGraphLaunch(graphs[launch % 6], streams[launch / 4 % 2]));
	OK(hipDeviceSynchronize());
	EXPECT(available - free_memory() < (graphs_share_pages() ? 400 : 800) * mebibyte);
	for (int i = 0; i < 6; i++) {
		EQUAL(totals[i], 11 * 3 * (i + 1));
		OK(hipGraphExecDestroy(graphs[i]));
	}
	OK(hipDeviceGraphMemTrim(0));
	EXPECT(available - free_memory() < 32 * mebibyte);
}

CASE(on_femur, an_idle_graph_gives_its_pages_to_an_allocation_that_needs_them)
{
	void *scratch, *other;

	if (!graphs_share_pages())
		return;

	hipGraphExec_t graph = capture(streams[0], [&] {
		OK(hipMallocAsync(&scratch, 10 * gibibyte, streams[0]));
		store<<<1, 1, 0, streams[0]>>>((int *)scratch, 1);
		OK(hipFreeAsync(scratch, streams[0]));
	});

	OK(hipGraphLaunch(graph, streams[0]));
	OK(hipMalloc(&other, 10 * gibibyte));
	GIVES(hipErrorOutOfMemory, hipGraphLaunch(graph, streams[0]));
	OK(hipFree(other));
	OK(hipGraphLaunch(graph, streams[0]));
	OK(hipGraphExecDestroy(graph));
	OK(hipDeviceSynchronize());
}

CASE(when_named, neighbour)
{
	partner parent;
	void *memory;

	for (int round = 0; round < 2; round++) {
		parent.meet();
		parent.send(hipMalloc(&memory, 15 * gibibyte));
	}
}

/* Nothing here asks for the free memory, since that would empty the caches. */
CASE(on_femur, what_a_process_has_freed_is_there_for_another)
{
	partner child("neighbour");
	std::vector<block> blocks;

	for (size_t size = 4 * kibibyte; size < 512 * mebibyte; size += size / 5) {
		for (int from = 0; from < SOURCES; from++) {
			blocks.push_back({ nullptr, size });
			EXPECT(allocate(source(from), &blocks.back(), streams[0]));
		}
	}
	child.meet();
	GIVES(hipErrorOutOfMemory, child.receive<hipError_t>());
	for (const block &each : blocks)
		OK(hipFreeAsync(each.start, streams[0]));
	OK(hipDeviceSynchronize());
	child.meet();
	OK(child.receive<hipError_t>());
}

int main(int argc, char **argv)
{
	before_first_case = [] {
		for (hipStream_t &stream : streams)
			OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
		stamp(shared<int>(words), 0);
	};
	return run_cases(argc, argv);
}
