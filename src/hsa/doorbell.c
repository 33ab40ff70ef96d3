#include "hsa/doorbell.h"

#include <dlfcn.h>
#include <stdlib.h>

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include "hsa/table.h"

/* Returns the base of the library that a function is in, or NULL. */
static const void *library_of(const void *function)
{
	Dl_info library;

	return dladdr(function, &library) ? library.dli_fbase : NULL;
}

/* A tool can watch a plain queue, by a preload or by replacing entries of ROCr's API table. */
static bool tool_may_watch(void)
{
	static const char *const variables[] = { "HSA_TOOLS_LIB", "ROCP_TOOL_LIBRARIES",
						 "ROCP_TOOL_ATTACH", "ROCPROFILER_REGISTER_LIBRARY",
						 "ROCPROFILER_REGISTER_FORCE_LOAD" };
	/* ROCr looks for the last of these in every library that is loaded. */
	static const char *const symbols[] = { "rocprofiler_configure", "rocprofiler_set_api_table",
					       "HSA_AMD_TOOL_PRIORITY" };
	const void *rocr = library_of((const void *)femur_hsa.status_string);
	bool found = library_of((const void *)femur_hsa.signal_store_screlease) != rocr ||
		     library_of((const void *)femur_hsa.queue_store_write_index_relaxed) != rocr;

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		found |= getenv(variables[i]) != NULL;
	for (size_t i = 0; i < COUNT_OF(symbols); i++)
		found |= dlsym(RTLD_DEFAULT, symbols[i]) != NULL;
	/* The program must not find our failed look-ups. */
	dlerror();
	return found;
}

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
	    !signal->hardware_doorbell_ptr || getenv("HSA_ENABLE_DTIF") || tool_may_watch())
		return (struct femur_hsa_doorbell){ 0 };
	return (struct femur_hsa_doorbell){ &((amd_queue_t *)queue)->write_dispatch_id,
					    signal->hardware_doorbell_ptr };
}
