/* The checks of how the GPU's packet processor handles Femur's packets, arguments and code. */
#include <stdlib.h>
#include <string.h>

#include "device/machine.h"
#include "queue/queue.h"
#include "selftest/checks.h"

/* This many launches go round the ring of packets twice, and the ring of arguments more often. */
#define LAUNCHES (9 * FEMUR_BATCH_PACKETS / 4)
/* The first kernel sleeps for about 20 ms, during which the host fills both rings. */
#define HEAD_START_SLEEPS 5000
#define GRAPH_WIDTH 3

static void wrap_rings(struct fixture *fixture)
{
	unsigned *uses = fixture_device_memory(LAUNCHES * sizeof(*uses)),
		 sleeps = HEAD_START_SLEEPS;
	unsigned *counted = fixture_coherent_memory(LAUNCHES * sizeof(*uses));
	struct gate *gate = fixture_coherent_memory(sizeof(*gate));
	struct argument_words given;

	LAUNCH(fixture, "wait_for_host", 1, 1, &gate, &sleeps);
	for (unsigned index = 0; index < LAUNCHES; index++) {
		for (unsigned i = 0; i < ARGUMENT_WORDS; i++)
			given.words[i] = PATTERN(index, i);
		LAUNCH(fixture, "check_arguments", 1, 1, &uses, &index, &given);
	}
	CALL(hipMemcpyWithStream(counted, uses, LAUNCHES * sizeof(*uses), hipMemcpyDefault,
				 fixture->stream));
	for (unsigned i = 0; i < LAUNCHES; i++) {
		if (counted[i] != 1)
			fixture_fail("the arguments of launch %u were used %u times", i,
				     counted[i]);
	}
}

const char *host_arguments(struct fixture *fixture)
{
	wrap_rings(fixture);
	return NULL;
}

const char *device_arguments(struct fixture *fixture)
{
	if (!femur_settings.safe && !femur_device_at(fixture->device)->queue->kernarg_in_vram)
		return "Femur keeps its arguments on the host";
	wrap_rings(fixture);
	return NULL;
}

/*
 * Captures a graph of two levels, whose kernels within a level may overlap. Each kernel of the
 * second level reads what a kernel on another stream wrote in the first.
 */
static hipGraph_t capture(struct fixture *fixture, struct buffer *buffers)
{
	hipStream_t first = fixture->stream, streams[GRAPH_WIDTH];
	hipGraph_t graph;

	CALL(hipStreamBeginCapture(first, hipStreamCaptureModeThreadLocal));
	for (int i = 0; i < GRAPH_WIDTH; i++)
		streams[i] = fixture_new_stream();
	for (int level = 0; level < 2; level++) {
		for (int i = 0; i < GRAPH_WIDTH; i++)
			fixture_order_after(streams[i], fixture->device, first);
		for (int i = 0; i < GRAPH_WIDTH; i++) {
			fixture->stream = streams[i];
			fixture_check_and_write(fixture,
						level ? &buffers[(i + 1) % GRAPH_WIDTH] : NULL,
						level ? NULL : &buffers[i]);
			fixture_order_after(first, fixture->device, streams[i]);
		}
	}
	CALL(hipStreamEndCapture(first, &graph));
	for (int i = 0; i < GRAPH_WIDTH; i++)
		CALL(hipStreamDestroy(streams[i]));
	fixture->stream = first;
	return graph;
}

