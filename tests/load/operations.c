#include "operations.h"

#include <omp.h>

#include "../../examples/check.h"

#define EXPECT(condition) \
	check((condition) ? hipSuccess : hipErrorUnknown, #condition, __FILE__, __LINE__)

enum {
	BUFFER_WORDS = 16384,
	GRAPH_KERNELS = 3,
	MAPPED_WORDS = 4,
};

/* Marsaglia's xorshift, which never gives 0. */
static uint64_t draw(struct worker *worker)
{
	worker->random ^= worker->random << 13;
	worker->random ^= worker->random >> 7;
	return worker->random ^= worker->random << 17;
}

/* By the time that the kernel runs, `place` must hold `value`. */
static void stir_in(struct worker *worker, const uint64_t *place, uint64_t value,
		    hipStream_t stream)
{
	const uint64_t key = draw(worker);

	launch_stir(worker->chain, key, place, stream);
	CHECK(hipGetLastError());
	worker->expected = STIR(worker->expected, key + value);
}

/* Gives the word that it has put there. */
static uint64_t fill(struct worker *worker, uint64_t *place, hipStream_t stream)
{
	const uint32_t half = draw(worker);

	CHECK(hipMemsetD32Async(place, (int)half, 2, stream));
	return (uint64_t)half << 32 | half;
}

static void launch(struct worker *worker)
{
	stir_in(worker, NULL, 0, worker->stream);
}

static void upload(struct worker *worker)
{
	const uint64_t value = draw(worker);

	CHECK(hipMemcpyAsync(worker->buffer, &value, sizeof(value), hipMemcpyDefault,
			     worker->stream));
	stir_in(worker, worker->buffer, value, worker->stream);
}

static void fill_and_copy(struct worker *worker)
{
	const uint64_t value = fill(worker, worker->buffer, worker->stream);
	uint64_t *to = draw(worker) % 2 ? worker->pinned : worker->buffer + 1;

	CHECK(hipMemcpyAsync(to, worker->buffer, sizeof(value), hipMemcpyDefault, worker->stream));
	stir_in(worker, to, value, worker->stream);
}

static void copy_there_and_back(struct worker *worker)
{
	const size_t count = 1 + draw(worker) % BUFFER_WORDS, bytes = count * sizeof(uint64_t);
	uint64_t *from = worker->on_host, *to = from + BUFFER_WORDS;
	const uint64_t first = draw(worker);

	for (size_t i = 0; i < count; i++)
		from[i] = first + i;
	CHECK(hipMemcpyAsync(worker->buffer, from, bytes, hipMemcpyDefault, worker->stream));
	CHECK(hipMemcpyAsync(to, worker->buffer, bytes, hipMemcpyDefault, worker->stream));
	CHECK(hipStreamSynchronize(worker->stream));
	for (size_t i = 0; i < count; i++)
		EXPECT(to[i] == first + i);
}

static void follow(hipStream_t stream, hipEvent_t event, hipStream_t leader)
{
	CHECK(hipEventRecord(event, leader));
	CHECK(hipStreamWaitEvent(stream, event, 0));
}

static void fetch_from_the_neighbour(struct worker *worker)
{
	follow(worker->far_stream, worker->there, worker->stream);

	const uint64_t value = fill(worker, worker->far_buffer, worker->far_stream);

	follow(worker->stream, worker->back, worker->far_stream);
	CHECK(hipMemcpyPeerAsync(worker->buffer, worker->device, worker->far_buffer,
				 worker->neighbour, sizeof(value), worker->stream));
	stir_in(worker, worker->buffer, value, worker->stream);
}

static void launch_on_a_new_stream(struct worker *worker)
{
	hipStream_t stream;
	hipEvent_t event;

	CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	CHECK(hipEventCreate(&event));
	follow(stream, event, worker->stream);
	stir_in(worker, NULL, 0, stream);
	follow(worker->stream, event, stream);
	CHECK(hipEventDestroy(event));
	CHECK(hipStreamDestroy(stream));
}

/* Its kernels stir in the buffer's first word. */
static hipGraphExec_t capture(struct worker *worker)
{
	hipGraphExec_t exec;
	hipGraph_t graph;

	CHECK(hipStreamBeginCapture(worker->stream, hipStreamCaptureModeThreadLocal));
	for (int i = 0; i < GRAPH_KERNELS; i++)
		launch_stir(worker->chain, 0, worker->buffer, worker->stream);
	CHECK(hipStreamEndCapture(worker->stream, &graph));
	CHECK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	CHECK(hipGraphDestroy(graph));
	return exec;
}

static void replay_the_graph(struct worker *worker)
{
	const uint64_t value = fill(worker, worker->buffer, worker->stream);

	CHECK(hipGraphLaunch(worker->graph, worker->stream));
	for (int i = 0; i < GRAPH_KERNELS; i++)
		worker->expected = STIR(worker->expected, value);
}

static void replace_the_graph(struct worker *worker)
{
	CHECK(hipGraphExecDestroy(worker->graph));
	worker->graph = capture(worker);
	replay_the_graph(worker);
}

static void use_pooled_memory(struct worker *worker)
{
	uint64_t *memory;

	CHECK(hipMallocAsync((void **)&memory, 8 << draw(worker) % 12, worker->stream));
	stir_in(worker, memory, fill(worker, memory, worker->stream), worker->stream);
	CHECK(hipFreeAsync(memory, worker->stream));
}

static void use_new_memory(struct worker *worker)
{
	const size_t bytes = 8 << draw(worker) % 20;
	const int on_host = draw(worker) % 2;
	uint64_t *memory;

	CHECK(on_host ? hipHostMalloc((void **)&memory, bytes / 64 + 8, 0)
		      : hipMalloc((void **)&memory, bytes));
	stir_in(worker, memory, fill(worker, memory, worker->stream), worker->stream);
	CHECK(on_host ? hipHostFree(memory) : hipFree(memory));
}

static void invert(hipStream_t stream, hipError_t error, void *word)
{
	CHECK(error);
	*(uint64_t *)word = ~*(uint64_t *)word;
}

static void call_the_host(struct worker *worker)
{
	const uint64_t value = fill(worker, worker->pinned, worker->stream);

	CHECK(hipStreamAddCallback(worker->stream, invert, worker->pinned, 0));
	stir_in(worker, worker->pinned, ~value, worker->stream);
	/* Each stream behind the callback takes a queue, and a few more should be enough. */
	launch_on_a_new_stream(worker);
	worker_verify(worker);
}

/* It reads the word that HIP's kernels keep, and so verifies them. */
static void run_a_target_region(struct worker *worker)
{
	const struct chain *chain = worker->chain;
	const uint64_t key = draw(worker);
	uint64_t words[MAPPED_WORDS];
	int device = -1;

	for (int i = 0; i < MAPPED_WORDS; i++)
		words[i] = key + i;
	CHECK(hipStreamSynchronize(worker->stream));
#pragma omp target parallel for num_threads(MAPPED_WORDS) device(worker->device) \
	is_device_ptr(chain) map(tofrom \
				 : words, device)
	for (int i = 0; i < MAPPED_WORDS; i++) {
		words[i] = STIR(words[i], chain->word);
		if (!i)
			device = omp_get_device_num();
	}
	EXPECT(device == worker->device);
	for (int i = 0; i < MAPPED_WORDS; i++)
		EXPECT(words[i] == STIR(key + i, worker->expected));
}

void worker_operate(struct worker *worker)
{
	static const struct kind {
		unsigned per_thousand;
		void (*run)(struct worker *worker);
	} mix[] = {
		{ 663, launch },
		{ 60, upload },
		{ 60, fill_and_copy },
		{ 5, copy_there_and_back },
		{ 25, fetch_from_the_neighbour },
		{ 25, launch_on_a_new_stream },
		{ 60, replay_the_graph },
		{ 20, replace_the_graph },
		{ 60, use_pooled_memory },
		{ 10, use_new_memory },
		{ 2, call_the_host },
		{ 10, run_a_target_region },
	};
	unsigned lot = draw(worker) % 1000;
	const struct kind *kind = mix;

	for (; lot >= kind->per_thousand; kind++)
		lot -= kind->per_thousand;
	kind->run(worker);
}

struct chain worker_verify(struct worker *worker)
{
	struct chain chain;

	CHECK(hipMemcpyAsync(&chain, worker->chain, sizeof(chain), hipMemcpyDefault,
			     worker->stream));
	CHECK(hipStreamSynchronize(worker->stream));
	EXPECT(chain.word == worker->expected);
	return chain;
}

void worker_start(struct worker *worker, int device, int neighbour, uint64_t seed)
{
	*worker = (struct worker){ device, neighbour, .random = STIR(seed, 0) | 1 };
	CHECK(hipSetDevice(neighbour));
	CHECK(hipStreamCreateWithFlags(&worker->far_stream, hipStreamNonBlocking));
	CHECK(hipEventCreateWithFlags(&worker->back, hipEventDisableTiming));
	CHECK(hipMalloc((void **)&worker->far_buffer, sizeof(uint64_t)));
	CHECK(hipSetDevice(device));
	/* The software GPU needs the CPU, and ROCr spins for 200 us before it sleeps. */
	CHECK(hipSetDeviceFlags(hipDeviceScheduleYield));
	CHECK(hipStreamCreate(&worker->stream));
	CHECK(hipEventCreate(&worker->there));
	CHECK(hipMalloc((void **)&worker->chain, sizeof(*worker->chain)));
	CHECK(hipMemsetAsync(worker->chain, 0, sizeof(*worker->chain), worker->stream));
	CHECK(hipMalloc((void **)&worker->buffer, BUFFER_WORDS * sizeof(uint64_t)));
	CHECK(hipHostMalloc((void **)&worker->pinned, sizeof(uint64_t), 0));
	EXPECT(worker->on_host = calloc(2 * BUFFER_WORDS, sizeof(uint64_t)));
	worker->graph = capture(worker);
}
