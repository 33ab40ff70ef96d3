/* What is behind a queue's doorbell: the GPU, which Femur may ring without ROCr, or a profiler. */
#ifndef FEMUR_HSA_DOORBELL_H
#define FEMUR_HSA_DOORBELL_H

#include <stdbool.h>

#include <hsa/hsa.h>

/* The two words that a producer writes, which amd_hsa_queue.h and amd_hsa_signal.h publish. */
struct femur_hsa_doorbell {
	volatile uint64_t *write_index, *bell;
};

/*
 * Both pointers are NULL unless ROCr itself would do nothing but store to them. That excludes a
 * queue that a profiler intercepts, and a driver whose doorbell is a call.
 */
struct femur_hsa_doorbell femur_hsa_direct_doorbell(hsa_queue_t *queue);

/* Whether the ring is a profiler's, from which ROCr copies the packets to the GPU's. */
bool femur_hsa_is_intercepted(const hsa_queue_t *queue);

#endif
