/* Executable graphs. */
#include "graph/launch.h"
#include "hip/graph/node.h"

/* Each call takes one flag at most. A graph runs at the priority of its stream in any case. */
#define COMMON_FLAGS \
	(hipGraphInstantiateFlagAutoFreeOnLaunch | hipGraphInstantiateFlagUseNodePriority)

static hipError_t unlock(struct femur_exec *exec, hipError_t error)
{
	femur_exec_unlock(exec);
	return error;
}

/* Sets the variable `exec` from the handle, and evaluates `result` while it is locked. */
#define WITH_EXEC(handle, result) \
	WITH_GPU((exec = femur_exec_lock(handle)) ? unlock(exec, result) : hipErrorInvalidValue)

static hipError_t instantiate(hipGraphExec_t *handle, struct femur_graph *graph, uint64_t flags,
			      uint64_t allowed)
{
	struct femur_exec *exec;

	if (!handle || !graph || flags & ~allowed || flags & (flags - 1))
		return hipErrorInvalidValue;

	enum femur_status status =
		femur_exec_create(graph, flags & hipGraphInstantiateFlagAutoFreeOnLaunch, &exec);

	if (status)
		return hip_translate(status);
	exec->flags = flags;
	return STORE_OUT(handle, (hipGraphExec_t)exec);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *exec, hipGraph_t graph,
					unsigned long long flags)
{
	return WITH_GPU(LOCKED(instantiate(exec, hip_graph(graph), flags, COMMON_FLAGS)));
}

hipError_t hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph, hipGraphNode_t *error_node,
			       char *log, size_t log_size)
{
	/* Nodes are checked as they are made, so none is ever at fault here. */
	if (error_node)
		*error_node = NULL;
	if (log && log_size)
		*log = '\0';
	return hipGraphInstantiateWithFlags(exec, graph, 0);
}

static hipError_t instantiate_with(hipGraphExec_t *handle, hipGraph_t graph,
				   hipGraphInstantiateParams *params)
{
	const uint64_t allowed =
		COMMON_FLAGS | hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagDeviceLaunch;
	hipError_t error = LOCKED(instantiate(handle, hip_graph(graph), params->flags, allowed));

	if (!error && params->flags & hipGraphInstantiateFlagUpload &&
	    (error = hipGraphUpload(*handle, params->uploadStream))) {
		hipGraphExecDestroy(*handle);
		*handle = NULL;
	}
	params->errNode_out = NULL;
	params->result_out = error ? hipGraphInstantiateError : hipGraphInstantiateSuccess;
	return error;
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *exec, hipGraph_t graph,
					 hipGraphInstantiateParams *params)
{
	return WITH_GPU(params ? instantiate_with(exec, graph, params) : hipErrorInvalidValue);
}

hipError_t hipGraphExecGetId(hipGraphExec_t handle, unsigned int *id)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle, STORE_OUT(id, exec->serial));
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t handle, unsigned long long *flags)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle, STORE_OUT(flags, exec->flags));
}

static hipError_t destroy(struct femur_exec *exec)
{
	if (exec)
		femur_exec_destroy(exec);
	return exec ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t exec)
{
	return WITH_GPU(destroy(femur_exec_lock(exec)));
}

static hipError_t submit(struct femur_exec *exec, struct femur_stream *stream, bool runs)
{
	hipError_t error = ON_STREAM(stream, hip_check_direct_work(stream));

	if (error)
		return error;
	return hip_translate(runs ? FEMUR_SERIALIZED(stream, femur_settings.serialize_kernels,
						     femur_exec_launch(exec, stream))
				  : femur_exec_upload(exec, stream));
}

hipError_t hipGraphUpload(hipGraphExec_t handle, hipStream_t stream)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle, submit(exec, hip_stream(stream), false));
}

hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle, submit(exec, hip_stream(stream), true));
}

