/*
 * As in AMD's runtime, a copy's stated direction is checked, but its pointers decide how it runs.
 */
#include "hip/copy/describe.h"

#include "image/array.h"
#include "runtime/registry.h"

#define MAX_PITCH INT32_MAX

hipError_t hip_locate_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			     struct femur_copy *out_copy)
{
	*out_copy = femur_linear_copy(to, from, size, kind == hipMemcpyHostToDevice);
	if (!size)
		return hipSuccess;
	if (!to || !from)
		return hipErrorInvalidValue;
	if (!hip_is_copy_kind(kind))
		return hipErrorInvalidMemcpyDirection;
	/*
	 * The direction names a device, but the CPU would do the copy and might crash on a stale
	 * pointer.
	 */
	if (kind != hipMemcpyHostToHost && kind != hipMemcpyDefault && !out_copy->to.allocation &&
	    !out_copy->from.allocation)
		return femur_fail(hipErrorInvalidValue, "neither %p nor %p is device memory", to,
				  from);
	return hipSuccess;
}

hipError_t hip_describe_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			       struct femur_copy *out_copy)
{
	return hip_locate_linear(to, from, size, kind, out_copy)
		       ?: hip_translate(femur_copy_check(out_copy));
}

hipError_t hip_find_variable(const void *symbol, struct femur_allocation **out_variable)
{
	return hip_translate_as(femur_registry_variable(symbol, hip_device(), out_variable),
				FEMUR_NO_SYMBOL, hipErrorInvalidSymbol);
}

hipError_t hip_describe_symbol(bool into, const void *symbol, size_t offset, void *other,
			       size_t size, hipMemcpyKind kind, struct femur_copy *out_copy)
{
	struct femur_allocation *variable;

	if (kind == hipMemcpyHostToHost ||
	    kind == (into ? hipMemcpyDeviceToHost : hipMemcpyHostToDevice))
		return femur_fail(hipErrorInvalidMemcpyDirection,
				  "the kind puts the symbol on the host");

	hipError_t error = hip_find_variable(symbol, &variable);

	if (error)
		return error;
	if (offset > variable->size || size > variable->size - offset)
		return femur_fail(hipErrorInvalidValue, "%zu bytes from %zu, in a variable of %zu",
				  size, offset, variable->size);
	return into ? hip_describe_linear(variable->base + offset, other, size, kind, out_copy)
		    : hip_describe_linear(other, variable->base + offset, size, kind, out_copy);
}

struct hip_end hip_pointer_end(const void *pointer, size_t pitch, hipMemcpyKind kind, bool source)
{
	bool host = kind == hipMemcpyHostToHost ||
		    kind == (source ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost);

	return (struct hip_end){ .memory = { .ptr = (void *)pointer, .pitch = pitch },
				 .type = kind == hipMemcpyDefault ? hipMemoryTypeUnified
					 : host			  ? hipMemoryTypeHost
								  : hipMemoryTypeDevice };
}

struct hip_end hip_array_end(hipArray_const_t array, size_t x, size_t y)
{
	return (struct hip_end){ .array = array, .at = { x, y, 0 }, .type = hipMemoryTypeArray };
}

/* Returns the unit of x and width in a hipMemcpy3DParms: an array's element, or else a byte. */
static size_t unit_of(hipArray_const_t handle)
{
	const struct femur_array *array = femur_array_find(handle);

	return array ? femur_element_bytes(array->image.format) : 1;
}

static bool within(size_t start, size_t count, size_t limit)
{
	return start <= limit && count <= limit - start;
}

static hipError_t locate_in_array(const struct hip_end *end, hipExtent extent,
				  struct femur_pitched *out_at)
{
	const struct femur_array *array = femur_array_find(end->array);

	if (!array)
		return femur_fail(hipErrorInvalidValue, "%p is not an array", (void *)end->array);

	const struct femur_image *image = &array->image;
	struct femur_extent limit = image->elements;

	*out_at = femur_image_memory(image);
	/*
	 * AMD's runtime addresses the layers of a 1D array as rows, and CUDA's as slices. Both work
	 * here.
	 */
	if (image->geometry == FEMUR_IMAGE_1D_LAYERED && !end->at.z && extent.depth == 1) {
		limit.height = limit.depth;
		out_at->row_pitch = out_at->slice_pitch;
	}
	if (!within(end->at.x, extent.width, limit.width * femur_element_bytes(image->format)) ||
	    !within(end->at.y, extent.height, limit.height) ||
	    !within(end->at.z, extent.depth, limit.depth))
		return femur_fail(hipErrorInvalidValue,
				  "the copy leaves an array of %zu x %zu x %zu elements",
				  limit.width, limit.height, limit.depth);
	return hipSuccess;
}

static hipError_t locate_in_memory(const struct hip_end *end, hipExtent extent,
				   struct femur_pitched *out_at)
{
	const hipPitchedPtr *memory = &end->memory;
	size_t pitch = memory->pitch ? memory->pitch : end->at.x + extent.width;
	size_t rows = memory->ysize ? memory->ysize : extent.height;