const char *graph_replay(struct fixture *fixture)
{
	struct buffer buffers[GRAPH_WIDTH];
	hipGraphExecUpdateResult result;
	hipGraphExec_t exec = NULL;
	hipGraphNode_t node;

	for (int i = 0; i < GRAPH_WIDTH; i++)
		buffers[i] = fixture_device_buffer(MANY_WORDS / 4);
	while (fixture_round(fixture)) {
		hipGraph_t graph = capture(fixture, buffers);

		if (exec)
			CALL(hipGraphExecUpdate(exec, graph, &node, &result));
		else
			CALL(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
		CALL(hipGraphLaunch(exec, fixture->stream));
		/*
		 * If the graph ran with its old arguments, it would pass its own checks, but not
		 * this kernel's.
		 */
		fixture_check_and_write(fixture, &buffers[fixture->rounds % GRAPH_WIDTH], NULL);
		CALL(hipGraphDestroy(graph));
		if (fixture->rounds % 2)
			CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

const char *code_reload(struct fixture *fixture)
{
	unsigned *word = fixture_coherent_memory(sizeof(*word)), stamp = STAMP;
	char *image = memcpy(fixture_coherent_memory(fixture->image.size), fixture->image.data,
			     fixture->image.size);
	char *literal = memmem(image, fixture->image.size, &stamp, sizeof(stamp));

	if (!literal)
		fixture_fail("the compiler has hidden the kernel's constant");
	while (fixture_round(fixture)) {
		stamp++;
		memcpy(literal, &stamp, sizeof(stamp));
		CALL(hipModuleUnload(fixture->module));
		CALL(hipModuleLoadData(&fixture->module, image));
		LAUNCH(fixture, "stamp", fixture->properties.multiProcessorCount, 1, &word);
		CALL(hipStreamSynchronize(fixture->stream));
		if (*word != stamp)
			fixture_fail("the new code wrote %#x, and not %#x", *word, stamp);
	}
	return NULL;
}

const char *scratch_memory(struct fixture *fixture)
{
	const unsigned blocks = 2 * fixture->properties.multiProcessorCount;

	while (fixture_round(fixture)) {
		LAUNCH(fixture, "small_stack", blocks, BLOCK_THREADS, &fixture->rounds);
		LAUNCH(fixture, "large_stack", blocks, BLOCK_THREADS, &fixture->rounds);
		LAUNCH(fixture, "small_stack", blocks, BLOCK_THREADS, &fixture->rounds);
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

const char *shared_memory(struct fixture *fixture)
{
	unsigned start = 0, words = fixture->properties.sharedMemPerBlock / sizeof(unsigned);

	while (fixture_round(fixture)) {
		fixture_launch(fixture, fixture_kernel(fixture, "use_shared_memory"),
			       2 * fixture->properties.multiProcessorCount, LARGEST_BLOCK_THREADS,
			       words * sizeof(unsigned),
			       (void *[]){ &fixture->counters, &start, &words, &fixture->rounds });
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

const char *cooperative_grid(struct fixture *fixture)
{
	const hipDeviceProp_t *properties = &fixture->properties;
	/*
	 * These are the GPUs on which ROCm's device library uses the global barrier (ockl, cg.cl).
	 */
	unsigned has_barrier =
		properties->major == 10 || (properties->major == 9 && properties->minor < 4);
	unsigned *arrivals = fixture_device_memory(2 * sizeof(*arrivals));
	hipFunction_t kernel = fixture_kernel(fixture, "wait_for_grid");

	if (!properties->cooperativeLaunch)
		return "it has no cooperative launch";
	while (fixture_round(fixture)) {
		/*
		 * In odd rounds the wave slots limit the size of the grid, and in even rounds the
		 * shared memory does.
		 */
		unsigned shared_bytes = fixture->rounds % 2 ? 0 : properties->sharedMemPerBlock / 5;
		int blocks;

		CALL(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, BLOCK_THREADS,
									shared_bytes));
		blocks *= (int)femur_device_at(fixture->device)->info.cooperative_compute_units /
			  femur_cus_per_multiprocessor(&femur_device_at(fixture->device)->info);
		CALL(hipMemsetAsync(arrivals, 0, 2 * sizeof(*arrivals), fixture->stream));
		CALL(hipModuleLaunchCooperativeKernel(
			kernel, blocks, 1, 1, BLOCK_THREADS, 1, 1, shared_bytes, fixture->stream,
			(void *[]){ &fixture->counters, &arrivals, &blocks, &has_barrier }));
		fixture->launches++;
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}
