#include "memory/foreign.h"

#include "device/machine.h"
#include "memory/state.h"

static void describe_foreign_memory(void)
{
	for (int i = 0; i < femur_machine.device_count; i++)
		femur_device_at(i)->memory->foreign = (struct femur_allocation){
			.base = (char *)FEMUR_PAGE_BYTES,
			.size = PTRDIFF_MAX - FEMUR_PAGE_BYTES,
			.device = femur_device_at(i),
			.owner = FEMUR_OWNER_IMPORT,
			.mapped = femur_device_mask(femur_device_at(i)),
		};
}

struct femur_allocation *femur_find_with_foreign(const void *pointer)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct femur_allocation *allocation = femur_map_find_even_cached(pointer);

	if (allocation)
		return allocation->cached ? NULL : allocation;

	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	/* Old versions of ROCr name a GPU as the owner of pinned pages, too. */
	if (FEMUR_HSA(amd_pointer_info, (void *)pointer, &info, NULL, NULL, NULL) ||
	    (info.type != HSA_EXT_POINTER_TYPE_HSA && info.type != HSA_EXT_POINTER_TYPE_IPC &&
	     info.type != HSA_EXT_POINTER_TYPE_GRAPHICS &&
	     (int)info.type != FEMUR_HSA_POINTER_VIRTUAL))
		return NULL;
	pthread_once(&once, describe_foreign_memory);
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (info.agentOwner.handle == femur_machine.agents[i].handle)
			return &femur_device_at(i)->memory->foreign;
	}
	return NULL;
}