static hipError_t update(struct femur_exec *exec, struct femur_graph *graph,
			 hipGraphNode_t *error_node, hipGraphExecUpdateResult *result)
{
	static const hipGraphExecUpdateResult results[] = {
		[FEMUR_MISMATCH_NONE] = hipGraphExecUpdateSuccess,
		[FEMUR_MISMATCH_SHAPE] = hipGraphExecUpdateErrorTopologyChanged,
		[FEMUR_MISMATCH_KIND] = hipGraphExecUpdateErrorNodeTypeChanged,
		[FEMUR_MISMATCH_VARIANT] = hipGraphExecUpdateErrorParametersChanged,
		[FEMUR_MISMATCH_DEVICE] = hipGraphExecUpdateErrorUnsupportedFunctionChange,
	};
	static const char changes[][32] = {
		[FEMUR_MISMATCH_SHAPE] = "its nodes or edges",
		[FEMUR_MISMATCH_KIND] = "a node's kind",
		[FEMUR_MISMATCH_VARIANT] = "a fixed parameter of a node",
		[FEMUR_MISMATCH_DEVICE] = "a node's device",
	};
	struct femur_update_result outcome = { FEMUR_MISMATCH_NONE, NULL };

	if (!graph || !error_node || !result)
		return hipErrorInvalidValue;

	enum femur_status status = femur_exec_update(exec, NULL, graph, &outcome);

	*error_node = (hipGraphNode_t)outcome.node;
	*result = status ? hipGraphExecUpdateError : results[outcome.mismatch];
	if (outcome.mismatch)
		return femur_fail(hipErrorGraphExecUpdateFailure,
				  "the graph differs in %s (node %p)", changes[outcome.mismatch],
				  (void *)*error_node);
	return hip_translate(status);
}

hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t graph, hipGraphNode_t *error_node,
			      hipGraphExecUpdateResult *result)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle, LOCKED(update(exec, hip_graph(graph), error_node, result)));
}

static hipError_t update_child(struct femur_exec *exec, const struct femur_node *node,
			       struct femur_graph *graph)
{
	struct femur_exec_node *exec_node =
		node && node->child ? femur_exec_find_node(exec, node) : NULL;
	struct femur_update_result outcome;
	enum femur_status status = exec_node && graph
					   ? femur_exec_update(exec, exec_node, graph, &outcome)
					   : FEMUR_BAD_VALUE;

	/* AMD's runtime returns this code too. */
	if (!status && outcome.mismatch)
		return femur_fail(hipErrorUnknown, "the graph differs in shape from the child");
	return hip_translate(status);
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t handle, hipGraphNode_t node,
					       hipGraph_t child)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle, LOCKED(update_child(exec, hip_node(node), hip_graph(child))));
}

/* Returns the executable graph's copy of the node, or NULL unless its kind can be disabled. */
static struct femur_exec_node *find_if_can_disable(struct femur_exec *exec,
						   const struct femur_node *node)
{
	enum femur_node_kind kind = node ? node->work->kind : FEMUR_NODE_EMPTY;

	return kind == FEMUR_NODE_LAUNCH || kind == FEMUR_NODE_COPY || kind == FEMUR_NODE_FILL
		       ? femur_exec_find_node(exec, node)
		       : NULL;
}

static hipError_t get_enabled(const struct femur_exec_node *exec_node, unsigned int *enabled)
{
	return exec_node ? STORE_OUT(enabled, !exec_node->disabled) : hipErrorInvalidValue;
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t handle, hipGraphNode_t node, unsigned int *enabled)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle,
			 LOCKED(get_enabled(find_if_can_disable(exec, hip_node(node)), enabled)));
}

static hipError_t enable(struct femur_exec *exec, struct femur_exec_node *exec_node, bool enabled)
{
	if (exec_node)
		femur_exec_enable(exec, exec_node, enabled);
	return exec_node ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t handle, hipGraphNode_t node, unsigned int enabled)
{
	struct femur_exec *exec;

	return WITH_EXEC(handle,
			 LOCKED(enable(exec, find_if_can_disable(exec, hip_node(node)), enabled)));
}
