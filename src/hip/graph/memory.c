/* Nodes that allocate and free, and the memory that devices keep for them. */
#include "memory/memory.h"
#include "graph/caches.h"
#include "hip/graph/node.h"
#include "hip/memory/access.h"

/* An allocation's note. */
struct request {
	hipMemAllocNodeParams params;
	hipMemAccessDesc access[];
};

/* NULL if memory ran out. */
static struct femur_work *block_work(enum femur_work_kind kind, struct femur_block *block,
				     size_t note_bytes)
{
	struct femur_work *work = femur_work_create(kind, note_bytes);

	if (work)
		work->block = block;
	return work;
}

static struct femur_work *allocation_work(struct femur_block *block,
					  const hipMemAllocNodeParams *params)
{
	const size_t bytes = params->accessDescCount * sizeof(*params->accessDescs);
	struct femur_work *work =
		block_work(FEMUR_WORK_ALLOCATE, block, sizeof(struct request) + bytes);

	if (work) {
		struct request *request = NOTE(struct request, work);

		request->params = *params;
		request->params.dptr = block->allocation->base;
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

static hipError_t create_block(struct femur_device *device, size_t size, uint64_t peers,
			       struct femur_block **out_block)
{
	return hip_translate(
		FEMUR_MAKING_ROOM(device, femur_block_create(device, size, peers, out_block)));
}

hipError_t hip_put_allocation(const struct hip_target *target, hipMemAllocNodeParams *params)
{
	if (!params)
		return hipErrorInvalidValue;

	struct femur_device *device = hip_device_at(params->poolProps.location);
	struct femur_block *block;
	uint64_t peers;
	hipError_t error = find_peers(params, &peers);

	params->dptr = NULL;
	if (!device || !params->bytesize ||
	    params->poolProps.allocType != hipMemAllocationTypePinned)
		return hipErrorInvalidValue;
	if (!error)
		error = create_block(device, params->bytesize, peers, &block);
	if (error)
		return error;
	error = hip_place(target, allocation_work(block, params));
	if (!error)
		params->dptr = block->allocation->base;
	femur_block_release(block);
	return error;
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *deps, size_t num_deps,
				   hipMemAllocNodeParams *params)
{
	return WITH_GPU(hip_put_allocation(ADD(node, graph, deps, num_deps), params));
}

hipError_t hip_capture_allocate(struct femur_stream *stream, struct femur_device *device,
				uint64_t peers, size_t size, void **out_pointer)
{
	hipMemAccessDesc access[FEMUR_MAX_DEVICES];
	hipMemAllocNodeParams params = {
		.poolProps = { .allocType = hipMemAllocationTypePinned,
			       .location = { hipMemLocationTypeDevice, device->ordinal } },
		.accessDescs = access,
		.bytesize = size,
	};

	peers &= ~femur_device_mask(device);
	for (uint64_t left = peers; left; left &= left - 1)
		access[params.accessDescCount++] = (hipMemAccessDesc){
			{ hipMemLocationTypeDevice, __builtin_ctzll(left) },
			hipMemAccessFlagsProtReadWrite,
		};
	femur_graphs_lock();

	struct femur_block *block = femur_capture_reuse(stream, device, peers, size);

	femur_graphs_unlock();

	hipError_t error = block ? hipSuccess : create_block(device, size, peers, &block);

	if (error)
		return error;
	error = hip_capture_work(stream, allocation_work(block, &params));
	if (!error)
		*out_pointer = block->allocation->base;
	femur_block_release(block);
	return error;
}

static hipError_t give_allocation(const struct femur_work *work, hipMemAllocNodeParams *params)
{
	return work ? GIVE(params, NOTE(struct request, work)->params) : hipErrorInvalidValue;
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *params)
{
	return WITH_GPU(LOCKED(give_allocation(hip_work(node, FEMUR_WORK_ALLOCATE), params)));
}

/* Into the target, or without one, into the stream's capture. */
static hipError_t add_free(const struct hip_target *target, struct femur_stream *stream,
			   void *pointer)
{
	struct femur_block *block;
	hipError_t error = hip_translate(femur_block_find(pointer, &block));

	if (error)
		return error;

	struct femur_work *work = block_work(FEMUR_WORK_FREE, block, 0);

	error = target ? hip_place(target, work) : hip_capture_work(stream, work);
	femur_block_release(block);
	return error;
}

hipError_t hip_put_free(const struct hip_target *target, void *pointer)
{
	return target->after && !target->count ? hipErrorInvalidValue
					       : add_free(target, NULL, pointer);
}

hipError_t hip_capture_free(struct femur_stream *stream, void *pointer)
{
	return add_free(NULL, stream, pointer);
}

hipError_t hip_free_graph_memory(void *pointer, struct femur_stream *stream)
{
	return hip_translate(femur_block_free(pointer, stream));
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				  const hipGraphNode_t *deps, size_t num_deps, void *ptr)
{
	return WITH_GPU(hip_put_free(ADD(node, graph, deps, num_deps), ptr));
}

hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *deps, size_t num_deps,
				     hipDeviceptr_t ptr)
{
	return hipGraphAddMemFreeNode(node, graph, deps, num_deps, ptr);
}

static hipError_t give_freed(const struct femur_work *work, void **pointer)
{
	return work ? GIVE(pointer, work->block->allocation->base) : hipErrorInvalidValue;
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *ptr)
{
	return WITH_GPU(LOCKED(give_freed(hip_work(node, FEMUR_WORK_FREE), ptr)));
}

static struct femur_gauge *gauge_of(int device, hipGraphMemAttributeType attribute)
{
	struct femur_block_gauges *gauges = femur_block_gauges(femur_device_at(device));

	return attribute <= hipGraphMemAttrUsedMemHigh ? &gauges->used : &gauges->reserved;
}

static bool is_peak(hipGraphMemAttributeType attribute)
{
	return attribute == hipGraphMemAttrUsedMemHigh ||
	       attribute == hipGraphMemAttrReservedMemHigh;
}

static hipError_t give_gauge(int device, hipGraphMemAttributeType attribute, uint64_t *value)
{
	const struct femur_gauge *gauge = gauge_of(device, attribute);

	if ((unsigned)attribute > hipGraphMemAttrReservedMemHigh)
		return hipErrorInvalidValue;
	return GIVE(value, is_peak(attribute) ? gauge->peak : gauge->bytes);
}

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
					 void *value)
{
	return WITH_DEVICE(device, LOCKED(give_gauge(device, attribute, value)));
}

static hipError_t reset_peak(int device, hipGraphMemAttributeType attribute, const uint64_t *value)
{
	if (!is_peak(attribute) || !value || *value)
		return hipErrorInvalidValue;
	gauge_of(device, attribute)->peak = 0;
	return hipSuccess;
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
					 void *value)
{
	return WITH_DEVICE(device, LOCKED(reset_peak(device, attribute, value)));
}

hipError_t hipDeviceGraphMemTrim(int device)
{
	return WITH_DEVICE(device, (femur_blocks_trim(femur_device_at(device)), hipSuccess));
}
