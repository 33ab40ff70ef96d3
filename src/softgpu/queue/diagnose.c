#include "diagnose.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "softgpu/host.h"

struct search {
	u64 kernel_object;
	char *name;
};

static hsa_status_t match_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol,
				 void *data)
{
	__typeof__(hsa_executable_symbol_get_info) *get = ROCR(hsa_executable_symbol_get_info);
	struct search *search = data;
	u64 object = 0;
	u32 length = 0;

	(void)executable;
	get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object);
	if (object != search->kernel_object)
		return HSA_STATUS_SUCCESS;
	get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length);
	search->name = host_allocate(length + 1);
	get(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, search->name);
	/* The symbol is that of the kernel's descriptor. */
	if (length > 3 && strcmp(search->name + length - 3, ".kd") == 0)
		search->name[length - 3] = '\0';
	return HSA_STATUS_INFO_BREAK;
}

const char *diagnose_kernel_name(u64 kernel_object)
{
	struct search search = { kernel_object, NULL };
	hsa_ven_amd_loader_1_00_pfn_t loader;
	hsa_executable_t executable;

	if (ROCR(hsa_system_get_major_extension_table)(HSA_EXTENSION_AMD_LOADER, 1, sizeof(loader),
						       &loader) == HSA_STATUS_SUCCESS &&
	    loader.hsa_ven_amd_loader_query_executable((void *)kernel_object, &executable) ==
		    HSA_STATUS_SUCCESS)
		ROCR(hsa_executable_iterate_symbols)(executable, match_symbol, &search);
	return search.name ? search.name : "(unnamed)";
}

static void *explain(void *argument)
{
	const struct dispatch *dispatch = argument;

	host_abort("%s is not implemented; kernel %s needs it at %#" PRIx64,
		   dispatch->stop.unimplemented,
		   diagnose_kernel_name(dispatch->launch.packet.kernel_object), dispatch->stop.pc);
}

void diagnose_and_abort(const struct dispatch *dispatch)
{
	/* Use a new thread: one inside the loader may hold its lock while it waits for a worker. */
	host_start_thread(explain, (void *)dispatch);
}
