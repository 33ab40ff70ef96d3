/* The sequences of calls that large programs make, from several threads at once. */
#include <pthread.h>

#include "../module/support.h"
#include "harness.h"

#define THREADS 2
#define STREAMS_PER_POOL 32

static hipFunction_t adders[2];

static void add(int *total, char step, hipStream_t stream)
{
	int device;

	OK(hipGetDevice(&device));
	OK(hipModuleLaunchKernel(adders[device], 1, 1, 1, 1, 1, 1, 0, stream,
				 (void *[]){ &step, &total }, NULL));
}

static int read_back(const int *value, hipStream_t stream)
{
	int copy = -1;

	OK(hipMemcpyWithStream(&copy, value, sizeof(copy), hipMemcpyDeviceToHost, stream));
	return copy;
}

static void run_in_threads(void *(*work)(void *))
{
	pthread_t threads[THREADS];

	for (intptr_t i = 0; i < THREADS; i++)
		EQUAL(pthread_create(&threads[i], NULL, work, (void *)i), 0);
	for (int i = 0; i < THREADS; i++)
		EQUAL(pthread_join(threads[i], NULL), 0);
}

/* Each token is captured afresh. The graph is updated if its shape allows, and else replaced. */
static void *decode(void *number)
{
	const int device = (intptr_t)number % 2;
	int *rows, *column, *remote, expected = 0, replaced = 0;
	hipStream_t stream, other;
	hipGraphExec_t exec = NULL;
	hipEvent_t copied;

	OK(hipSetDevice(!device));
	OK(hipMalloc((void **)&remote, 2 * sizeof(int)));
	OK(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
	OK(hipSetDevice(device));
	OK(hipMalloc((void **)&rows, 8 * sizeof(int)));
	OK(hipMalloc((void **)&column, 2 * sizeof(int)));
	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	OK(hipEventCreateWithFlags(&copied, hipEventDisableTiming));
	OK(hipMemsetAsync(rows, 0, 8 * sizeof(int), hipStreamPerThread));

	for (int token = 0; token < 30; token++) {
		hipGraphExecUpdateResult result;
		hipGraphNode_t culprit;
		hipGraph_t graph;
		void *scratch;

		OK(hipMemcpyAsync(rows, &token, sizeof(int), hipMemcpyDefault, hipStreamPerThread));
		OK(hipStreamSynchronize(hipStreamPerThread));
		OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
		OK(hipMalloc(&scratch, 1000));
		for (int layer = 0; layer <= token / 10; layer++) {
			add(&rows[4], token, stream);
			expected += token;
		}
		OK(hipMemcpy2DAsync(column, sizeof(int), rows, 4 * sizeof(int), sizeof(int), 2,
				    hipMemcpyDeviceToDevice, stream));
		OK(hipStreamEndCapture(stream, &graph));

		if (exec && hipGraphExecUpdate(exec, graph, &culprit, &result)) {
			EXPECT(hipGetLastError() == hipErrorGraphExecUpdateFailure);
			OK(hipGraphExecDestroy(exec));
			exec = NULL;
			replaced++;
		}
		if (!exec)
			OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
		OK(hipGraphLaunch(exec, stream));
		OK(hipGraphDestroy(graph));
		OK(hipMemcpyPeerAsync(remote, !device, column, device, 2 * sizeof(int), stream));
		OK(hipEventRecord(copied, stream));
		OK(hipStreamWaitEvent(other, copied, 0));
		EXPECT(read_back(&remote[0], other) == token);
		EXPECT(read_back(&remote[1], other) == expected);
		OK(hipFree(scratch));
	}
	EXPECT(replaced == 2);
	OK(hipGetLastError());
	return NULL;
}

CASE(on_femur, a_decoder_updates_its_graph_for_each_token)
{
	run_in_threads(decode);
}

static hipStream_t pools[3][STREAMS_PER_POOL];

/* A block goes from stream to stream, each time once polling has shown that it is free. */
static void *recycle(void *number)
{
	hipEvent_t used;
	int *block;

	OK(hipMalloc((void **)&block, 2 << 20));
	OK(hipMemsetAsync(block, 0, sizeof(int), NULL));
	OK(hipEventCreateWithFlags(&used, hipEventDisableTiming));
	OK(hipEventRecord(used, NULL));
	for (int turn = 0; turn < 3 * STREAMS_PER_POOL; turn++) {
		hipStream_t stream = pools[(turn + (intptr_t)number) % 3][turn / 3];
		hipError_t error;

		while ((error = hipEventQuery(used)) == hipErrorNotReady)
			sched_yield();
		OK(error);
		EXPECT(read_back(block, stream) == turn);
		add(block, 1, stream);
		OK(hipEventRecord(used, stream));
	}
	OK(hipGetLastError());
	OK(hipFree(block));
	return NULL;
}

CASE(on_femur, an_allocator_polls_events_of_pooled_streams)
{
	for (int i = 0; i < 3 * STREAMS_PER_POOL; i++)
		OK(hipStreamCreateWithPriority(&pools[i % 3][i / 3], hipStreamNonBlocking,
					       i % 3 - 1));
	run_in_threads(recycle);
}

/* The backward pass runs on a thread of its own, in the stream that the main thread captures. */
static void *allocate_and_add(void *stream)
{
	hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
	hipStreamCaptureStatus status;
	int *block;

	OK(hipStreamIsCapturing(NULL, &status));
	EXPECT(status == hipStreamCaptureStatusNone);
	OK(hipThreadExchangeStreamCaptureMode(&mode));
	EXPECT(mode == hipStreamCaptureModeGlobal);
	OK(hipMalloc((void **)&block, 20 << 20));
	OK(hipThreadExchangeStreamCaptureMode(&mode));
	OK(hipMemsetAsync(block, 0, sizeof(int), stream));
	add(block, 5, stream);
	return block;
}

CASE(on_femur, an_allocator_grows_during_a_global_capture)
{
	hipStreamCaptureStatus status;
	unsigned long long ids[2];
	hipGraphExec_t exec;
	hipStream_t stream;
	hipGraph_t graph;
	pthread_t thread;
	void *block;

	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	for (int i = 0; i < 2; i++) {
		OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
		OK(hipStreamGetCaptureInfo(stream, &status, &ids[i]));
		EQUAL(status, hipStreamCaptureStatusActive);
		EQUAL(pthread_create(&thread, NULL, allocate_and_add, stream), 0);
		EQUAL(pthread_join(thread, &block), 0);
		OK(hipStreamEndCapture(stream, &graph));
		OK(hipGraphInstantiateWithFlags(&exec, graph,
						hipGraphInstantiateFlagAutoFreeOnLaunch));
		OK(hipGraphDestroy(graph));
		OK(hipGraphLaunch(exec, NULL));
		OK(hipGraphExecDestroy(exec));
		EQUAL(read_back(block, NULL), 5);
	}
	EXPECT(ids[0] && ids[1] && ids[0] != ids[1]);
}

static void load(void)
{
	hipModule_t module;

	for (int device = 1; device >= 0; device--) {
		OK(hipSetDevice(device));
		OK(hipModuleLoad(&module, MODULE));
		OK(hipModuleGetFunction(&adders[device], module, "add"));
	}
}

int main(int argc, char **argv)
{
	before_first_case = load;
	return run_cases(argc, argv);
}
