/* Each function that returns an error code has a wrapper, which reports its calls to tools. */
#ifndef FEMUR_HIP_CALLS_WRAPPERS_H
#define FEMUR_HIP_CALLS_WRAPPERS_H

#include "hip/abi.h"

/*
 * The slots are AMD's table for the compiler's functions, then its table for the rest, and then the
 * functions that it has in neither. The first slot of each table holds the table's size.
 */
#define LAYOUT(runtime, own, count) \
	enum { \
		RUNTIME_SLOT = (runtime), \
		OWN_SLOT = (own), \
		SLOTS = (count) \
	};
#include ABI_CALLS

/* AMD's tracers get a call's arguments as one of these, with room for what pointers point to. */
#define CALL(name, slot, id, declarations, names, text, members, ...) \
	struct { \
		members \
	} name##_arguments;
union hip_traced_arguments {
#include ABI_CALLS
};

/* Returns NULL if the slot's function has no wrapper. */
void *hip_wrapper_at(size_t slot);

#endif
