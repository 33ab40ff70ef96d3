/*
 * These functions check each of HIP's forms of a copy or a fill, and translate it into the core's.
 * They serve both streams and graph nodes. An empty copy succeeds, and gets a width of 0.
 */
#ifndef FEMUR_HIP_COPY_DESCRIBE_H
#define FEMUR_HIP_COPY_DESCRIBE_H

#include "hip/entry.h"

hipError_t hip_describe_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			       struct femur_copy *out_copy);
/*
 * Describes a copy from `other` into the variable if `into` is true, and out of the variable
 * otherwise.
 */
hipError_t hip_describe_symbol(bool into, const void *symbol, size_t offset, void *other,
			       size_t size, hipMemcpyKind kind, struct femur_copy *out_copy);
hipError_t hip_describe_box(const hipMemcpy3DParms *params, struct femur_copy *out_copy);
/* Describes a copy of the driver API, and also gives it as a hipMemcpy3DParms. */
hipError_t hip_describe_driver(const HIP_MEMCPY3D *params, hipMemcpy3DParms *out_params,
			       struct femur_copy *out_copy);
/* Describes the fill of a graph node, which may not be empty. */
hipError_t hip_describe_memset(const hipMemsetParams *params, struct femur_fill *out_fill);

/* The rest of this header has the parts from which the entry points build their copies. */

static inline bool hip_is_copy_kind(hipMemcpyKind kind)
{
	return (unsigned)kind <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU;
}

/* As hip_describe_linear, but it leaves the bounds to be checked when the copy is submitted. */
hipError_t hip_locate_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			     struct femur_copy *out_copy);

/* Makes the operation a copy. If it becomes a graph node, that keeps these parameters. */
static inline void hip_attach_copy_params(struct femur_operation *operation,
					  const hipMemcpy3DParms *params)
{
	operation->kind = FEMUR_OPERATION_COPY;
	operation->api_params = params;
	operation->api_params_bytes = sizeof(*params);
	operation->variant = params->kind + 1;
}
hipError_t hip_find_variable(const void *symbol, struct femur_allocation **out_variable);

/*
 * One end of a 3D copy, which is an array or a pointer. A pitch or a row count of 0 means that
 * there are no gaps.
 */
struct hip_end {
	hipArray_const_t array;
	hipPitchedPtr memory;
	hipPos at;	    /* x counts bytes. */
	hipMemoryType type; /* It is Host, Device or Array, or Unified if the pointer decides. */
};

struct hip_box {
	struct hip_end to, from;
	hipExtent extent; /* The width counts bytes. */
};

/* Returns the source or the destination, at `pointer`, of a copy in the direction `kind`. */
struct hip_end hip_pointer_end(const void *pointer, size_t pitch, hipMemcpyKind kind, bool source);
struct hip_end hip_array_end(hipArray_const_t array, size_t x, size_t y);

hipError_t hip_box_of_params(const hipMemcpy3DParms *params, struct hip_box *out_box);
hipError_t hip_box_of_driver(const HIP_MEMCPY3D *params, struct hip_box *out_box);
hipError_t hip_box_of_driver_2d(const hip_Memcpy2D *params, struct hip_box *out_box);
hipError_t hip_describe_ends(const struct hip_box *box, hipMemcpy3DParms *out_params,
			     struct femur_copy *out_copy);

#endif
