/*
 * A resource counts compute units, and a mask has a bit for each multiprocessor, which on RDNA is
 * two of them. The driver deals consecutive bits out to the shader engines in turn, so a run of
 * bits is an even share of the device.
 */
#include "hip/resource.h"

/* This is what a resource has in its padding. */
struct note {
	uint32_t magic;
	int ordinal;
	uint32_t mask[FEMUR_CU_MASK_WORDS];
};
#define NOTE_MAGIC 0x53455246
_Static_assert(sizeof(struct note) <= sizeof((hipDevResource){ 0 }._internal_padding),
	       "the note outgrew the padding");

static unsigned unit_of(const struct femur_partition *partition)
{
	return femur_cus_per_multiprocessor(&partition->device->info);
}

static unsigned size_of(const struct femur_partition *partition)
{
	unsigned bits = 0;

	for (size_t i = 0; i < FEMUR_CU_MASK_WORDS; i++)
		bits += __builtin_popcount(partition->mask[i]);
	return bits * unit_of(partition);
}

/* An empty partition becomes a resource of the invalid type. */
static hipDevResource describe(const struct femur_partition *partition)
{
	const unsigned size = size_of(partition), unit = unit_of(partition);
	hipDevResource resource = { .type = size ? hipDevResourceTypeSm : hipDevResourceTypeInvalid,
				    .sm = { size, unit, unit, 0 } };
	struct note note = { NOTE_MAGIC, partition->device->ordinal, { 0 } };

	memcpy(note.mask, partition->mask, sizeof(note.mask));
	memcpy(resource._internal_padding, &note, sizeof(note));
	return resource;
}

static hipError_t read_resource(const hipDevResource *resource,
				struct femur_partition *out_partition)
{
	struct note note;

	if (!resource)
		return hipErrorInvalidValue;
	if (resource->type != hipDevResourceTypeSm)
		return hipErrorInvalidResourceType;
	memcpy(&note, resource->_internal_padding, sizeof(note));
	out_partition->device = femur_device_at(note.ordinal);
	memcpy(out_partition->mask, note.mask, sizeof(note.mask));
	if (note.magic != NOTE_MAGIC || !out_partition->device ||
	    size_of(out_partition) != resource->sm.smCount)
		return femur_fail(hipErrorInvalidResourceConfiguration,
				  "the resource is not as the runtime gave it");
	return hipSuccess;
}

hipError_t hip_get_resource(hipDevResource *resource, hipDevResourceType type,
			    struct femur_device *device, const uint32_t *mask)
{
	struct femur_partition partition = { .device = device };

	if (resource && type != hipDevResourceTypeSm)
		return hipErrorInvalidResourceType;
	femur_device_cu_mask(device, mask, partition.mask);
	return STORE_OUT(resource, describe(&partition));
}

hipError_t hipDeviceGetDevResource(hipDevice_t device, hipDevResource *resource,
				   hipDevResourceType type)
{
	return WITH_DEVICE(device, hip_get_resource(resource, type, femur_device_at(device),
						    (uint32_t[FEMUR_CU_MASK_WORDS]){ 0 }));
}

static hipError_t get_of_stream(const struct femur_stream *stream, hipDevResource *resource,
				hipDevResourceType type)
{
	if (!stream)
		return hipErrorInvalidHandle;

	const struct femur_queue_traits traits = femur_stream_traits(stream);

	return hip_get_resource(resource, type, stream->device, traits.mask);
}

hipError_t hipStreamGetDevResource(hipStream_t stream, hipDevResource *resource,
				   hipDevResourceType type)
{
	return WITH_GPU(get_of_stream(hip_stream(stream), resource, type));
}

/* Takes the lowest `size` compute units out of `rest`. */
static hipDevResource split_off(struct femur_partition *rest, unsigned size)
{
	struct femur_partition group = { .device = rest->device };

	for (size_t i = 0; i < FEMUR_CU_MASK_WORDS; i++) {
		for (; size && rest->mask[i]; size -= unit_of(rest)) {
			group.mask[i] |= rest->mask[i] & -rest->mask[i];
			rest->mask[i] &= rest->mask[i] - 1;
		}
	}
	return describe(&group);
}

