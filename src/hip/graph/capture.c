/* Beginning, ending and asking about stream capture. */
#include "hip/graph/node.h"

_Static_assert((int)FEMUR_CAPTURE_GLOBAL == hipStreamCaptureModeGlobal &&
		       (int)FEMUR_CAPTURE_THREAD == hipStreamCaptureModeThreadLocal &&
		       (int)FEMUR_CAPTURE_RELAXED == hipStreamCaptureModeRelaxed,
	       "the core has HIP's modes");

static bool is_capture_mode(hipStreamCaptureMode mode)
{
	return (unsigned)mode <= hipStreamCaptureModeRelaxed;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
	return REPORT(mode && is_capture_mode(*mode)
			      ? STORE_OUT(mode, (int)femur_capture_exchange_mode((int)*mode))
			      : hipErrorInvalidValue);
}

static hipError_t begin(struct femur_stream *stream, hipStreamCaptureMode mode,
			struct femur_graph *graph, const hipGraphNode_t *deps, size_t count)
{
	return ON_STREAM(stream,
			 is_capture_mode(mode)
				 ? hip_translate(femur_capture_begin(stream, (int)mode, graph,
								     (void *const *)deps, count))
				 : hipErrorInvalidValue);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
	return WITH_GPU(LOCKED(begin(hip_stream(stream), mode, NULL, NULL, 0)));
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
					const hipGraphNode_t *deps, const hipGraphEdgeData *edges,
					size_t num_deps, hipStreamCaptureMode mode)
{
	if (edges)
		return REPORT(femur_fail(hipErrorNotSupported, "edges carry no data"));
	return WITH_GPU(
		LOCKED(hip_graph(graph) && !deps == !num_deps
			       ? begin(hip_stream(stream), mode, hip_graph(graph), deps, num_deps)
			       : hipErrorInvalidValue));
}

static hipError_t end(struct femur_stream *stream, hipGraph_t *handle)
{
	struct femur_graph *graph = NULL;

	if (!handle)
		return hipErrorInvalidValue;

	hipError_t error = ON_STREAM(stream, hip_translate(femur_capture_end(stream, &graph)));

	*handle = (hipGraph_t)graph;
	return error;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph)
{
	return WITH_GPU(LOCKED(end(hip_stream(stream), graph)));
}

/* The program's pointers for the results of a query. All but the first may be NULL. */
struct capture_query {
	hipStreamCaptureStatus *status;
	unsigned long long *id;
	hipGraph_t *graph;
	const hipGraphNode_t **dependencies;
	size_t *dependency_count;
};

static hipError_t describe_capture(struct femur_stream *stream, const struct capture_query *query)
{
	struct femur_capture *capture;

	if (stream->kind == FEMUR_STREAM_NULL)
		return hip_translate(FEMUR_CAPTURE_ASK(NULL_STREAM, stream->device));
	if (!stream->capture)
		return hipSuccess;
	if (femur_capture_of(stream, &capture))
		return STORE_OUT(query->status, hipStreamCaptureStatusInvalidated);
	(void)STORE_OUT(query->id, capture->sequence->id);
	(void)STORE_OUT(query->graph, (hipGraph_t)capture->sequence->graph);
	(void)STORE_OUT(query->dependencies,
			capture->dependencies.count
				? (const hipGraphNode_t *)capture->dependencies.items
				: NULL);
	(void)STORE_OUT(query->dependency_count, capture->dependencies.count);
	return STORE_OUT(query->status, hipStreamCaptureStatusActive);
}

/* Allocators query at every call, so this takes no lock unless a capture may affect the stream. */
static hipError_t describe(struct femur_stream *stream, const struct capture_query *query)
{
	if (!query->status)
		return hipErrorInvalidValue;
	if (!stream)
		return hipErrorContextIsDestroyed;
	*query->status = hipStreamCaptureStatusNone;
	return femur_capture_affects(stream) ? LOCKED(describe_capture(stream, query)) : hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
	return WITH_GPU(describe(hip_stream(stream), &(struct capture_query){ .status = status }));
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
				   unsigned long long *id)
{
	return WITH_GPU(describe(hip_stream(stream), &(struct capture_query){ status, .id = id }));
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
				      unsigned long long *id, hipGraph_t *graph,
				      const hipGraphNode_t **deps, size_t *num_deps)
{
	return WITH_GPU(describe(hip_stream(stream),
				 &(struct capture_query){ status, id, graph, deps, num_deps }));
}

static hipError_t set_dependencies(struct femur_stream *stream, hipGraphNode_t *deps, size_t count,
				   unsigned int flags)
{
	if (!stream)
		return hipErrorContextIsDestroyed;
	if (stream->capture && flags > hipStreamSetCaptureDependencies)
		return hipErrorInvalidValue;
	return hip_translate(
		femur_capture_set_dependencies(stream, (void *const *)deps, count, flags));
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *deps,
					      size_t num_deps, unsigned int flags)
{
	return WITH_GPU(LOCKED(set_dependencies(hip_stream(stream), deps, num_deps, flags)));
}
