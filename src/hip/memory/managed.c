/* Advice about managed memory, prefetches, and what can be asked about a range. */
#include "memory/managed.h"

#include "copy/prefetch.h"
#include "hip/batch_runs.h"
#include "hip/entry.h"

_Static_assert(hipCpuDeviceId == FEMUR_LOCATION_HOST && hipInvalidDeviceId == FEMUR_LOCATION_NONE,
	       "HIP's device numbers serve as locations");

static bool is_location_id(int device)
{
	return device == hipCpuDeviceId || femur_device_at(device);
}

static bool is_location(hipMemLocation location)
{
	return location.type >= hipMemLocationTypeDevice &&
	       location.type <= hipMemLocationTypeHostNumaCurrent;
}

/*
 * Returns the device's ordinal or hipCpuDeviceId. The driver does not tell the host's NUMA nodes
 * apart.
 */
static int location_id(hipMemLocation location)
{
	if (location.type != hipMemLocationTypeDevice)
		return hipCpuDeviceId;
	return location.id >= 0 ? location.id : hipInvalidDeviceId;
}

static bool is_range(const void *start, size_t size)
{
	const struct femur_allocation *allocation = femur_map_find(start);

	if (!start || !size || size > PTRDIFF_MAX || (uintptr_t)start > PTRDIFF_MAX - size)
		return false;
	return !allocation || femur_allocation_holds(allocation, start, size);
}

static hipError_t advise(const void *start, size_t size, hipMemoryAdvise advice, int location)
{
	static const struct {
		hipMemoryAdvise set, unset;
	} advice_values[] = {
		[FEMUR_READ_MOSTLY] = { hipMemAdviseSetReadMostly, hipMemAdviseUnsetReadMostly },
		[FEMUR_PREFERRED_LOCATION] = { hipMemAdviseSetPreferredLocation,
					       hipMemAdviseUnsetPreferredLocation },
		[FEMUR_ACCESSED_IN_PLACE] = { hipMemAdviseSetAccessedBy,
					      hipMemAdviseUnsetAccessedBy },
		[FEMUR_COARSE_GRAINED] = { hipMemAdviseSetCoarseGrain,
					   hipMemAdviseUnsetCoarseGrain },
	};

	for (enum femur_advice kind = 0; kind < COUNT_OF(advice_values); kind++) {
		if (advice != advice_values[kind].set && advice != advice_values[kind].unset)
			continue;
		if (kind != FEMUR_READ_MOSTLY && !is_location_id(location))
			return hipErrorInvalidDevice;
		if (!is_range(start, size))
			break;
		return hip_translate(femur_range_advise(
			start, size, kind, advice == advice_values[kind].set, location));
	}
	return hipErrorInvalidValue;
}

hipError_t hipMemAdvise(const void *ptr, size_t count, hipMemoryAdvise advice, int device)
{
	return WITH_GPU(advise(ptr, count, advice, device));
}

hipError_t hipMemAdvise_v2(const void *ptr, size_t count, hipMemoryAdvise advice,
			   hipMemLocation location)
{
	return WITH_GPU(is_location(location) ? advise(ptr, count, advice, location_id(location))
					      : hipErrorInvalidValue);
}

static hipError_t prefetch(const void *start, size_t size, int location,
			   struct femur_stream *stream)
{
	if (!is_range(start, size))
		return hipErrorInvalidValue;

	const hipError_t error = hip_check_stream(stream, hipErrorContextIsDestroyed);

	if (error)
		return error;
	if (!is_location_id(location))
		return hipErrorInvalidDevice;
	if (location != hipCpuDeviceId && !femur_map_find(start) &&
	    !femur_machine.devices[location].info.svm_by_default)
		return hipErrorNotSupported;
	/*
	 * A graph has no node for a prefetch, and it is only a hint. AMD's runtime also ignores it
	 * in a capture.
	 */
	if (femur_capture_affects(stream))
		return hipSuccess;
	return hip_translate(femur_stream_prefetch(stream, start, size, location));
}

