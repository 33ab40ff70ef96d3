/* Nodes that allocate and free, and the memory that devices keep for them. */
#include "hip/graph/node_params.h"
#include "hip/memory/access.h"
#include "mempool/graph_memory.h"

/* What an allocation node keeps of the program's parameters. A captured one keeps nothing. */
struct request {
	hipMemAllocNodeParams params;
	hipMemAccessDesc access[];
};

/* Returns NULL if memory ran out. */
static struct femur_node_work *allocation_work(struct femur_graph_allocation *allocation,
					       const hipMemAllocNodeParams *params)
{
	const size_t bytes = params->accessDescCount * sizeof(*params->accessDescs);
	struct femur_node_work *work =
		femur_node_work_create(FEMUR_NODE_ALLOCATE, sizeof(struct request) + bytes);

	if (work) {
		struct request *request = API_PARAMS(struct request, work);

		work->memory.allocation = allocation;
		request->params = *params;
		request->params.dptr = allocation->memory->base;
		request->params.accessDescs =
			bytes ? memcpy(request->access, params->accessDescs, bytes) : NULL;
	}
	return work;
}

static hipError_t find_peers(const hipMemAllocNodeParams *params, uint64_t *out_peers)
{
	*out_peers = 0;
	if (params->accessDescCount > (size_t)femur_machine.device_count ||
	    (params->accessDescCount && !params->accessDescs))
		return femur_fail(hipErrorInvalidValue,
				  "there is one access for each device at most");
	for (size_t i = 0; i < params->accessDescCount; i++) {
		const hipMemAccessDesc *access = &params->accessDescs[i];

		if (!hip_device_at(access->location))
			return femur_fail(hipErrorInvalidValue, "access %zu is for no device", i);
		if (access->flags != hipMemAccessFlagsProtNone)
			*out_peers |= femur_device_mask(hip_device_at(access->location));
	}
	return hipSuccess;
}

hipError_t hip_add_allocation_node(const struct hip_node_target *target,
				   hipMemAllocNodeParams *params)
{
	if (!params)
		return hipErrorInvalidValue;

	struct femur_device *device = hip_device_at(params->poolProps.location);
	struct femur_graph_allocation *allocation;
	uint64_t peers;
	hipError_t error = find_peers(params, &peers);

	params->dptr = NULL;
	if (!device || !params->bytesize ||
	    params->poolProps.allocType != hipMemAllocationTypePinned)
		return hipErrorInvalidValue;
	if (!error)
		error = hip_translate(femur_graph_allocation_create(device, params->bytesize, peers,
								    &allocation));
	if (error)
		return error;
	error = hip_set_node_work(target, allocation_work(allocation, params));
	if (!error)
		params->dptr = allocation->memory->base;
	femur_graph_allocation_release(allocation);
	return error;
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *deps, size_t num_deps,
				   hipMemAllocNodeParams *params)
{
	return WITH_GPU(hip_add_allocation_node(ADD(node, graph, deps, num_deps), params));
}

static hipError_t get_allocation(hipGraphNode_t node, hipMemAllocNodeParams *params)
{
	const struct femur_node_work *work = hip_node_work(node, FEMUR_NODE_ALLOCATE);

	if (!work || !params)
		return hipErrorInvalidValue;
	if (work->api_params_bytes)
		return STORE_OUT(params, API_PARAMS(struct request, work)->params);

	const struct femur_allocation *memory = work->memory.allocation->memory;
	hipMemAccessDesc *access = hip_node_result_buffer(
		hip_node(node), femur_machine.device_count * sizeof(*access));

	if (!access)
		return hipErrorOutOfMemory;
	*params = (hipMemAllocNodeParams){
		.poolProps = { .allocType = hipMemAllocationTypePinned,
			       .location = { hipMemLocationTypeDevice, memory->device->ordinal } },
		.accessDescs = work->memory.peers ? access : NULL,
		.bytesize = work->memory.size,
		.dptr = memory->base,
	};
	for (uint64_t left = work->memory.peers; left; left &= left - 1)
		access[params->accessDescCount++] = (hipMemAccessDesc){
			{ hipMemLocationTypeDevice, __builtin_ctzll(left) },
			hipMemAccessFlagsProtReadWrite,
		};
	return hipSuccess;
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *params)
{
	return WITH_GPU(LOCKED(get_allocation(node, params)));
}

hipError_t hip_add_free_node(const struct hip_node_target *target, void *pointer)
{
	struct femur_graph_allocation *allocation;
	hipError_t error =
		target->after && !target->count
			? hipErrorInvalidValue
			: hip_translate(femur_graph_allocation_find(pointer, &allocation));

	if (error)
		return error;

	struct femur_node_work *work = femur_node_work_create(FEMUR_NODE_FREE, 0);

	if (work)
		work->memory.allocation = allocation;
	error = hip_set_node_work(target, work);
	femur_graph_allocation_release(allocation);
	return error;
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				  const hipGraphNode_t *deps, size_t num_deps, void *ptr)
{
	return WITH_GPU(hip_add_free_node(ADD(node, graph, deps, num_deps), ptr));
}

static hipError_t get_freed(const struct femur_node_work *work, void **pointer)
{
	return work ? STORE_OUT(pointer, work->memory.allocation->memory->base)
		    : hipErrorInvalidValue;
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *ptr)
{
	return WITH_GPU(LOCKED(get_freed(hip_node_work(node, FEMUR_NODE_FREE), ptr)));
}

static struct femur_usage usage_of(int device, hipGraphMemAttributeType attribute, bool reset_peak)
{
	return femur_graph_memory_usage(femur_device_at(device),
					attribute > hipGraphMemAttrUsedMemHigh, reset_peak);
}

static bool is_peak(hipGraphMemAttributeType attribute)
{
	return attribute == hipGraphMemAttrUsedMemHigh ||
	       attribute == hipGraphMemAttrReservedMemHigh;
}

static hipError_t get_usage(int device, hipGraphMemAttributeType attribute, uint64_t *value)
{
	const struct femur_usage usage = usage_of(device, attribute, false);

	if ((unsigned)attribute > hipGraphMemAttrReservedMemHigh)
		return hipErrorInvalidValue;
	return STORE_OUT(value, is_peak(attribute) ? usage.peak : usage.bytes);
}

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
					 void *value)
{
	return WITH_DEVICE(device, get_usage(device, attribute, value));
}

static hipError_t reset_peak(int device, hipGraphMemAttributeType attribute, const uint64_t *value)
{
	if (!is_peak(attribute) || !value || *value)
		return hipErrorInvalidValue;
	usage_of(device, attribute, true);
	return hipSuccess;
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
					 void *value)
{
	return WITH_DEVICE(device, reset_peak(device, attribute, value));
}

hipError_t hipDeviceGraphMemTrim(int device)
{
	return WITH_DEVICE(device, (femur_graph_memory_trim(femur_device_at(device)), hipSuccess));
}
