/*
 * From each form in which a program puts a copy or a fill to the core's, for streams and for the
 * nodes of graphs. Each makes all the checks. A copy of nothing succeeds, with a width of 0.
 */
#ifndef FEMUR_HIP_COPY_DESCRIBE_H
#define FEMUR_HIP_COPY_DESCRIBE_H

#include "hip/entry.h"

hipError_t hip_describe_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			       struct femur_copy *out_copy);
/* From `other` into the variable, or the other way. */
hipError_t hip_describe_symbol(bool into, const void *symbol, size_t offset, void *other,
			       size_t size, hipMemcpyKind kind, struct femur_copy *out_copy);
hipError_t hip_describe_box(const hipMemcpy3DParms *params, struct femur_copy *out_copy);
/* Also gives the same copy in the runtime's form. */
hipError_t hip_describe_driver(const HIP_MEMCPY3D *params, hipMemcpy3DParms *out_params,
			       struct femur_copy *out_copy);
/* By the rules of a node, which may not be empty. */
hipError_t hip_describe_memset(const hipMemsetParams *params, struct femur_fill *out_fill);

/* The rest serves the entry points. */

static inline bool hip_is_copy_kind(hipMemcpyKind kind)
{
	return (unsigned)kind <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU;
}

/* As hip_describe_linear, but it leaves the bounds to be checked when the copy is submitted. */
hipError_t hip_locate_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			     struct femur_copy *out_copy);

/* Makes the operation a copy, whose node would keep these parameters and their direction. */
static inline void hip_attach_copy_params(struct femur_operation *operation,
					  const hipMemcpy3DParms *params)
{
	operation->kind = FEMUR_OPERATION_COPY;
	operation->api_params = params;
	operation->api_params_bytes = sizeof(*params);
	operation->variant = params->kind + 1;
}
hipError_t hip_find_variable(const void *symbol, struct femur_allocation **out_variable);

/* One end of a box: an array, or else a pointer, whose pitch and rows may be 0 for "no gaps". */
struct hip_end {
	hipArray_const_t array;
	hipPitchedPtr memory;
	hipPos at;	    /* x counts bytes. */
	hipMemoryType type; /* Host, Device, Array, or Unified for whichever it is. */
};

struct hip_box {
	struct hip_end to, from;
	hipExtent extent; /* The width counts bytes. */
};

/* The end of a copy of this kind that is at `pointer`. */
struct hip_end hip_pointer_end(const void *pointer, size_t pitch, hipMemcpyKind kind, bool source);
struct hip_end hip_array_end(hipArray_const_t array, size_t x, size_t y);

hipError_t hip_box_of_params(const hipMemcpy3DParms *params, struct hip_box *out_box);
hipError_t hip_box_of_driver(const HIP_MEMCPY3D *params, struct hip_box *out_box);
hipError_t hip_box_of_driver_2d(const hip_Memcpy2D *params, struct hip_box *out_box);
hipError_t hip_describe_ends(const struct hip_box *box, hipMemcpy3DParms *out_params,
			     struct femur_copy *out_copy);

#endif