hipError_t hipMemPrefetchAsync(const void *ptr, size_t count, int device, hipStream_t stream)
{
	return WITH_GPU(prefetch(ptr, count, device, hip_stream(stream)));
}

hipError_t hipMemPrefetchAsync_v2(const void *ptr, size_t count, hipMemLocation location,
				  unsigned int flags, hipStream_t stream)
{
	return WITH_GPU(is_location(location) && !flags
				? prefetch(ptr, count, location_id(location), hip_stream(stream))
				: hipErrorInvalidValue);
}

struct range_batch {
	void **starts;
	const size_t *sizes;
	size_t count;
	bool discards, prefetches;
	const hipMemLocation *locations;
	struct hip_runs runs;
};

static bool is_valid(const struct range_batch *batch, const struct femur_device *device)
{
	if (!batch->starts || !batch->sizes || !batch->count ||
	    (batch->prefetches &&
	     (!batch->locations || !hip_runs_cover(batch->runs, batch->count))))
		return false;
	for (size_t i = 0; i < batch->runs.count; i++) {
		if (!is_location(batch->locations[i]) ||
		    !is_location_id(location_id(batch->locations[i])))
			return femur_fail(false, "location %zu does not exist", i);
	}
	for (size_t i = 0; i < batch->count; i++) {
		const struct femur_allocation *allocation = femur_map_find(batch->starts[i]);

		if (!is_range(batch->starts[i], batch->sizes[i]) ||
		    !(allocation ? allocation->kind == FEMUR_MEMORY_MANAGED
				 : device->info.svm_by_default))
			return femur_fail(false, "range %zu is not managed memory", i);
	}
	return true;
}

/* All of a batch is checked before any of it starts. As in CUDA, it needs a stream of its own. */
static hipError_t run_batch(struct range_batch batch, unsigned long long flags, hipStream_t handle)
{
	struct femur_stream *stream = handle ? hip_stream(handle) : NULL;

	if (!stream || flags || !is_valid(&batch, stream->device))
		return hipErrorInvalidValue;
	if (stream->detached)
		return hipErrorStreamDetached;

	enum femur_status status = femur_capture_allow_direct_work(stream);

	for (size_t i = 0; batch.discards && i < batch.count && !status; i++)
		status = femur_stream_discard(stream, batch.starts[i], batch.sizes[i]);
	for (size_t i = 0; batch.prefetches && i < batch.count && !status; i++)
		status = femur_stream_prefetch(
			stream, batch.starts[i], batch.sizes[i],
			location_id(batch.locations[hip_run_of(batch.runs, i)]));
	return hip_translate(status);
}

hipError_t hipMemPrefetchBatchAsync(void **ptrs, size_t *sizes, size_t count,
				    hipMemLocation *locations, size_t *location_starts,
				    size_t num_locations, unsigned long long flags,
				    hipStream_t stream)
{
	const struct range_batch batch = { ptrs,      sizes,
					   count,     .prefetches = true,
					   locations, { location_starts, num_locations } };

	return WITH_GPU(run_batch(batch, flags, stream));
}

hipError_t hipMemDiscardBatchAsync(void **ptrs, size_t *sizes, size_t count,
				   unsigned long long flags, hipStream_t stream)
{
	const struct range_batch batch = { ptrs, sizes, count, .discards = true };

	return WITH_GPU(run_batch(batch, flags, stream));
}

hipError_t hipMemDiscardAndPrefetchBatchAsync(void **ptrs, size_t *sizes, size_t count,
					      hipMemLocation *locations, size_t *location_starts,
					      size_t num_locations, unsigned long long flags,
					      hipStream_t stream)
{
	const struct range_batch batch = { ptrs,
					   sizes,
					   count,
					   .discards = true,
					   .prefetches = true,
					   locations,
					   { location_starts, num_locations } };

	return WITH_GPU(run_batch(batch, flags, stream));
}

static hipError_t get_devices(int *list, size_t capacity, uint64_t devices)
{
	for (size_t i = 0; i < capacity; i++, devices &= devices - 1)
		list[i] = devices ? __builtin_ctzll(devices) : hipInvalidDeviceId;
	return hipSuccess;
}

