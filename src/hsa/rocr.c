/*
 * ROCr is linked rather than opened at first use: it is then mapped before the program's static
 * constructors run, so its own destructors run after the program's.
 */
#include "hsa/table.h"

/* NOLINTNEXTLINE(readability-redundant-declaration): only newer headers have it, and not weak. */
hsa_status_t hsa_amd_agent_set_async_scratch_limit(hsa_agent_t agent, size_t bytes)
	__attribute__((weak));

const struct femur_hsa femur_hsa = {
#define X(name) .name = hsa_##name,
	FEMUR_HSA_FUNCTIONS(X) X(amd_agent_set_async_scratch_limit)
#undef X
};
