#include "hsa/doorbell.h"

#include <stdlib.h>

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include "hsa/profiler.h"

bool femur_hsa_is_intercepted(const hsa_queue_t *queue)
{
	const amd_signal_t *signal = (const amd_signal_t *)queue->doorbell_signal.handle;

	return signal->kind != AMD_SIGNAL_KIND_DOORBELL &&
	       signal->kind != AMD_SIGNAL_KIND_LEGACY_DOORBELL;
}

/*
 * This follows AqlQueue::StoreRelaxed in ROCr's amd_aql_queue.cpp. The signal of an intercepted
 * queue is of another kind, as is the doorbell of a GPU before gfx9.
 */
struct femur_hsa_doorbell femur_hsa_direct_doorbell(hsa_queue_t *queue)
{
	const amd_signal_t *signal = (const amd_signal_t *)queue->doorbell_signal.handle;

	if (signal->kind != AMD_SIGNAL_KIND_DOORBELL || (void *)signal->queue_ptr != queue ||
	    !signal->hardware_doorbell_ptr || getenv("HSA_ENABLE_DTIF") ||
	    femur_hsa_may_be_watched())
		return (struct femur_hsa_doorbell){ 0 };
	return (struct femur_hsa_doorbell){ &((amd_queue_t *)queue)->write_dispatch_id,
					    signal->hardware_doorbell_ptr };
}
