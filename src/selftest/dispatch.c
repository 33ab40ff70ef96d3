/* What the packet processor does with Femur's packets, arguments and code. */
#include <stdlib.h>
#include <string.h>

#include "device/machine.h"
#include "device/queue.h"
#include "selftest/checks.h"

/* Enough to go round the ring of packets twice, and that of arguments more often. */
#define MARKS (2 * FEMUR_QUEUE_PACKETS + FEMUR_QUEUE_PACKETS / 4)
/* About 20 ms, in which the host fills both rings. */
#define HEAD_START_NAPS 5000
#define GRAPH_WIDTH 3

static void wrap_rings(struct rig *rig)
{
	unsigned *marks = rig_device_memory(MARKS * sizeof(*marks)), naps = HEAD_START_NAPS;
	unsigned *counted = rig_coherent_memory(MARKS * sizeof(*marks));
	struct gate *gate = rig_coherent_memory(sizeof(*gate));
	struct argument_words given;

	LAUNCH(rig, "linger", 1, 1, &gate, &naps);
	for (unsigned index = 0; index < MARKS; index++) {
		for (unsigned i = 0; i < ARGUMENT_WORDS; i++)
			given.words[i] = PATTERN(index, i);
		LAUNCH(rig, "mark", 1, 1, &marks, &index, &given);
	}
	CALL(hipMemcpyWithStream(counted, marks, MARKS * sizeof(*marks), hipMemcpyDefault,
				 rig->stream));
	for (unsigned i = 0; i < MARKS; i++) {
		if (counted[i] != 1)
			rig_fail("the arguments of launch %u were used %u times", i, counted[i]);
	}
}

const char *host_arguments(struct rig *rig)
{
	wrap_rings(rig);
	return NULL;
}

const char *device_arguments(struct rig *rig)
{
	if (!femur_machine.safe && !femur_device_at(rig->device)->queues[0]->kernarg_in_vram)
		return "Femur keeps its arguments on the host";
	wrap_rings(rig);
	return NULL;
}

/* Chains side by side, whose kernels may overlap; each then reads what another chain wrote. */
static hipGraph_t capture(struct rig *rig, struct buffer *buffers)
{
	hipStream_t first = rig->stream, streams[GRAPH_WIDTH];
	hipGraph_t graph;

	CALL(hipStreamBeginCapture(first, hipStreamCaptureModeThreadLocal));
	for (int i = 0; i < GRAPH_WIDTH; i++)
		streams[i] = rig_new_stream();
	for (int level = 0; level < 2; level++) {
		for (int i = 0; i < GRAPH_WIDTH; i++)
			rig_follow(streams[i], rig->device, first);
		for (int i = 0; i < GRAPH_WIDTH; i++) {
			rig->stream = streams[i];
			rig_relay(rig, level ? &buffers[(i + 1) % GRAPH_WIDTH] : NULL,
				  level ? NULL : &buffers[i]);
			rig_follow(first, rig->device, streams[i]);
		}
	}
	CALL(hipStreamEndCapture(first, &graph));
	for (int i = 0; i < GRAPH_WIDTH; i++)
		CALL(hipStreamDestroy(streams[i]));
	rig->stream = first;
	return graph;
}

const char *graph_replay(struct rig *rig)
{
	struct buffer buffers[GRAPH_WIDTH];
	hipGraphExecUpdateResult result;
	hipGraphExec_t exec = NULL;
	hipGraphNode_t node;

	for (int i = 0; i < GRAPH_WIDTH; i++)
		buffers[i] = rig_device_buffer(MANY_WORDS / 4);
	while (rig_round(rig)) {
		hipGraph_t graph = capture(rig, buffers);

		if (exec)
			CALL(hipGraphExecUpdate(exec, graph, &node, &result));
		else
			CALL(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
		CALL(hipGraphLaunch(exec, rig->stream));
		/* Old arguments would agree with each other, but not with this kernel's. */
		rig_relay(rig, &buffers[rig->rounds % GRAPH_WIDTH], NULL);
		CALL(hipGraphDestroy(graph));
		if (rig->rounds % 2)
			CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

const char *code_reload(struct rig *rig)
{
	unsigned *word = rig_coherent_memory(sizeof(*word)), stamp = STAMP;
	char *image =
		memcpy(rig_coherent_memory(rig->image.size), rig->image.data, rig->image.size);
	char *literal = memmem(image, rig->image.size, &stamp, sizeof(stamp));

	if (!literal)
		rig_fail("the compiler has hidden the kernel's constant");
	while (rig_round(rig)) {
		stamp++;
		memcpy(literal, &stamp, sizeof(stamp));
		CALL(hipModuleUnload(rig->module));
		CALL(hipModuleLoadData(&rig->module, image));
		LAUNCH(rig, "stamp", rig->properties.multiProcessorCount, 1, &word);
		CALL(hipStreamSynchronize(rig->stream));
		if (*word != stamp)
			rig_fail("the new code wrote %#x, and not %#x", *word, stamp);
	}
	return NULL;
}

const char *scratch_memory(struct rig *rig)
{
	const unsigned blocks = 2 * rig->properties.multiProcessorCount;

	while (rig_round(rig)) {
		LAUNCH(rig, "small_stack", blocks, BLOCK_THREADS, &rig->rounds);
		LAUNCH(rig, "large_stack", blocks, BLOCK_THREADS, &rig->rounds);
		LAUNCH(rig, "small_stack", blocks, BLOCK_THREADS, &rig->rounds);
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

const char *shared_memory(struct rig *rig)
{
	unsigned start = 0, words = rig->properties.sharedMemPerBlock / sizeof(unsigned);

	while (rig_round(rig)) {
		rig_launch(rig, rig_kernel(rig, "share"), 2 * rig->properties.multiProcessorCount,
			   LARGEST_BLOCK_THREADS, words * sizeof(unsigned),
			   (void *[]){ &rig->tally, &start, &words, &rig->rounds });
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

const char *cooperative_grid(struct rig *rig)
{
	const hipDeviceProp_t *properties = &rig->properties;
	/* Where ROCm's device library uses it (ockl, cg.cl). */
	unsigned has_barrier =
		properties->major == 10 || (properties->major == 9 && properties->minor < 4);
	unsigned *arrivals = rig_device_memory(2 * sizeof(*arrivals));
	hipFunction_t meet = rig_kernel(rig, "meet");

	if (!properties->cooperativeLaunch)
		return "it has no cooperative launch";
	while (rig_round(rig)) {
		/* Waves limit the first kind of grid, and shared memory the second. */
		unsigned shared_bytes = rig->rounds % 2 ? 0 : properties->sharedMemPerBlock / 5;
		int blocks;

		CALL(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, BLOCK_THREADS,
									shared_bytes));
		blocks *= (int)femur_device_at(rig->device)->info.cooperative_compute_units /
			  femur_cus_per_multiprocessor(&femur_device_at(rig->device)->info);
		CALL(hipMemsetAsync(arrivals, 0, 2 * sizeof(*arrivals), rig->stream));
		CALL(hipModuleLaunchCooperativeKernel(
			meet, blocks, 1, 1, BLOCK_THREADS, 1, 1, shared_bytes, rig->stream,
			(void *[]){ &rig->tally, &arrivals, &blocks, &has_barrier }));
		rig->launches++;
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}
