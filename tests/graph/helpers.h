/* What the cases on graphs share. */
#ifndef TESTS_GRAPH_HELPERS_H
#define TESTS_GRAPH_HELPERS_H

#include "../hip/harness.h"

/* HIP 5.2 declares these, but its library lacks them. */
#pragma weak hipLaunchHostFunc
#pragma weak hipGraphKernelNodeGetAttribute
#pragma weak hipGraphKernelNodeSetAttribute

using nodes = std::vector<hipGraphNode_t>;

/* The digits of the result show which launches ran, and in which order. */
__global__ void append(int *number, int digit)
{
	*number = *number * 10 + digit;
}

inline hipStream_t new_stream(unsigned int flags = hipStreamNonBlocking)
{
	hipStream_t stream;

	OK(hipStreamCreateWithFlags(&stream, flags));
	return stream;
}

inline hipEvent_t new_event()
{
	hipEvent_t event;

	OK(hipEventCreate(&event));
	return event;
}

inline hipGraph_t new_graph()
{
	hipGraph_t graph;

	OK(hipGraphCreate(&graph, 0));
	return graph;
}

template <typename F> hipGraph_t captured(hipStream_t stream, F work)
{
	hipGraph_t graph;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	work();
	OK(hipStreamEndCapture(stream, &graph));
	return graph;
}

inline hipGraphExec_t instantiated(hipGraph_t graph)
{
	hipGraphExec_t exec;

	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	return exec;
}

inline void run(hipGraphExec_t exec, hipStream_t stream = nullptr)
{
	OK(hipGraphLaunch(exec, stream));
	OK(hipStreamSynchronize(stream));
}

inline void update(hipGraphExec_t exec, hipGraph_t graph)
{
	hipGraphExecUpdateResult result = hipGraphExecUpdateError;
	hipGraphNode_t culprit;

	OK(hipGraphExecUpdate(exec, graph, &culprit, &result));
	EXPECT(result == hipGraphExecUpdateSuccess);
}

/* What a function such as hipGraphGetNodes lists. */
template <typename F, typename T> nodes listed(F function, T owner)
{
	size_t count = 0;

	OK(function(owner, nullptr, &count));

	nodes found(count);

	if (count)
		OK(function(owner, found.data(), &count));
	return found;
}

/* The nodes that the stream's next one will follow. */
inline nodes tips_of(hipStream_t stream)
{
	hipStreamCaptureStatus status;
	unsigned long long id;
	hipGraph_t graph;
	const hipGraphNode_t *tips;
	size_t count;

	OK(hipStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &tips, &count));
	EXPECT(status == hipStreamCaptureStatusActive);
	return { tips, tips + count };
}

#endif
