/* Batches of waits for words in memory and writes to them, for streams and for graph nodes. */
#ifndef FEMUR_HIP_VALUES_H
#define FEMUR_HIP_VALUES_H

#include "hip/entry.h"
#include "launch/value.h"

#define HIP_MAX_BATCH 256

/* Checks a batch, and fills in one of `values` for each of its operations. */
hipError_t hip_describe_batch(const hipStreamBatchMemOpParams *batch, unsigned int count,
			      unsigned int flags, struct femur_value values[HIP_MAX_BATCH]);

#endif