/* No supported GPU has clusters, and the units of a multiprocessor cannot be parted. */
static hipError_t split_evenly(hipDevResource *groups, unsigned *count, const hipDevResource *input,
			       hipDevResource *remainder, unsigned flags, unsigned least)
{
	struct femur_partition rest;
	const hipError_t error = count ? read_resource(input, &rest) : hipErrorInvalidValue;

	if (error)
		return error;
	if (flags & ~hipDevSmResourceSplitMaxPotentialClusterSize)
		return flags & hipDevSmResourceSplitIgnoreSmCoscheduling ? hipErrorNotSupported
									 : hipErrorInvalidValue;

	const uint64_t size = ROUND_UP((uint64_t)MAX(least, 1), (uint64_t)unit_of(&rest));

	*count = MIN(size_of(&rest) / size, groups ? *count : UINT32_MAX);
	for (unsigned i = 0; groups && i < *count; i++)
		groups[i] = split_off(&rest, size);
	if (groups && remainder)
		*remainder = describe(&rest);
	return hipSuccess;
}

hipError_t hipDevSmResourceSplitByCount(hipDevResource *groups, unsigned int *num_groups,
					const hipDevResource *input, hipDevResource *remainder,
					unsigned int flags, unsigned int min_count)
{
	return WITH_GPU(split_evenly(groups, num_groups, input, remainder, flags, min_count));
}

/* Fills in the counts that are 0, and returns whether the group can be made from `rest`. */
static bool settle(hipDevSmResourceGroupParams *group, const struct femur_partition *rest)
{
	const unsigned left = size_of(rest);

	group->coscheduledSmCount = group->coscheduledSmCount ?: unit_of(rest);
	group->preferredCoscheduledSmCount =
		group->preferredCoscheduledSmCount ?: group->coscheduledSmCount;

	const unsigned step = group->flags & hipDevSmResourceGroupBackfill
				      ? unit_of(rest)
				      : group->coscheduledSmCount;

	group->smCount = group->smCount ?: left / step * step;
	return group->smCount >= group->coscheduledSmCount && group->smCount <= left &&
	       group->smCount % step == 0 && group->smCount % unit_of(rest) == 0;
}

static hipError_t split(hipDevResource *groups, unsigned count, const hipDevResource *input,
			hipDevResource *remainder, hipDevSmResourceGroupParams *params)
{
	struct femur_partition rest;
	const hipError_t error = params ? read_resource(input, &rest) : hipErrorInvalidValue;

	if (error)
		return error;
	for (unsigned i = 0; i < count; i++) {
		if (!settle(&params[i], &rest))
			return femur_fail(hipErrorInvalidResourceConfiguration,
					  "group %u cannot have %u of the %u compute units left", i,
					  params[i].smCount, size_of(&rest));

		hipDevResource group = split_off(&rest, params[i].smCount);

		group.sm.smCoscheduledAlignment = params[i].coscheduledSmCount;
		group.sm.flags = params[i].flags;
		if (groups)
			groups[i] = group;
	}
	if (remainder)
		*remainder = describe(&rest);
	return hipSuccess;
}

hipError_t hipDevSmResourceSplit(hipDevResource *groups, unsigned int num_groups,
				 const hipDevResource *input, hipDevResource *remainder,
				 unsigned int flags, hipDevSmResourceGroupParams *params)
{
	return WITH_GPU(split(groups, num_groups, input, remainder, flags ? NULL : params));
}

static hipError_t add_resource(struct femur_partition *all, const hipDevResource *resource)
{
	struct femur_partition part;
	const hipError_t error = read_resource(resource, &part);

	if (error)
		return error;
	if (all->device && all->device != part.device)
		return femur_fail(hipErrorInvalidResourceConfiguration,
				  "the resources are of different devices");
	all->device = part.device;
	for (size_t i = 0; i < FEMUR_CU_MASK_WORDS; i++) {
		if (all->mask[i] & part.mask[i])
			return femur_fail(hipErrorInvalidResourceConfiguration,
					  "the resources overlap");
		all->mask[i] |= part.mask[i];
	}
	return hipSuccess;
}

static hipError_t get_descriptor(hipDevResourceDesc_t *handle, const hipDevResource *resources,
				 unsigned count)
{
	struct femur_partition all = { 0 };
	hipError_t error = handle && resources && count ? hipSuccess : hipErrorInvalidValue;

	for (unsigned i = 0; i < count && !error; i++)
		error = add_resource(&all, &resources[i]);
	if (error)
		return error;

	void *descriptor = femur_partition_handle(&all);

	return descriptor ? STORE_OUT(handle, descriptor) : hipErrorOutOfMemory;
}

hipError_t hipDevResourceGenerateDesc(hipDevResourceDesc_t *desc, hipDevResource *resources,
				      unsigned int num_resources)
{
	return WITH_GPU(get_descriptor(desc, resources, num_resources));
}
