/* The line that FEMUR_LOG gives for a call that failed. */
#ifndef FEMUR_HIP_CALLS_EXPLAIN_H
#define FEMUR_HIP_CALLS_EXPLAIN_H

#include "hip/entry.h"

struct hip_argument {
	const void *value;
	unsigned char bytes;
	bool is_pointer;
};

/*
 * `parameters` is the function's list as it is declared, brackets and all. Unless a reason has been
 * given already, the line names what is amiss among the arguments.
 */
void hip_explain(const char *function, const char *parameters, const struct hip_argument *arguments,
		 hipError_t error, bool has_reason);

#endif
