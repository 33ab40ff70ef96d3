#include "diagnose.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <inttypes.h>
#include <semaphore.h>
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

struct lookup {
	u64 kernel_object;
	const char *name;
	sem_t done;
};

static void *look_up(void *argument)
{
	struct lookup *lookup = argument;

	lookup->name = diagnose_kernel_name(lookup->kernel_object);
	sem_post(&lookup->done);
	return NULL;
}

/*
 * A thread inside the loader may hold its lock while it waits for a worker. So another thread looks
 * the name up, and gets a second to do so. If it is late, it keeps the memory of the lookup.
 */
void diagnose_instruction(const struct dispatch *dispatch)
{
	struct lookup *lookup = host_allocate_small(sizeof(*lookup));
	const struct timespec deadline = host_deadline(NS_PER_S);
	bool found;

	lookup->kernel_object = dispatch->launch.packet.kernel_object;
	sem_init(&lookup->done, 0, 0);
	host_start_thread(look_up, lookup);
	found = sem_clockwait(&lookup->done, CLOCK_MONOTONIC, &deadline) == 0;
	host_report("%s, at %#" PRIx64 " in kernel %s", dispatch->stop.problem, dispatch->stop.pc,
		    found ? lookup->name : "(unnamed)");
	if (found)
		free(lookup);
}