static hipError_t get_attribute(int *value, size_t bytes, hipMemRangeAttribute attribute,
				const struct femur_range_attributes *range)
{
	if (!value || !bytes || bytes % sizeof(int) ||
	    (bytes > sizeof(int) && attribute != hipMemRangeAttributeAccessedBy))
		return hipErrorInvalidValue;
	switch (attribute) {
	case hipMemRangeAttributeReadMostly:
		return STORE_OUT(value, range->read_mostly);
	case hipMemRangeAttributePreferredLocation:
		return STORE_OUT(value, range->preferred);
	case hipMemRangeAttributeAccessedBy:
		return get_devices(value, bytes / sizeof(int), range->in_place);
	case hipMemRangeAttributeLastPrefetchLocation:
		return STORE_OUT(value, range->prefetched);
	case hipMemRangeAttributeCoherencyMode:
		return STORE_OUT(value, range->fine_grained ? hipMemRangeCoherencyModeFineGrain
					: range->coarse_grained
						? hipMemRangeCoherencyModeCoarseGrain
						: hipMemRangeCoherencyModeIndeterminate);
	}
	return hipErrorInvalidValue;
}

static hipError_t get_attributes(void **values, const size_t *sizes,
				 const hipMemRangeAttribute *attributes, size_t count,
				 const void *start, size_t size)
{
	struct femur_range_attributes range;

	if (!values || !sizes || !attributes || !count || !is_range(start, size))
		return hipErrorInvalidValue;

	const struct femur_allocation *allocation = femur_map_find(start);
	/* Memory that cannot migrate has only one attribute, its coherency mode. */
	bool fixed = allocation && !femur_managed_moves(allocation);
	hipError_t error = hipSuccess;

	if (fixed) {
		bool coarse = allocation->kind == FEMUR_MEMORY_DEVICE ||
			      allocation->kind == FEMUR_MEMORY_HOST_COARSE;

		range = (struct femur_range_attributes){ .fine_grained = !coarse,
							 .coarse_grained = coarse };
	} else {
		error = hip_translate(femur_range_describe(start, size, &range));
	}
	for (size_t i = 0; i < count && !error; i++)
		error = fixed && attributes[i] != hipMemRangeAttributeCoherencyMode
				? hipErrorInvalidValue
				: get_attribute(values[i], sizes[i], attributes[i], &range);
	return error;
}

hipError_t hipMemRangeGetAttribute(void *data, size_t data_size, hipMemRangeAttribute attribute,
				   const void *ptr, size_t count)
{
	return WITH_GPU(get_attributes(&data, &data_size, &attribute, 1, ptr, count));
}

hipError_t hipMemRangeGetAttributes(void **data, size_t *data_sizes,
				    hipMemRangeAttribute *attributes, size_t num_attributes,
				    const void *ptr, size_t count)
{
	return WITH_GPU(femur_map_find(ptr) ? get_attributes(data, data_sizes, attributes,
							     num_attributes, ptr, count)
					    : hipErrorInvalidValue);
}

/*
 * The host and all streams may use managed memory at any time, so this only checks its arguments.
 */
static hipError_t attach(hipStream_t handle, const void *start, size_t size, unsigned int flags)
{
	const struct femur_allocation *allocation = femur_map_find(start);
	const struct femur_stream *stream = hip_stream(handle);
	const hipError_t error =
		start ? hip_check_stream(stream, hipErrorContextIsDestroyed) : hipErrorInvalidValue;

	if (error)
		return error;
	if (flags == hipMemAttachSingle ? stream->kind == FEMUR_STREAM_NULL
					: flags != hipMemAttachGlobal && flags != hipMemAttachHost)
		return hipErrorInvalidValue;
	if (allocation ? size && size != allocation->size
		       : !size || !stream->device->info.svm_by_default)
		return hipErrorInvalidValue;
	return hipSuccess;
}

hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *ptr, size_t length, unsigned int flags)
{
	return WITH_GPU(attach(stream, ptr, length, flags));
}