	if (!memory->ptr)
		return hipErrorInvalidValue;
	*out_at = (struct femur_pitched){ memory->ptr, pitch,
					  .slice_pitch = femur_bytes_of(rows, pitch) };
	if (!femur_pitched_locate(out_at, false)->allocation && end->type == hipMemoryTypeDevice)
		return femur_fail(hipErrorInvalidValue, "%p is not device memory", memory->ptr);
	if (!within(end->at.x, extent.width, pitch) || rows < extent.height ||
	    (memory->pitch >= MAX_PITCH && extent.height > 1))
		return femur_fail(hipErrorInvalidValue,
				  "%zu rows of %zu bytes from %zu, in %zu rows with a pitch of %zu",
				  extent.height, extent.width, end->at.x, rows, pitch);
	return hipSuccess;
}

static hipError_t locate_end(const struct hip_end *end, hipExtent extent,
			     struct femur_pitched *out_at)
{
	hipError_t error = end->type == hipMemoryTypeArray ? locate_in_array(end, extent, out_at)
							   : locate_in_memory(end, extent, out_at);
	size_t offset;

	if (error)
		return error;

	/* The offset could carry the start into another allocation, or out of all. */
	const struct femur_allocation *allocation = out_at->allocation;

	if (__builtin_add_overflow(femur_bytes_of(end->at.z, out_at->slice_pitch),
				   femur_bytes_of(end->at.y, out_at->row_pitch), &offset) ||
	    __builtin_add_overflow(offset, end->at.x, &offset) || offset >= PTRDIFF_MAX ||
	    (allocation && !femur_allocation_holds(allocation, out_at->start, offset + 1)))
		return femur_fail(hipErrorInvalidValue,
				  "(%zu, %zu, %zu) is outside the memory at %p", end->at.x,
				  end->at.y, end->at.z, (void *)out_at->start);
	out_at->start += offset;
	/*
	 * The new start may lie in an adjoining virtual mapping, or in a pinned part of pageable
	 * memory.
	 */
	if (offset && (!allocation || out_at->start >= allocation->base + allocation->size))
		femur_pitched_locate(out_at, false);
	return hipSuccess;
}

static hipMemcpyKind kind_of(const struct hip_box *box)
{
	if (box->to.type == hipMemoryTypeUnified || box->from.type == hipMemoryTypeUnified)
		return hipMemcpyDefault;
	if (box->from.type == hipMemoryTypeHost)
		return box->to.type == hipMemoryTypeHost ? hipMemcpyHostToHost
							 : hipMemcpyHostToDevice;
	return box->to.type == hipMemoryTypeHost ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
}

static void get_end(const struct hip_end *end, hipExtent extent, hipArray_t *out_array,
		    hipPos *out_at, hipPitchedPtr *out_memory)
{
	*out_array = (hipArray_t)end->array;
	*out_at = (hipPos){ end->at.x / unit_of(end->array), end->at.y, end->at.z };
	*out_memory = end->memory;
	if (!end->array && !end->memory.pitch)
		out_memory->pitch = end->at.x + extent.width;
}

hipError_t hip_describe_ends(const struct hip_box *box, hipMemcpy3DParms *out_params,
			     struct femur_copy *out_copy)
{
	const hipExtent extent = box->extent;

	get_end(&box->to, extent, &out_params->dstArray, &out_params->dstPos, &out_params->dstPtr);
	get_end(&box->from, extent, &out_params->srcArray, &out_params->srcPos,
		&out_params->srcPtr);
	out_params->extent = extent;
	out_params->extent.width /= unit_of(box->to.array ? box->to.array : box->from.array);
	out_params->kind = kind_of(box);
	*out_copy = (struct femur_copy){ .extent = { extent.width, extent.height, extent.depth } };
	if (femur_extent_empty(out_copy->extent)) {
		out_copy->extent.width = 0;
		return hipSuccess;
	}

	hipError_t error = locate_end(&box->to, extent, &out_copy->to);

	if (!error)
		error = locate_end(&box->from, extent, &out_copy->from);
	return error ? error : hip_translate(femur_copy_check(out_copy));
}

static hipError_t end_of_params(const hipMemcpy3DParms *params, bool source,
				struct hip_end *out_end)
{
	hipArray_const_t array = source ? params->srcArray : params->dstArray;
	const hipPitchedPtr *memory = source ? &params->srcPtr : &params->dstPtr;

	if (!array == !memory->ptr)
		return femur_fail(hipErrorInvalidValue, "an end is either an array or a pointer");
	if (memory->pitch < memory->xsize)
		return femur_fail(hipErrorInvalidPitchValue,
				  "a pitched pointer's pitch is below its xsize");
	if (memory->pitch >= MAX_PITCH)
		return hipErrorInvalidValue;
	*out_end =
		array ? hip_array_end(array, 0, 0) : hip_pointer_end(NULL, 0, params->kind, source);
	out_end->memory = *memory;
	out_end->at = source ? params->srcPos : params->dstPos;
	out_end->at.x = femur_bytes_of(out_end->at.x, unit_of(array));
	return hipSuccess;
}

