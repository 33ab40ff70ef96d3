#include "hsa/profiler.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "hsa/table.h"

static bool is_defined(const char *symbol)
{
	const bool found = dlsym(RTLD_DEFAULT, symbol);

	/* The program must not find our failed look-up. */
	dlerror();
	return found;
}

/* These variables make libraries load, so a privileged process must not heed them. */
bool femur_has_rocprofiler(void)
{
	return is_defined("rocprofiler_configure") || is_defined("rocprofiler_set_api_table") ||
	       secure_getenv("ROCP_TOOL_LIBRARIES") ||
	       secure_getenv("ROCPROFILER_REGISTER_LIBRARY") ||
	       secure_getenv("ROCPROFILER_REGISTER_FORCE_LOAD");
}

/* Returns the base of the library that a function is in, or NULL. */
static const void *library_of(const void *function)
{
	Dl_info library;

	return dladdr(function, &library) ? library.dli_fbase : NULL;
}

/* ROCr looks for HSA_AMD_TOOL_PRIORITY in every library that is loaded. */
bool femur_hsa_may_be_watched(void)
{
	const void *rocr = library_of((const void *)femur_hsa.status_string);

	return library_of((const void *)femur_hsa.signal_store_screlease) != rocr ||
	       library_of((const void *)femur_hsa.queue_store_write_index_relaxed) != rocr ||
	       getenv("HSA_TOOLS_LIB") || getenv("ROCP_TOOL_ATTACH") ||
	       is_defined("HSA_AMD_TOOL_PRIORITY") || femur_has_rocprofiler();
}