hipError_t hip_box_of_params(const hipMemcpy3DParms *params, struct hip_box *out_box)
{
	hipError_t error =
		params ? end_of_params(params, true, &out_box->from) : hipErrorInvalidValue;

	if (!error)
		error = end_of_params(params, false, &out_box->to);
	if (error)
		return error;

	size_t unit = unit_of(params->dstArray ? params->dstArray : params->srcArray);

	if (params->srcArray && unit_of(params->srcArray) != unit)
		return femur_fail(hipErrorInvalidValue, "the arrays' elements differ in size");
	if (!params->srcArray && !params->dstArray &&
	    MIN(params->srcPtr.pitch, params->dstPtr.pitch) < params->extent.width)
		return femur_fail(hipErrorInvalidValue, "a pitch is less than the width");
	out_box->extent = params->extent;
	out_box->extent.width = femur_bytes_of(params->extent.width, unit);
	return hip_is_copy_kind(params->kind) ? hipSuccess : hipErrorInvalidMemcpyDirection;
}

hipError_t hip_describe_box(const hipMemcpy3DParms *params, struct femur_copy *out_copy)
{
	struct hip_box box;
	hipError_t error = hip_box_of_params(params, &box);

	return error ? error : hip_describe_ends(&box, &(hipMemcpy3DParms){ 0 }, out_copy);
}

/* An unknown memory type gives a null pointer, which only an empty copy accepts. */
static struct hip_end driver_end(unsigned type, const void *host, void *device, hipArray_t array,
				 hipPos at, size_t pitch, size_t rows)
{
	struct hip_end end = { .memory = { NULL, pitch, 0, rows },
			       .at = at,
			       .type = hipMemoryTypeUnified };

	if (type == ABI_MEMORY_TYPE_ARRAY)
		return (struct hip_end){ .array = array, .at = at, .type = hipMemoryTypeArray };
	if (type == ABI_MEMORY_TYPE_HOST) {
		end.memory.ptr = (void *)host;
		end.type = hipMemoryTypeHost;
	} else if (type == ABI_MEMORY_TYPE_DEVICE) {
		end.memory.ptr = device;
		end.type = hipMemoryTypeDevice;
	} else if (type == ABI_MEMORY_TYPE_UNIFIED || type == ABI_MEMORY_TYPE_MANAGED) {
		end.memory.ptr = device;
	}
	return end;
}

#define DRIVER_END(p, side, z, rows) \
	driver_end((p)->side##MemoryType, (p)->side##Host, (p)->side##Device, (p)->side##Array, \
		   (hipPos){ (p)->side##XInBytes, (p)->side##Y, z }, (p)->side##Pitch, rows)

#if ABI_NARROW_DRIVER_COPY
#define NARROW_END(side) \
	unsigned side##XInBytes, side##Y, side##Z, side##LOD, side##MemoryType; \
	void *side##Host, *side##Device; \
	hipArray_t side##Array; \
	unsigned side##Pitch, side##Height
typedef struct {
	NARROW_END(src);
	NARROW_END(dst);
	unsigned WidthInBytes, Height, Depth;
} driver_copy;
#else
typedef HIP_MEMCPY3D driver_copy;
#endif

hipError_t hip_box_of_driver(const HIP_MEMCPY3D *params, struct hip_box *out_box)
{
	const driver_copy *p = (const driver_copy *)params;

	if (!p)
		return hipErrorInvalidValue;
	*out_box = (struct hip_box){ DRIVER_END(p, dst, p->dstZ, p->dstHeight),
				     DRIVER_END(p, src, p->srcZ, p->srcHeight),
				     { p->WidthInBytes, p->Height, p->Depth } };
	return hipSuccess;
}

hipError_t hip_box_of_driver_2d(const hip_Memcpy2D *params, struct hip_box *out_box)
{
	if (!params)
		return hipErrorInvalidValue;
	*out_box = (struct hip_box){ DRIVER_END(params, dst, 0, 0),
				     DRIVER_END(params, src, 0, 0),
				     { params->WidthInBytes, params->Height, 1 } };
	return hipSuccess;
}

hipError_t hip_describe_driver(const HIP_MEMCPY3D *params, hipMemcpy3DParms *out_params,
			       struct femur_copy *out_copy)
{
	struct hip_box box;
	hipError_t error = hip_box_of_driver(params, &box);

	return error ? error : hip_describe_ends(&box, out_params, out_copy);
}

hipError_t hip_describe_memset(const hipMemsetParams *params, struct femur_fill *out_fill)
{
	if (!params || !params->width || !params->height ||
	    (params->elementSize != 1 && params->elementSize != 2 && params->elementSize != 4))
		return hipErrorInvalidValue;
	*out_fill = (struct femur_fill){
		{ params->dst, .row_pitch = params->pitch },
		{ femur_bytes_of(params->width, params->elementSize), params->height, 1 },
		params->value,
		params->elementSize,
	};
	return hip_translate(femur_fill_check(out_fill));
}
